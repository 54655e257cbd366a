// pipeline: func.func(convert-tf-quant-types)
// step: storage
// Casts that are already there are enough.
func.func @main(%x: tensor<2xi8>, %s: tensor<f32>, %z: tensor<i32>) -> tensor<2xi8> {
  %q = "tf.Cast"(%x) : (tensor<2xi8>) -> tensor<2x!tf_type.qint8>
  %f = "tf.UniformDequantize"(%q, %s, %z) <{quantization_max_val = 127, quantization_min_val = -128}> : (tensor<2x!tf_type.qint8>, tensor<f32>, tensor<i32>) -> tensor<2xf32>
  %a = "tf.UniformQuantize"(%f, %s, %z) <{quantization_max_val = 127, quantization_min_val = -128}> : (tensor<2xf32>, tensor<f32>, tensor<i32>) -> tensor<2x!tf_type.qint8>
  %r = "tf.Cast"(%a) : (tensor<2x!tf_type.qint8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

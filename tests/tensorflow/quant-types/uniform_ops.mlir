// pipeline: func.func(convert-tf-quant-types)
// step: storage
// The ops that interpret a quantized integer keep its type.
func.func @main(%x: tensor<2xf32>, %q: tensor<2x!tf_type.qint8>, %s: tensor<f32>, %z: tensor<i32>) -> (tensor<2x!tf_type.qint8>, tensor<2xf32>, tensor<2xf32>, tensor<2x!tf_type.qint32>) {
  %a = "tf.UniformQuantize"(%x, %s, %z) <{quantization_max_val = 127, quantization_min_val = -128}> : (tensor<2xf32>, tensor<f32>, tensor<i32>) -> tensor<2x!tf_type.qint8>
  %b = "tf.UniformDequantize"(%a, %s, %z) <{quantization_max_val = 127, quantization_min_val = -128}> : (tensor<2x!tf_type.qint8>, tensor<f32>, tensor<i32>) -> tensor<2xf32>
  %i = func.call @same(%q) : (tensor<2x!tf_type.qint8>) -> tensor<2x!tf_type.qint8>
  %c = "tf.UniformDequantize"(%i, %s, %z) <{quantization_max_val = 127, quantization_min_val = -128}> : (tensor<2x!tf_type.qint8>, tensor<f32>, tensor<i32>) -> tensor<2xf32>
  %w = "tf.Cast"(%q) : (tensor<2x!tf_type.qint8>) -> tensor<2x!tf_type.qint32>
  return %a, %b, %c, %w : tensor<2x!tf_type.qint8>, tensor<2xf32>, tensor<2xf32>, tensor<2x!tf_type.qint32>
}
func.func private @same(%q: tensor<2x!tf_type.qint8>) -> tensor<2x!tf_type.qint8> {
  %r = "tf.Identity"(%q) : (tensor<2x!tf_type.qint8>) -> tensor<2x!tf_type.qint8>
  return %r : tensor<2x!tf_type.qint8>
}

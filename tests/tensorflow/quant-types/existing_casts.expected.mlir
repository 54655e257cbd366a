module {
  func.func @main(%arg0: tensor<2xi8>, %arg1: tensor<f32>, %arg2: tensor<i32>) -> tensor<2xi8> {
    %0 = "tf.Cast"(%arg0) : (tensor<2xi8>) -> tensor<2x!tf_type.qint8>
    %1 = "tf.UniformDequantize"(%0, %arg1, %arg2) <{quantization_max_val = 127 : i64, quantization_min_val = -128 : i64}> : (tensor<2x!tf_type.qint8>, tensor<f32>, tensor<i32>) -> tensor<2xf32>
    %2 = "tf.UniformQuantize"(%1, %arg1, %arg2) <{quantization_max_val = 127 : i64, quantization_min_val = -128 : i64}> : (tensor<2xf32>, tensor<f32>, tensor<i32>) -> tensor<2x!tf_type.qint8>
    %3 = "tf.Cast"(%2) : (tensor<2x!tf_type.qint8>) -> tensor<2xi8>
    return %3 : tensor<2xi8>
  }
}

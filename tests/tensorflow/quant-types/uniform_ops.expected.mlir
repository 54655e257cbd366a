module {
  func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<2xi8>, %arg2: tensor<f32>, %arg3: tensor<i32>) -> (tensor<2xi8>, tensor<2xf32>, tensor<2xf32>, tensor<2xi32>) {
    %0 = "tf.UniformQuantize"(%arg0, %arg2, %arg3) <{quantization_max_val = 127 : i64, quantization_min_val = -128 : i64}> : (tensor<2xf32>, tensor<f32>, tensor<i32>) -> tensor<2x!tf_type.qint8>
    %1 = "tf.Cast"(%0) <{Truncate = false}> : (tensor<2x!tf_type.qint8>) -> tensor<2xi8>
    %2 = "tf.Cast"(%1) <{Truncate = false}> : (tensor<2xi8>) -> tensor<2x!tf_type.qint8>
    %3 = "tf.UniformDequantize"(%2, %arg2, %arg3) <{quantization_max_val = 127 : i64, quantization_min_val = -128 : i64}> : (tensor<2x!tf_type.qint8>, tensor<f32>, tensor<i32>) -> tensor<2xf32>
    %4 = call @same(%arg1) : (tensor<2xi8>) -> tensor<2xi8>
    %5 = "tf.Cast"(%4) <{Truncate = false}> : (tensor<2xi8>) -> tensor<2x!tf_type.qint8>
    %6 = "tf.UniformDequantize"(%5, %arg2, %arg3) <{quantization_max_val = 127 : i64, quantization_min_val = -128 : i64}> : (tensor<2x!tf_type.qint8>, tensor<f32>, tensor<i32>) -> tensor<2xf32>
    %7 = "tf.Cast"(%arg1) : (tensor<2xi8>) -> tensor<2xi32>
    return %1, %3, %6, %7 : tensor<2xi8>, tensor<2xf32>, tensor<2xf32>, tensor<2xi32>
  }
  func.func private @same(%arg0: tensor<2xi8>) -> tensor<2xi8> {
    %0 = "tf.Identity"(%arg0) : (tensor<2xi8>) -> tensor<2xi8>
    return %0 : tensor<2xi8>
  }
}

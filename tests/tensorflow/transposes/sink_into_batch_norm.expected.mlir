module {
  func.func @main(%arg0: tensor<1x3x4x6xf32>, %arg1: tensor<3xf32>) -> tensor<1x4x6x3xf32> {
    %cst = "tf.Const"() <{value = dense<[0, 2, 3, 1]> : tensor<4xi32>}> : () -> tensor<4xi32>
    %y, %batch_mean, %batch_variance, %reserve_space_1, %reserve_space_2, %reserve_space_3 = "tf.FusedBatchNormV3"(%arg0, %arg1, %arg1, %arg1, %arg1) <{data_format = "NCHW", epsilon = 1.000000e-03 : f32, exponential_avg_factor = 1.000000e+00 : f32, is_training = false}> : (tensor<1x3x4x6xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<1x3x4x6xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>)
    %0 = "tf.Transpose"(%y, %cst) : (tensor<1x3x4x6xf32>, tensor<4xi32>) -> tensor<1x4x6x3xf32>
    return %0 : tensor<1x4x6x3xf32>
  }
}

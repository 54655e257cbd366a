// pipeline: func.func(tf-move-transposes{direction=end}),canonicalize
// step: sink
// A batch normalization changes its layout.
func.func @main(%x: tensor<1x3x4x6xf32>, %c: tensor<3xf32>) -> tensor<1x4x6x3xf32> {
  %p = "tf.Const"() {value = dense<[0, 2, 3, 1]> : tensor<4xi32>} : () -> tensor<4xi32>
  %t = "tf.Transpose"(%x, %p) : (tensor<1x3x4x6xf32>, tensor<4xi32>) -> tensor<1x4x6x3xf32>
  %y:6 = "tf.FusedBatchNormV3"(%t, %c, %c, %c, %c) <{data_format = "NHWC", epsilon = 1.0e-03 : f32, exponential_avg_factor = 1.0 : f32, is_training = false}> : (tensor<1x4x6x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> (tensor<1x4x6x3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>, tensor<3xf32>)
  return %y#0 : tensor<1x4x6x3xf32>
}

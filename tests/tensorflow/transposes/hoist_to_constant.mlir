// pipeline: func.func(tf-move-transposes{direction=begin}),canonicalize
// step: hoist
// Both users transpose the sum, and one operand is a constant.
func.func @main(%x: tensor<2x3xf32>) -> (tensor<3x2xf32>, tensor<3x2xf32>) {
  %c = "tf.Const"() {value = dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>} : () -> tensor<2x3xf32>
  %s = "tf.AddV2"(%x, %c) : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %p = "tf.Const"() {value = dense<[1, 0]> : tensor<2xi64>} : () -> tensor<2xi64>
  %a = "tf.Transpose"(%s, %p) : (tensor<2x3xf32>, tensor<2xi64>) -> tensor<3x2xf32>
  %b = "tf.Transpose"(%s, %p) : (tensor<2x3xf32>, tensor<2xi64>) -> tensor<3x2xf32>
  return %a, %b : tensor<3x2xf32>, tensor<3x2xf32>
}

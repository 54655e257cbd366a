// pipeline: func.func(tf-move-transposes{direction=end}),canonicalize
// step: sink
// A transpose with another user stays for that one.
func.func @main(%x: tensor<1x3x4x6xf32>) -> (tensor<1x4x6x3xf32>, tensor<1x4x6x3xf32>) {
  %p = "tf.Const"() {value = dense<[0, 2, 3, 1]> : tensor<4xi32>} : () -> tensor<4xi32>
  %t = "tf.Transpose"(%x, %p) : (tensor<1x3x4x6xf32>, tensor<4xi32>) -> tensor<1x4x6x3xf32>
  %r = "tf.Tanh"(%t) : (tensor<1x4x6x3xf32>) -> tensor<1x4x6x3xf32>
  return %t, %r : tensor<1x4x6x3xf32>, tensor<1x4x6x3xf32>
}

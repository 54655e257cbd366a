// pipeline: func.func(tf-move-transposes{direction=begin}),canonicalize
// step: hoist
// Sizes may be unknown.
func.func @main(%x: tensor<?x3x4x?xf32>) -> tensor<?x4x?x3xf32> {
  %p = "tf.Const"() {value = dense<[0, 2, 3, 1]> : tensor<4xi32>} : () -> tensor<4xi32>
  %r = "tf.Relu"(%x) : (tensor<?x3x4x?xf32>) -> tensor<?x3x4x?xf32>
  %b = "tf.Transpose"(%r, %p) : (tensor<?x3x4x?xf32>, tensor<4xi32>) -> tensor<?x4x?x3xf32>
  return %b : tensor<?x4x?x3xf32>
}

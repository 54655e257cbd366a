// pipeline: func.func(tf-move-transposes{direction=begin}),canonicalize
// step: hoist
// One sum broadcasts, and the other has a second user.
func.func @main(%x: tensor<1x3x4x6xf32>, %v: tensor<6xf32>) -> (tensor<1x4x6x3xf32>, tensor<1x4x6x3xf32>, tensor<1x3x4x6xf32>) {
  %p = "tf.Const"() {value = dense<[0, 2, 3, 1]> : tensor<4xi32>} : () -> tensor<4xi32>
  %s = "tf.AddV2"(%x, %v) : (tensor<1x3x4x6xf32>, tensor<6xf32>) -> tensor<1x3x4x6xf32>
  %a = "tf.Transpose"(%s, %p) : (tensor<1x3x4x6xf32>, tensor<4xi32>) -> tensor<1x4x6x3xf32>
  %r = "tf.Relu"(%x) : (tensor<1x3x4x6xf32>) -> tensor<1x3x4x6xf32>
  %b = "tf.Transpose"(%r, %p) : (tensor<1x3x4x6xf32>, tensor<4xi32>) -> tensor<1x4x6x3xf32>
  return %a, %b, %r : tensor<1x4x6x3xf32>, tensor<1x4x6x3xf32>, tensor<1x3x4x6xf32>
}

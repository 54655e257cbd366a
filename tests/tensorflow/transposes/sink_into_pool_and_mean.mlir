// pipeline: func.func(tf-move-transposes{direction=end}),canonicalize
// step: sink
// A pad, a pool and a mean absorb the permutation in turn.
func.func @main(%x: tensor<1x3x4x6xf32>) -> tensor<1x3xf32> {
  %p = "tf.Const"() {value = dense<[0, 2, 3, 1]> : tensor<4xi32>} : () -> tensor<4xi32>
  %n = "tf.Const"() {value = dense<[[0, 0], [1, 1], [0, 2], [0, 0]]> : tensor<4x2xi32>} : () -> tensor<4x2xi32>
  %axes = "tf.Const"() {value = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %t = "tf.Transpose"(%x, %p) : (tensor<1x3x4x6xf32>, tensor<4xi32>) -> tensor<1x4x6x3xf32>
  %a = "tf.Pad"(%t, %n) : (tensor<1x4x6x3xf32>, tensor<4x2xi32>) -> tensor<1x6x8x3xf32>
  %b = "tf.MaxPool"(%a) {data_format = "NHWC", ksize = [1, 3, 2, 1], strides = [1, 2, 1, 1], padding = "SAME"} : (tensor<1x6x8x3xf32>) -> tensor<1x3x8x3xf32>
  %c = "tf.Mean"(%b, %axes) {keep_dims = false} : (tensor<1x3x8x3xf32>, tensor<2xi32>) -> tensor<1x3xf32>
  return %c : tensor<1x3xf32>
}

// pipeline: quant-lift-quantizable-spots-as-functions
// step: lift
// A ReLU6, integers, a gather, two einsums of which one is a dot, and a 3-D convolution.
func.func @main(%x: tensor<2x2xf32>, %w: tensor<2x2xf32>, %b: tensor<2xf32>, %i: tensor<2x2xi32>, %j: tensor<2x2xi32>, %at: tensor<2xi32>, %v: tensor<1x2x2x2x2xf32>, %k: tensor<1x2x2x2x2xf32>) -> (tensor<2x2xf32>, tensor<2x2xi32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<1x2x2x2x2xf32>) {
  %table = "tf.Const"() {value = dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>} : () -> tensor<2x2xf32>
  %axis = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %0 = "tf.MatMul"(%x, %w) {transpose_a = false, transpose_b = false} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = "tf.Relu6"(%0) : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %2 = "tf.MatMul"(%i, %j) {transpose_a = false, transpose_b = false} : (tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
  %3 = "tf.GatherV2"(%table, %at, %axis) {batch_dims = 0 : i64} : (tensor<2x2xf32>, tensor<2xi32>, tensor<i32>) -> tensor<2x2xf32>
  %4 = "tf.Einsum"(%x, %w) {equation = "ab,bc->ca"} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %5 = "tf.Einsum"(%x, %w) {equation = "ab,bc->ac"} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %6 = "tf.BiasAdd"(%5, %b) {data_format = "NHWC"} : (tensor<2x2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  %7 = "tf.Conv3D"(%v, %k) {data_format = "NDHWC", dilations = [1, 1, 1, 1, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]} : (tensor<1x2x2x2x2xf32>, tensor<1x2x2x2x2xf32>) -> tensor<1x2x2x2x2xf32>
  %8 = "tf.Relu"(%7) : (tensor<1x2x2x2x2xf32>) -> tensor<1x2x2x2x2xf32>
  return %1, %2, %3, %4, %6, %8 : tensor<2x2xf32>, tensor<2x2xi32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<1x2x2x2x2xf32>
}

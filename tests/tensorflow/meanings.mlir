// The expected values were computed by TensorFlow 2.22. Those of a `tfl` op come from the `tf` op that it mirrors.

func.func @conv2d_same() {
  %0 = "tf.Const"() {value = dense<[[[[2.0, 1.0], [0.0, -2.0], [-1.0, -3.0]], [[-3.0, -3.0], [-2.0, 2.0], [1.0, 3.0]], [[0.0, 1.0], [3.0, 2.0], [1.0, 0.0]], [[0.0, 3.0], [-2.0, 2.0], [1.0, -3.0]]]]> : tensor<1x4x3x2xf32>} : () -> tensor<1x4x3x2xf32>
  %1 = "tf.Const"() {value = dense<[[[[-1.0, 3.0], [0.0, -3.0]], [[2.0, 2.0], [2.0, -2.0]]], [[[-3.0, 3.0], [-3.0, 0.0]], [[-3.0, -1.0], [0.0, -1.0]]]]> : tensor<2x2x2x2xf32>} : () -> tensor<2x2x2x2xf32>
  %2 = "tf.Conv2D"(%0, %1) {strides = [1, 2, 1, 1], padding = "SAME"} : (tensor<1x4x3x2xf32>, tensor<2x2x2x2xf32>) -> (tensor<1x2x3x2xf32>)
  "check.expect_eq_const"(%2) {value = dense<[[[[18.0, -2.0], [-11.0, 0.0], [-11.0, 9.0]], [[7.0, -1.0], [-4.0, 1.0], [5.0, 6.0]]]]> : tensor<1x2x3x2xf32>} : (tensor<1x2x3x2xf32>) -> ()
  return
}

func.func @conv2d_dilated() {
  %0 = "tf.Const"() {value = dense<[[[[2.0, 1.0], [0.0, -2.0], [-1.0, -3.0]], [[-3.0, -3.0], [-2.0, 2.0], [1.0, 3.0]], [[0.0, 1.0], [3.0, 2.0], [1.0, 0.0]], [[0.0, 3.0], [-2.0, 2.0], [1.0, -3.0]]]]> : tensor<1x4x3x2xf32>} : () -> tensor<1x4x3x2xf32>
  %1 = "tf.Const"() {value = dense<[[[[-1.0, 3.0], [0.0, -3.0]], [[2.0, 2.0], [2.0, -2.0]]], [[[-3.0, 3.0], [-3.0, 0.0]], [[-3.0, -1.0], [0.0, -1.0]]]]> : tensor<2x2x2x2xf32>} : () -> tensor<2x2x2x2xf32>
  %2 = "tf.Conv2D"(%0, %1) {strides = [1, 1, 1, 1], padding = "VALID", dilations = [1, 2, 1, 1]} : (tensor<1x4x3x2xf32>, tensor<2x2x2x2xf32>) -> (tensor<1x2x2x2xf32>)
  "check.expect_eq_const"(%2) {value = dense<[[[[-18.0, 2.0], [-26.0, 18.0]], [[0.0, -8.0], [7.0, -20.0]]]]> : tensor<1x2x2x2xf32>} : (tensor<1x2x2x2xf32>) -> ()
  return
}

func.func @conv2d_explicit() {
  %0 = "tf.Const"() {value = dense<[[[[2.0, 1.0], [0.0, -2.0], [-1.0, -3.0]], [[-3.0, -3.0], [-2.0, 2.0], [1.0, 3.0]], [[0.0, 1.0], [3.0, 2.0], [1.0, 0.0]], [[0.0, 3.0], [-2.0, 2.0], [1.0, -3.0]]]]> : tensor<1x4x3x2xf32>} : () -> tensor<1x4x3x2xf32>
  %1 = "tf.Const"() {value = dense<[[[[-1.0, 3.0], [0.0, -3.0]], [[2.0, 2.0], [2.0, -2.0]]], [[[-3.0, 3.0], [-3.0, 0.0]], [[-3.0, -1.0], [0.0, -1.0]]]]> : tensor<2x2x2x2xf32>} : () -> tensor<2x2x2x2xf32>
  %2 = "tf.Conv2D"(%0, %1) {strides = [1, 1, 2, 1], padding = "EXPLICIT", explicit_paddings = [0, 0, 1, 0, 0, 1, 0, 0]} : (tensor<1x4x3x2xf32>, tensor<2x2x2x2xf32>) -> (tensor<1x4x2x2xf32>)
  "check.expect_eq_const"(%2) {value = dense<[[[[-9.0, 8.0], [12.0, -3.0]], [[18.0, -2.0], [-11.0, 9.0]], [[-9.0, -13.0], [-4.0, -3.0]], [[7.0, -1.0], [5.0, 6.0]]]]> : tensor<1x4x2x2xf32>} : (tensor<1x4x2x2xf32>) -> ()
  return
}

func.func @depthwise() {
  %0 = "tf.Const"() {value = dense<[[[[2.0, 1.0], [0.0, -2.0], [-1.0, -3.0]], [[-3.0, -3.0], [-2.0, 2.0], [1.0, 3.0]], [[0.0, 1.0], [3.0, 2.0], [1.0, 0.0]], [[0.0, 3.0], [-2.0, 2.0], [1.0, -3.0]]]]> : tensor<1x4x3x2xf32>} : () -> tensor<1x4x3x2xf32>
  %1 = "tf.Const"() {value = dense<[[[[-1.0, 3.0], [0.0, -3.0]], [[2.0, 2.0], [2.0, -2.0]]], [[[-3.0, 3.0], [-3.0, 0.0]], [[-3.0, -1.0], [0.0, -1.0]]]]> : tensor<2x2x2x2xf32>} : () -> tensor<2x2x2x2xf32>
  %2 = "tf.DepthwiseConv2dNative"(%0, %1) {strides = [1, 1, 1, 1], padding = "VALID"} : (tensor<1x4x3x2xf32>, tensor<2x2x2x2xf32>) -> (tensor<1x3x2x4xf32>)
  "check.expect_eq_const"(%2) {value = dense<[[[[13.0, -1.0, 5.0, -1.0], [1.0, -9.0, -12.0, 9.0]], [[-10.0, -16.0, 1.0, 3.0], [-8.0, 4.0, 0.0, -12.0]], [[12.0, 8.0, -5.0, -9.0], [2.0, 4.0, -6.0, -3.0]]]]> : tensor<1x3x2x4xf32>} : (tensor<1x3x2x4xf32>) -> ()
  return
}

func.func @conv3d() {
  %0 = "tf.Const"() {value = dense<[[[[[-1.0], [-3.0]], [[-3.0], [-3.0]], [[-3.0], [1.0]]], [[[0.0], [1.0]], [[-2.0], [1.0]], [[2.0], [-1.0]]]]]> : tensor<1x2x3x2x1xf32>} : () -> tensor<1x2x3x2x1xf32>
  %1 = "tf.Const"() {value = dense<[[[[[0.0, 3.0]]], [[[2.0, 3.0]]]], [[[[-1.0, 1.0]]], [[[3.0, 1.0]]]]]> : tensor<2x2x1x1x2xf32>} : () -> tensor<2x2x1x1x2xf32>
  %2 = "tf.Conv3D"(%0, %1) {strides = [1, 1, 2, 1, 1], padding = "SAME"} : (tensor<1x2x3x2x1xf32>, tensor<2x2x1x1x2xf32>) -> (tensor<1x2x2x2x2xf32>)
  "check.expect_eq_const"(%2) {value = dense<[[[[[-12.0, -14.0], [-4.0, -16.0]], [[-2.0, -7.0], [1.0, 2.0]]], [[[-4.0, -6.0], [2.0, 6.0]], [[0.0, 6.0], [0.0, -3.0]]]]]> : tensor<1x2x2x2x2xf32>} : (tensor<1x2x2x2x2xf32>) -> ()
  return
}

func.func @batch_matmul() {
  %0 = "tf.Const"() {value = dense<[[[[2.0, 1.0], [1.0, -1.0], [3.0, -3.0]]], [[[1.0, 2.0], [2.0, 0.0], [-1.0, -1.0]]]]> : tensor<2x1x3x2xf32>} : () -> tensor<2x1x3x2xf32>
  %1 = "tf.Const"() {value = dense<[[[-1.0, 0.0, 2.0]], [[3.0, -3.0, 3.0]]]> : tensor<2x1x3xf32>} : () -> tensor<2x1x3xf32>
  %2 = "tf.BatchMatMulV2"(%0, %1) {adj_x = true, adj_y = true} : (tensor<2x1x3x2xf32>, tensor<2x1x3xf32>) -> (tensor<2x2x2x1xf32>)
  "check.expect_eq_const"(%2) {value = dense<[[[[4.0], [-7.0]], [[12.0], [-3.0]]], [[[-3.0], [-4.0]], [[-6.0], [3.0]]]]> : tensor<2x2x2x1xf32>} : (tensor<2x2x2x1xf32>) -> ()
  return
}

func.func @einsum() {
  %0 = "tf.Const"() {value = dense<[[0.0, -1.0, 1.0], [1.0, -2.0, -1.0]]> : tensor<2x3xf32>} : () -> tensor<2x3xf32>
  %1 = "tf.Const"() {value = dense<[[[2.0, 1.0], [0.0, -1.0], [2.0, -1.0]], [[-1.0, 3.0], [-2.0, -2.0], [1.0, 1.0]]]> : tensor<2x3x2xf32>} : () -> tensor<2x3x2xf32>
  %2 = "tf.Einsum"(%0, %1) {equation = "ab,cbd->dac"} : (tensor<2x3xf32>, tensor<2x3x2xf32>) -> (tensor<2x2x2xf32>)
  "check.expect_eq_const"(%2) {value = dense<[[[2.0, 3.0], [0.0, 2.0]], [[0.0, 3.0], [4.0, 6.0]]]> : tensor<2x2x2xf32>} : (tensor<2x2x2xf32>) -> ()
  return
}

func.func @gather_v2() {
  %0 = "tf.Const"() {value = dense<[[[-3.0, -3.0, -1.0], [2.0, -1.0, 2.0]], [[-1.0, -2.0, 2.0], [3.0, -3.0, -3.0]]]> : tensor<2x2x3xf32>} : () -> tensor<2x2x3xf32>
  %1 = "tf.Const"() {value = dense<[[2, 0], [1, 1]]> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
  %2 = "tf.Const"() {value = dense<-1> : tensor<i32>} : () -> tensor<i32>
  %3 = "tf.GatherV2"(%0, %1, %2) {batch_dims = 1} : (tensor<2x2x3xf32>, tensor<2x2xi32>, tensor<i32>) -> (tensor<2x2x2xf32>)
  "check.expect_eq_const"(%3) {value = dense<[[[-1.0, -3.0], [2.0, 2.0]], [[-2.0, -2.0], [-3.0, -3.0]]]> : tensor<2x2x2xf32>} : (tensor<2x2x2xf32>) -> ()
  %4 = "tf.Const"() {value = dense<-1> : tensor<i32>} : () -> tensor<i32>
  %5 = stablehlo.optimization_barrier %4 : tensor<i32>
  %6 = "tf.GatherV2"(%0, %1, %5) {batch_dims = 1} : (tensor<2x2x3xf32>, tensor<2x2xi32>, tensor<i32>) -> (tensor<2x2x2xf32>)
  "check.expect_eq_const"(%6) {value = dense<[[[-1.0, -3.0], [2.0, 2.0]], [[-2.0, -2.0], [-3.0, -3.0]]]> : tensor<2x2x2xf32>} : (tensor<2x2x2xf32>) -> ()
  return
}

func.func @layout() {
  %0 = "tf.Const"() {value = dense<[[1.0, -1.0], [1.0, -2.0], [3.0, 0.0]]> : tensor<3x2xf32>} : () -> tensor<3x2xf32>
  %1 = "tf.Const"() {value = dense<[-1, 3]> : tensor<2xi32>} : () -> tensor<2xi32>
  %2 = stablehlo.optimization_barrier %1 : tensor<2xi32>
  %3 = "tf.Reshape"(%0, %2) : (tensor<3x2xf32>, tensor<2xi32>) -> (tensor<2x3xf32>)
  "check.expect_eq_const"(%3) {value = dense<[[1.0, -1.0, 1.0], [-2.0, 3.0, 0.0]]> : tensor<2x3xf32>} : (tensor<2x3xf32>) -> ()
  %4 = "tf.Shape"(%0) : (tensor<3x2xf32>) -> (tensor<2xi32>)
  "check.expect_eq_const"(%4) {value = dense<[3, 2]> : tensor<2xi32>} : (tensor<2xi32>) -> ()
  %5 = "tf.Const"() {value = dense<[2, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %6 = "tf.Gather"(%0, %5) : (tensor<3x2xf32>, tensor<2xi32>) -> (tensor<2x2xf32>)
  "check.expect_eq_const"(%6) {value = dense<[[3.0, 0.0], [1.0, -1.0]]> : tensor<2x2xf32>} : (tensor<2x2xf32>) -> ()
  %7 = "tf.Const"() {value = dense<[1, 1]> : tensor<2xi32>} : () -> tensor<2xi32>
  %8 = "tf.Const"() {value = dense<[-1, 1]> : tensor<2xi32>} : () -> tensor<2xi32>
  %9 = "tf.Slice"(%0, %7, %8) : (tensor<3x2xf32>, tensor<2xi32>, tensor<2xi32>) -> (tensor<2x1xf32>)
  "check.expect_eq_const"(%9) {value = dense<[[-2.0], [0.0]]> : tensor<2x1xf32>} : (tensor<2x1xf32>) -> ()
  %10 = "tf.Const"() {value = dense<-1> : tensor<i32>} : () -> tensor<i32>
  %11 = "tf.ExpandDims"(%0, %10) : (tensor<3x2xf32>, tensor<i32>) -> (tensor<3x2x1xf32>)
  "check.expect_eq_const"(%11) {value = dense<[[[1.0], [-1.0]], [[1.0], [-2.0]], [[3.0], [0.0]]]> : tensor<3x2x1xf32>} : (tensor<3x2x1xf32>) -> ()
  %12 = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %13 = "tf.Concat"(%12, %0, %0) : (tensor<i32>, tensor<3x2xf32>, tensor<3x2xf32>) -> (tensor<3x4xf32>)
  "check.expect_eq_const"(%13) {value = dense<[[1.0, -1.0, 1.0, -1.0], [1.0, -2.0, 1.0, -2.0], [3.0, 0.0, 3.0, 0.0]]> : tensor<3x4xf32>} : (tensor<3x4xf32>) -> ()
  %14 = "tf.Const"() {value = dense<[1, 2]> : tensor<2xi32>} : () -> tensor<2xi32>
  %15 = "tf.Const"() {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
  %16 = "tf.Fill"(%14, %15) : (tensor<2xi32>, tensor<f32>) -> (tensor<1x2xf32>)
  "check.expect_eq_const"(%16) {value = dense<[[2.0, 2.0]]> : tensor<1x2xf32>} : (tensor<1x2xf32>) -> ()
  %17 = "tf.ZerosLike"(%0) : (tensor<3x2xf32>) -> (tensor<3x2xf32>)
  "check.expect_eq_const"(%17) {value = dense<[[0.0, 0.0], [0.0, 0.0], [0.0, 0.0]]> : tensor<3x2xf32>} : (tensor<3x2xf32>) -> ()
  return
}

func.func @lite_layout() {
  %0 = "tf.Const"() {value = dense<[[3.0, 2.0, 1.0, -2.0], [2.0, -3.0, 0.0, -1.0]]> : tensor<2x4xf32>} : () -> tensor<2x4xf32>
  %1 = "tf.Const"() {value = dense<[[3.0, -2.0, 3.0, -3.0], [1.0, 1.0, 3.0, -1.0]]> : tensor<2x4xf32>} : () -> tensor<2x4xf32>
  %2 = "tfl.pack"(%0, %1) {axis = -1} : (tensor<2x4xf32>, tensor<2x4xf32>) -> (tensor<2x4x2xf32>)
  "check.expect_eq_const"(%2) {value = dense<[[[3.0, 3.0], [2.0, -2.0], [1.0, 3.0], [-2.0, -3.0]], [[2.0, 1.0], [-3.0, 1.0], [0.0, 3.0], [-1.0, -1.0]]]> : tensor<2x4x2xf32>} : (tensor<2x4x2xf32>) -> ()
  %3 = "tfl.concatenation"(%0, %1) {axis = -2, fused_activation_function = "NONE"} : (tensor<2x4xf32>, tensor<2x4xf32>) -> (tensor<4x4xf32>)
  "check.expect_eq_const"(%3) {value = dense<[[3.0, 2.0, 1.0, -2.0], [2.0, -3.0, 0.0, -1.0], [3.0, -2.0, 3.0, -3.0], [1.0, 1.0, 3.0, -1.0]]> : tensor<4x4xf32>} : (tensor<4x4xf32>) -> ()
  %4 = "tf.Const"() {value = dense<-1> : tensor<i32>} : () -> tensor<i32>
  %5, %6 = "tfl.split"(%4, %0) : (tensor<i32>, tensor<2x4xf32>) -> (tensor<2x2xf32>, tensor<2x2xf32>)
  "check.expect_eq_const"(%5) {value = dense<[[3.0, 2.0], [2.0, -3.0]]> : tensor<2x2xf32>} : (tensor<2x2xf32>) -> ()
  "check.expect_eq_const"(%6) {value = dense<[[1.0, -2.0], [0.0, -1.0]]> : tensor<2x2xf32>} : (tensor<2x2xf32>) -> ()
  %7 = "tf.Const"() {value = dense<[-1, 1]> : tensor<2xi32>} : () -> tensor<2xi32>
  %8 = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %9, %10 = "tfl.split_v"(%0, %7, %8) : (tensor<2x4xf32>, tensor<2xi32>, tensor<i32>) -> (tensor<2x3xf32>, tensor<2x1xf32>)
  "check.expect_eq_const"(%9) {value = dense<[[3.0, 2.0, 1.0], [2.0, -3.0, 0.0]]> : tensor<2x3xf32>} : (tensor<2x3xf32>) -> ()
  "check.expect_eq_const"(%10) {value = dense<[[-2.0], [-1.0]]> : tensor<2x1xf32>} : (tensor<2x1xf32>) -> ()
  return
}

func.func @batch_norm_training() {
  %0 = "tf.Const"() {value = dense<[1.0, -3.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %1 = "tf.Const"() {value = dense<[[[[3.0, 1.0], [3.0, -2.0]], [[2.0, 3.0], [-3.0, -1.0]]]]> : tensor<1x2x2x2xf32>} : () -> tensor<1x2x2x2xf32>
  %2 = "tf.Const"() {value = dense<[0.0, 1.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %3, %4, %5, %6, %7, %8 = "tf.FusedBatchNormV3"(%1, %0, %2, %0, %0) {epsilon = 0.25 : f32, is_training = true} : (tensor<1x2x2x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> (tensor<1x2x2x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>)
  "check.expect_almost_eq_const"(%3) {value = dense<[[[[0.68973, -0.13389], [0.68973, 4.40168]], [[0.2956, -3.15761], [-1.67506, 2.88982]]]]> : tensor<1x2x2x2xf32>} : (tensor<1x2x2x2xf32>) -> ()
  "check.expect_almost_eq_const"(%4) {value = dense<[1.25, 0.25]> : tensor<2xf32>} : (tensor<2xf32>) -> ()
  "check.expect_almost_eq_const"(%5) {value = dense<[8.25, 4.91667]> : tensor<2xf32>} : (tensor<2xf32>) -> ()
  return
}

func.func @tensor_lists() {
  %0 = "tf.Const"() {value = dense<[2]> : tensor<1xi32>} : () -> tensor<1xi32>
  %1 = "tf.Const"() {value = dense<[0.0, 3.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %2 = "tf.Const"() {value = dense<[[2.0, 3.0], [-1.0, 0.0]]> : tensor<2x2xf32>} : () -> tensor<2x2xf32>
  %3 = "tf.TensorListFromTensor"(%2, %0) : (tensor<2x2xf32>, tensor<1xi32>) -> (tensor<!tf_type.variant<tensor<2xf32>>>)
  %4 = "tf.TensorListLength"(%3) : (tensor<!tf_type.variant<tensor<2xf32>>>) -> (tensor<i32>)
  "check.expect_eq_const"(%4) {value = dense<2> : tensor<i32>} : (tensor<i32>) -> ()
  %5 = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %6 = "tf.TensorListGetItem"(%3, %5, %0) : (tensor<!tf_type.variant<tensor<2xf32>>>, tensor<i32>, tensor<1xi32>) -> (tensor<2xf32>)
  "check.expect_eq_const"(%6) {value = dense<[-1.0, 0.0]> : tensor<2xf32>} : (tensor<2xf32>) -> ()
  %7 = "tf.TensorListPushBack"(%3, %1) : (tensor<!tf_type.variant<tensor<2xf32>>>, tensor<2xf32>) -> (tensor<!tf_type.variant<tensor<2xf32>>>)
  %8 = "tf.TensorListStack"(%7, %0) : (tensor<!tf_type.variant<tensor<2xf32>>>, tensor<1xi32>) -> (tensor<3x2xf32>)
  "check.expect_eq_const"(%8) {value = dense<[[2.0, 3.0], [-1.0, 0.0], [0.0, 3.0]]> : tensor<3x2xf32>} : (tensor<3x2xf32>) -> ()
  %9 = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %10 = "tf.TensorListSetItem"(%3, %9, %1) : (tensor<!tf_type.variant<tensor<2xf32>>>, tensor<i32>, tensor<2xf32>) -> (tensor<!tf_type.variant<tensor<2xf32>>>)
  %11 = "tf.TensorListStack"(%10, %0) : (tensor<!tf_type.variant<tensor<2xf32>>>, tensor<1xi32>) -> (tensor<2x2xf32>)
  "check.expect_eq_const"(%11) {value = dense<[[0.0, 3.0], [-1.0, 0.0]]> : tensor<2x2xf32>} : (tensor<2x2xf32>) -> ()
  %12 = "tf.Const"() {value = dense<3> : tensor<i32>} : () -> tensor<i32>
  %13 = "tf.TensorListSetItem"(%3, %12, %1) {resize_if_index_out_of_bounds = true} : (tensor<!tf_type.variant<tensor<2xf32>>>, tensor<i32>, tensor<2xf32>) -> (tensor<!tf_type.variant<tensor<2xf32>>>)
  %14 = "tf.TensorListStack"(%13, %0) : (tensor<!tf_type.variant<tensor<2xf32>>>, tensor<1xi32>) -> (tensor<4x2xf32>)
  "check.expect_eq_const"(%14) {value = dense<[[2.0, 3.0], [-1.0, 0.0], [0.0, 0.0], [0.0, 3.0]]> : tensor<4x2xf32>} : (tensor<4x2xf32>) -> ()
  %15 = "tf.Const"() {value = dense<1> : tensor<i32>} : () -> tensor<i32>
  %16 = "tf.TensorListResize"(%3, %15) : (tensor<!tf_type.variant<tensor<2xf32>>>, tensor<i32>) -> (tensor<!tf_type.variant<tensor<2xf32>>>)
  %17 = "tf.TensorListStack"(%16, %0) : (tensor<!tf_type.variant<tensor<2xf32>>>, tensor<1xi32>) -> (tensor<1x2xf32>)
  "check.expect_eq_const"(%17) {value = dense<[[2.0, 3.0]]> : tensor<1x2xf32>} : (tensor<1x2xf32>) -> ()
  %18 = "tf.Const"() {value = dense<3> : tensor<i32>} : () -> tensor<i32>
  %19 = "tf.TensorListResize"(%3, %18) : (tensor<!tf_type.variant<tensor<2xf32>>>, tensor<i32>) -> (tensor<!tf_type.variant<tensor<2xf32>>>)
  %20 = "tf.TensorListStack"(%19, %0) : (tensor<!tf_type.variant<tensor<2xf32>>>, tensor<1xi32>) -> (tensor<3x2xf32>)
  "check.expect_eq_const"(%20) {value = dense<[[2.0, 3.0], [-1.0, 0.0], [0.0, 0.0]]> : tensor<3x2xf32>} : (tensor<3x2xf32>) -> ()
  %21 = "tf.Const"() {value = dense<2> : tensor<i32>} : () -> tensor<i32>
  %22 = "tf.TensorListReserve"(%0, %21) : (tensor<1xi32>, tensor<i32>) -> (tensor<!tf_type.variant<tensor<2xf32>>>)
  %23 = "tf.TensorListStack"(%22, %0) : (tensor<!tf_type.variant<tensor<2xf32>>>, tensor<1xi32>) -> (tensor<2x2xf32>)
  "check.expect_eq_const"(%23) {value = dense<[[0.0, 0.0], [0.0, 0.0]]> : tensor<2x2xf32>} : (tensor<2x2xf32>) -> ()
  %24 = "tf.Const"() {value = dense<-1> : tensor<i32>} : () -> tensor<i32>
  %25 = "tf.EmptyTensorList"(%0, %24) : (tensor<1xi32>, tensor<i32>) -> (tensor<!tf_type.variant<tensor<2xf32>>>)
  %26 = "tf.TensorListPushBack"(%25, %1) : (tensor<!tf_type.variant<tensor<2xf32>>>, tensor<2xf32>) -> (tensor<!tf_type.variant<tensor<2xf32>>>)
  %27 = "tf.TensorListStack"(%26, %0) : (tensor<!tf_type.variant<tensor<2xf32>>>, tensor<1xi32>) -> (tensor<1x2xf32>)
  "check.expect_eq_const"(%27) {value = dense<[[0.0, 3.0]]> : tensor<1x2xf32>} : (tensor<1x2xf32>) -> ()
  return
}

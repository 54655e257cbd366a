module {
  func.func @main(%arg0: tensor<2x2xf32>, %arg1: tensor<2x2xf32>, %arg2: tensor<2xf32>, %arg3: tensor<2x2xi32>, %arg4: tensor<2x2xi32>, %arg5: tensor<2xi32>, %arg6: tensor<1x2x2x2x2xf32>, %arg7: tensor<1x2x2x2x2xf32>) -> (tensor<2x2xf32>, tensor<2x2xi32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<1x2x2x2x2xf32>) {
    %cst = "tf.Const"() <{value = dense<[[1.000000e+00, 2.000000e+00], [3.000000e+00, 4.000000e+00]]> : tensor<2x2xf32>}> : () -> tensor<2x2xf32>
    %cst_0 = "tf.Const"() <{value = dense<0> : tensor<i32>}> : () -> tensor<i32>
    %0 = "tf.PartitionedCall"(%arg0, %arg1) <{config = "", config_proto = "", executor_type = "", f = @composite_matmul_with_relu6_fn_1}> {_tfl_quant_trait = "fully_quantizable"} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
    %1 = "tf.PartitionedCall"(%arg3, %arg4) <{config = "", config_proto = "", executor_type = "", f = @composite_matmul_fn_1}> : (tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
    %2 = "tf.PartitionedCall"(%cst, %arg5, %cst_0) <{config = "", config_proto = "", executor_type = "", f = @composite_gather_fn_1}> {_tfl_quant_trait = "fully_quantizable"} : (tensor<2x2xf32>, tensor<2xi32>, tensor<i32>) -> tensor<2x2xf32>
    %3 = "tf.Einsum"(%arg0, %arg1) <{equation = "ab,bc->ca"}> : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
    %4 = "tf.PartitionedCall"(%arg0, %arg1, %arg2) <{config = "", config_proto = "", executor_type = "", f = @composite_einsum_with_bias_fn_1}> {_tfl_quant_trait = "fully_quantizable"} : (tensor<2x2xf32>, tensor<2x2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
    %5 = "tf.PartitionedCall"(%arg6, %arg7) <{config = "", config_proto = "", executor_type = "", f = @composite_conv3d_with_relu_fn_1}> {_tfl_quant_trait = "fully_quantizable"} : (tensor<1x2x2x2x2xf32>, tensor<1x2x2x2x2xf32>) -> tensor<1x2x2x2x2xf32>
    return %0, %1, %2, %3, %4, %5 : tensor<2x2xf32>, tensor<2x2xi32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<1x2x2x2x2xf32>
  }
  func.func private @composite_matmul_with_relu6_fn_1(%arg0: tensor<2x2xf32>, %arg1: tensor<2x2xf32>) -> tensor<2x2xf32> attributes {tf_quant.composite_function} {
    %0 = "tf.MatMul"(%arg0, %arg1) <{transpose_a = false, transpose_b = false}> {attr_map = "0:transpose_a,1:transpose_b"} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
    %1 = "tf.Relu6"(%0) : (tensor<2x2xf32>) -> tensor<2x2xf32>
    return %1 : tensor<2x2xf32>
  }
  func.func private @composite_matmul_fn_1(%arg0: tensor<2x2xi32>, %arg1: tensor<2x2xi32>) -> tensor<2x2xi32> attributes {tf_quant.composite_function} {
    %0 = "tf.MatMul"(%arg0, %arg1) <{transpose_a = false, transpose_b = false}> : (tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
    return %0 : tensor<2x2xi32>
  }
  func.func private @composite_gather_fn_1(%arg0: tensor<2x2xf32>, %arg1: tensor<2xi32>, %arg2: tensor<i32>) -> tensor<2x2xf32> attributes {tf_quant.composite_function} {
    %0 = "tf.GatherV2"(%arg0, %arg1, %arg2) <{batch_dims = 0 : i64}> {attr_map = "0:batch_dims"} : (tensor<2x2xf32>, tensor<2xi32>, tensor<i32>) -> tensor<2x2xf32>
    return %0 : tensor<2x2xf32>
  }
  func.func private @composite_einsum_with_bias_fn_1(%arg0: tensor<2x2xf32>, %arg1: tensor<2x2xf32>, %arg2: tensor<2xf32>) -> tensor<2x2xf32> attributes {tf_quant.composite_function} {
    %0 = "tf.Einsum"(%arg0, %arg1) <{equation = "ab,bc->ac"}> {attr_map = "0:equation"} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
    %1 = "tf.BiasAdd"(%0, %arg2) <{data_format = "NHWC"}> : (tensor<2x2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
    return %1 : tensor<2x2xf32>
  }
  func.func private @composite_conv3d_with_relu_fn_1(%arg0: tensor<1x2x2x2x2xf32>, %arg1: tensor<1x2x2x2x2xf32>) -> tensor<1x2x2x2x2xf32> attributes {tf_quant.composite_function} {
    %0 = "tf.Conv3D"(%arg0, %arg1) <{data_format = "NDHWC", dilations = [1, 1, 1, 1, 1], padding = "SAME", strides = [1, 1, 1, 1, 1]}> {attr_map = "0:strides,1:padding,2:dilations"} : (tensor<1x2x2x2x2xf32>, tensor<1x2x2x2x2xf32>) -> tensor<1x2x2x2x2xf32>
    %1 = "tf.Relu"(%0) : (tensor<1x2x2x2x2xf32>) -> tensor<1x2x2x2x2xf32>
    return %1 : tensor<1x2x2x2x2xf32>
  }
}

module {
  func.func @main(%arg0: tensor<2x3xf32>) -> (tensor<3x2xf32>, tensor<3x2xf32>) {
    %cst = "tf.Const"() <{value = dense<[[1.000000e+00, 4.000000e+00], [2.000000e+00, 5.000000e+00], [3.000000e+00, 6.000000e+00]]> : tensor<3x2xf32>}> : () -> tensor<3x2xf32>
    %cst_0 = "tf.Const"() <{value = dense<[1, 0]> : tensor<2xi64>}> : () -> tensor<2xi64>
    %0 = "tf.Transpose"(%arg0, %cst_0) : (tensor<2x3xf32>, tensor<2xi64>) -> tensor<3x2xf32>
    %1 = "tf.AddV2"(%0, %cst) : (tensor<3x2xf32>, tensor<3x2xf32>) -> tensor<3x2xf32>
    return %1, %1 : tensor<3x2xf32>, tensor<3x2xf32>
  }
}

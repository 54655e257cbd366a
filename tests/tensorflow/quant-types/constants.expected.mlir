module {
  func.func @main() -> (tensor<8xi8>, tensor<3xi32>, tensor<2xi32>) {
    %cst = "tf.Const"() <{value = dense<[1, -2, 92, 92, 110, 34, 10, 55]> : tensor<8xi8>}> : () -> tensor<8xi8>
    %cst_0 = "tf.Const"() <{value = dense<-70000> : tensor<3xi32>}> : () -> tensor<3xi32>
    %cst_1 = "tf.Const"() <{value = dense<[-2, 256]> : tensor<2xi32>}> : () -> tensor<2xi32>
    return %cst, %cst_0, %cst_1 : tensor<8xi8>, tensor<3xi32>, tensor<2xi32>
  }
}

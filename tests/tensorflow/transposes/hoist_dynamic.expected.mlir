module {
  func.func @main(%arg0: tensor<?x3x4x?xf32>) -> tensor<?x4x?x3xf32> {
    %cst = "tf.Const"() <{value = dense<[0, 2, 3, 1]> : tensor<4xi32>}> : () -> tensor<4xi32>
    %0 = "tf.Transpose"(%arg0, %cst) : (tensor<?x3x4x?xf32>, tensor<4xi32>) -> tensor<?x4x?x3xf32>
    %1 = "tf.Relu"(%0) : (tensor<?x4x?x3xf32>) -> tensor<?x4x?x3xf32>
    return %1 : tensor<?x4x?x3xf32>
  }
}

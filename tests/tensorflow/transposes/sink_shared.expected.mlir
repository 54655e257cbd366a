module {
  func.func @main(%arg0: tensor<1x3x4x6xf32>) -> (tensor<1x4x6x3xf32>, tensor<1x4x6x3xf32>) {
    %cst = "tf.Const"() <{value = dense<[0, 2, 3, 1]> : tensor<4xi32>}> : () -> tensor<4xi32>
    %0 = "tf.Transpose"(%arg0, %cst) : (tensor<1x3x4x6xf32>, tensor<4xi32>) -> tensor<1x4x6x3xf32>
    %1 = "tf.Tanh"(%arg0) : (tensor<1x3x4x6xf32>) -> tensor<1x3x4x6xf32>
    %2 = "tf.Transpose"(%1, %cst) : (tensor<1x3x4x6xf32>, tensor<4xi32>) -> tensor<1x4x6x3xf32>
    return %0, %2 : tensor<1x4x6x3xf32>, tensor<1x4x6x3xf32>
  }
}

module {
  func.func @main(%arg0: tensor<1x3x4x6xf32>, %arg1: tensor<6xf32>) -> (tensor<1x4x6x3xf32>, tensor<1x4x6x3xf32>, tensor<1x3x4x6xf32>) {
    %cst = "tf.Const"() <{value = dense<[0, 2, 3, 1]> : tensor<4xi32>}> : () -> tensor<4xi32>
    %0 = "tf.AddV2"(%arg0, %arg1) : (tensor<1x3x4x6xf32>, tensor<6xf32>) -> tensor<1x3x4x6xf32>
    %1 = "tf.Transpose"(%0, %cst) : (tensor<1x3x4x6xf32>, tensor<4xi32>) -> tensor<1x4x6x3xf32>
    %2 = "tf.Relu"(%arg0) : (tensor<1x3x4x6xf32>) -> tensor<1x3x4x6xf32>
    %3 = "tf.Transpose"(%2, %cst) : (tensor<1x3x4x6xf32>, tensor<4xi32>) -> tensor<1x4x6x3xf32>
    return %1, %3, %2 : tensor<1x4x6x3xf32>, tensor<1x4x6x3xf32>, tensor<1x3x4x6xf32>
  }
}

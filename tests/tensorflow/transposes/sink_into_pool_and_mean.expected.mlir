module {
  func.func @main(%arg0: tensor<1x3x4x6xf32>) -> tensor<1x3xf32> {
    %cst = "tf.Const"() <{value = dense<[2, 3]> : tensor<2xi32>}> : () -> tensor<2xi32>
    %cst_0 = "tf.Const"() <{value = dense<[[0, 0], [0, 0], [1, 1], [0, 2]]> : tensor<4x2xi32>}> : () -> tensor<4x2xi32>
    %0 = "tf.Pad"(%arg0, %cst_0) : (tensor<1x3x4x6xf32>, tensor<4x2xi32>) -> tensor<1x3x6x8xf32>
    %1 = "tf.MaxPool"(%0) <{data_format = "NCHW", ksize = [1, 1, 3, 2], padding = "SAME", strides = [1, 1, 2, 1]}> : (tensor<1x3x6x8xf32>) -> tensor<1x3x3x8xf32>
    %2 = "tf.Mean"(%1, %cst) <{keep_dims = false}> : (tensor<1x3x3x8xf32>, tensor<2xi32>) -> tensor<1x3xf32>
    return %2 : tensor<1x3xf32>
  }
}

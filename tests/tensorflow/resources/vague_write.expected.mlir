module {
  func.func @main(%arg0: tensor<4xf32> {tf.aliasing_output = 1 : i64}, %arg1: tensor<?xf32>) -> (tensor<4xf32>, tensor<?xf32>) {
    %0 = "tf.Cast"(%arg1) <{Truncate = false}> : (tensor<?xf32>) -> tensor<4xf32>
    return %0, %arg1 : tensor<4xf32>, tensor<?xf32>
  }
}

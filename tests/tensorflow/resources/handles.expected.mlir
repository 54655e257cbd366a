module {
  func.func @main(%arg0: tensor<4xf32> {tf.aliasing_output = 2 : i64, tf.note = 1 : i64}, %arg1: tensor<4xf32>, %arg2: tensor<4xf32>, %arg3: tensor<4xf32> {tf.aliasing_output = 3 : i64}, %arg4: tensor<4xf32> {tf.aliasing_output = 4 : i64, tf.resource_name = "both"}, %arg5: tensor<4xf32> {tf.resource_name = "in"}) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32> {tf.resource_name = "new"}) {
    return %arg2, %arg3, %arg4, %arg3, %arg5, %arg2 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
  }
}

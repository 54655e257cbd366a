module {
  func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>, %arg2: tensor<4xf32>) -> (tensor<*xf32>, tensor<4xf32>, tensor<4xf32>) {
    %0 = "tf.Cast"(%arg0) <{Truncate = false}> : (tensor<4xf32>) -> tensor<*xf32>
    %1 = "tf.WhileRegion"(%arg2) <{is_stateless = false, parallel_iterations = 10 : i64}> ({
    ^bb0(%arg3: tensor<4xf32>):
      %2 = "tf.Decide"(%0, %arg1, %arg3) : (tensor<*xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<i1>
      "tf.Yield"(%2) : (tensor<i1>) -> ()
    }, {
    ^bb0(%arg3: tensor<4xf32>):
      %2 = "tf.Sub"(%arg3, %arg1) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
      "tf.Yield"(%2) : (tensor<4xf32>) -> ()
    }) {device = ""} : (tensor<4xf32>) -> tensor<4xf32>
    return %0, %arg1, %1 : tensor<*xf32>, tensor<4xf32>, tensor<4xf32>
  }
}

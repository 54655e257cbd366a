module {
  func.func @main(%arg0: tensor<4xf32> {tf.device = "A"}, %arg1: tensor<4xf32>, %arg2: tensor<i1>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<*xf32>) {
    %0 = "tf.Identity"(%arg0) : (tensor<4xf32>) -> tensor<4xf32>
    %1:2 = "tf.IdentityN"(%arg0, %arg1) {device = "B"} : (tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>)
    %2 = "tf.WhileRegion"(%arg1) <{is_stateless = true}> ({
    ^bb0(%arg3: tensor<4xf32>):
      "tf.Yield"(%arg2) : (tensor<i1>) -> ()
    }, {
    ^bb0(%arg3: tensor<4xf32>):
      %5 = "tf.Identity"(%arg3) : (tensor<4xf32>) -> tensor<4xf32>
      "tf.Yield"(%5) : (tensor<4xf32>) -> ()
    }) : (tensor<4xf32>) -> tensor<4xf32>
    %3 = "tf.Neg"(%arg1) : (tensor<4xf32>) -> tensor<4xf32>
    %4 = "tf.Exp"(%arg1) : (tensor<4xf32>) -> tensor<*xf32>
    return %arg0, %0, %arg1, %1#1, %2, %4 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<*xf32>
  }
}

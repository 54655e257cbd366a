module {
  func.func @main(%arg0: tensor<4xf32>) -> tensor<*xf32> {
    %0 = "tfl.while"(%arg0) <{is_stateless = false}> ({
    ^bb0(%arg1: tensor<?xf32>):
      %1 = func.call @test(%arg1) : (tensor<?xf32>) -> tensor<i32>
      "tfl.yield"(%1) : (tensor<i32>) -> ()
    }, {
    ^bb0(%arg1: tensor<*xf32>):
      %1 = func.call @step(%arg1) : (tensor<*xf32>) -> tensor<*xf32>
      "tfl.yield"(%1) : (tensor<*xf32>) -> ()
    }) : (tensor<4xf32>) -> tensor<*xf32>
    return %0 : tensor<*xf32>
  }
  func.func private @test(%arg0: tensor<?xf32>) -> tensor<i32> {
    %0 = "tf.Size"(%arg0) : (tensor<?xf32>) -> tensor<i32>
    return %0 : tensor<i32>
  }
  func.func private @step(%arg0: tensor<*xf32>) -> tensor<*xf32> {
    %0 = "tf.Exp"(%arg0) : (tensor<*xf32>) -> tensor<*xf32>
    return %0 : tensor<*xf32>
  }
}

module {
  func.func @main(%arg0: tensor<4xf32>) -> tensor<*xf32> {
    %0 = "tf.Cast"(%arg0) <{Truncate = false}> : (tensor<4xf32>) -> tensor<?xf32>
    cf.br ^bb1(%0 : tensor<?xf32>)
  ^bb1(%1: tensor<?xf32>):  // 2 preds: ^bb0, ^bb2
    %2 = call @test(%1) : (tensor<?xf32>) -> tensor<i32>
    %3 = "tf.ToBool"(%2) : (tensor<i32>) -> tensor<i1>
    %extracted = tensor.extract %3[] : tensor<i1>
    %4 = "tf.Cast"(%1) <{Truncate = false}> : (tensor<?xf32>) -> tensor<*xf32>
    cf.cond_br %extracted, ^bb2(%4 : tensor<*xf32>), ^bb3(%4 : tensor<*xf32>)
  ^bb2(%5: tensor<*xf32>):  // pred: ^bb1
    %6 = call @step(%5) : (tensor<*xf32>) -> tensor<*xf32>
    %7 = "tf.Cast"(%6) <{Truncate = false}> : (tensor<*xf32>) -> tensor<?xf32>
    cf.br ^bb1(%7 : tensor<?xf32>)
  ^bb3(%8: tensor<*xf32>):  // pred: ^bb1
    return %8 : tensor<*xf32>
  }
  func.func @test(%arg0: tensor<?xf32>) -> tensor<i32> {
    %0 = "tf.Size"(%arg0) : (tensor<?xf32>) -> tensor<i32>
    return %0 : tensor<i32>
  }
  func.func @step(%arg0: tensor<*xf32>) -> tensor<*xf32> {
    %0 = "tf.Exp"(%arg0) : (tensor<*xf32>) -> tensor<*xf32>
    return %0 : tensor<*xf32>
  }
}

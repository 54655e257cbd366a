module {
  func.func @main(%arg0: tensor<i32>, %arg1: tensor<4xf32>) -> tensor<?xf32> {
    %0 = "tf.ToBool"(%arg0) : (tensor<i32>) -> tensor<i1>
    %extracted = tensor.extract %0[] : tensor<i1>
    cf.cond_br %extracted, ^bb1, ^bb2
  ^bb1:  // pred: ^bb0
    %1 = "tf.Cast"(%arg1) <{Truncate = false}> : (tensor<4xf32>) -> tensor<*xf32>
    %2 = call @up(%1) : (tensor<*xf32>) -> tensor<*xf32>
    %3 = "tf.Cast"(%2) <{Truncate = false}> : (tensor<*xf32>) -> tensor<?xf32>
    cf.br ^bb3(%3 : tensor<?xf32>)
  ^bb2:  // pred: ^bb0
    %4 = call @down(%arg1) : (tensor<4xf32>) -> tensor<4xf32>
    %5 = "tf.Cast"(%4) <{Truncate = false}> : (tensor<4xf32>) -> tensor<?xf32>
    cf.br ^bb3(%5 : tensor<?xf32>)
  ^bb3(%6: tensor<?xf32>):  // 2 preds: ^bb1, ^bb2
    %7 = "tf.ToBool"(%arg0) : (tensor<i32>) -> tensor<i1>
    %extracted_0 = tensor.extract %7[] : tensor<i1>
    cf.cond_br %extracted_0, ^bb4, ^bb5
  ^bb4:  // pred: ^bb3
    call @nothing() : () -> ()
    cf.br ^bb6
  ^bb5:  // pred: ^bb3
    call @nothing() : () -> ()
    cf.br ^bb6
  ^bb6:  // 2 preds: ^bb4, ^bb5
    %8 = "tf_device.cluster"() ({
      %9 = "tf.If"(%arg0, %6) <{else_branch = @down, is_stateless = true, then_branch = @up}> : (tensor<i32>, tensor<?xf32>) -> tensor<?xf32>
      tf_device.return %9 : tensor<?xf32>
    }) : () -> tensor<?xf32>
    return %8 : tensor<?xf32>
  }
  func.func private @nothing() {
    return
  }
  func.func private @up(%arg0: tensor<*xf32>) -> tensor<*xf32> {
    %0 = "tf.Exp"(%arg0) : (tensor<*xf32>) -> tensor<*xf32>
    return %0 : tensor<*xf32>
  }
  func.func private @down(%arg0: tensor<4xf32>) -> tensor<4xf32> {
    %0 = "tf.Neg"(%arg0) : (tensor<4xf32>) -> tensor<4xf32>
    return %0 : tensor<4xf32>
  }
}

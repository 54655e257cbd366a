module {
  func.func @main(%arg0: tensor<i1>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
    %0 = "tf.If"(%arg0, %arg1) <{else_branch = @inner, is_stateless = true, then_branch = @outer}> : (tensor<i1>, tensor<4xf32>) -> tensor<4xf32>
    %1 = "tf.If"(%arg0, %0) <{else_branch = @outer_0, is_stateless = true, then_branch = @outer_0}> : (tensor<i1>, tensor<4xf32>) -> tensor<4xf32>
    %2 = "tf.PartitionedCall"(%1) <{config = "", config_proto = "", executor_type = "", f = @outer_1}> : (tensor<4xf32>) -> tensor<4xf32>
    return %2 : tensor<4xf32>
  }
  func.func private @outer(%arg0: tensor<4xf32>) -> tensor<4xf32> {
    %0 = call @inner_2(%arg0) : (tensor<4xf32>) -> tensor<4xf32>
    %1 = call @inner_3(%0) : (tensor<4xf32>) -> tensor<4xf32>
    return %1 : tensor<4xf32>
  }
  func.func private @inner(%arg0: tensor<4xf32>) -> tensor<4xf32> {
    %0 = "tf.Exp"(%arg0) : (tensor<4xf32>) -> tensor<4xf32>
    return %0 : tensor<4xf32>
  }
  func.func private @outer_0(%arg0: tensor<4xf32>) -> tensor<4xf32> {
    %0 = call @inner_4(%arg0) : (tensor<4xf32>) -> tensor<4xf32>
    %1 = call @inner_5(%0) : (tensor<4xf32>) -> tensor<4xf32>
    return %1 : tensor<4xf32>
  }
  func.func private @outer_1(%arg0: tensor<4xf32>) -> tensor<4xf32> {
    %0 = call @inner_6(%arg0) : (tensor<4xf32>) -> tensor<4xf32>
    %1 = call @inner_7(%0) : (tensor<4xf32>) -> tensor<4xf32>
    return %1 : tensor<4xf32>
  }
  func.func private @inner_2(%arg0: tensor<4xf32>) -> tensor<4xf32> {
    %0 = "tf.Exp"(%arg0) : (tensor<4xf32>) -> tensor<4xf32>
    return %0 : tensor<4xf32>
  }
  func.func private @inner_3(%arg0: tensor<4xf32>) -> tensor<4xf32> {
    %0 = "tf.Exp"(%arg0) : (tensor<4xf32>) -> tensor<4xf32>
    return %0 : tensor<4xf32>
  }
  func.func private @inner_4(%arg0: tensor<4xf32>) -> tensor<4xf32> {
    %0 = "tf.Exp"(%arg0) : (tensor<4xf32>) -> tensor<4xf32>
    return %0 : tensor<4xf32>
  }
  func.func private @inner_5(%arg0: tensor<4xf32>) -> tensor<4xf32> {
    %0 = "tf.Exp"(%arg0) : (tensor<4xf32>) -> tensor<4xf32>
    return %0 : tensor<4xf32>
  }
  func.func private @inner_6(%arg0: tensor<4xf32>) -> tensor<4xf32> {
    %0 = "tf.Exp"(%arg0) : (tensor<4xf32>) -> tensor<4xf32>
    return %0 : tensor<4xf32>
  }
  func.func private @inner_7(%arg0: tensor<4xf32>) -> tensor<4xf32> {
    %0 = "tf.Exp"(%arg0) : (tensor<4xf32>) -> tensor<4xf32>
    return %0 : tensor<4xf32>
  }
}

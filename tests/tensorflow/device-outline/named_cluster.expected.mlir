module {
  func.func @main(%arg0: tensor<i1>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
    %cst = "tf.Const"() <{value = dense<1.000000e+00> : tensor<4xf32>}> : () -> tensor<4xf32>
    %0 = "tf_device.cluster_func"(%cst, %arg1) <{func = @first}> {device = "A"} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    %1 = "tf_device.cluster_func"(%0, %arg1, %arg0) <{func = @_func}> : (tensor<4xf32>, tensor<4xf32>, tensor<i1>) -> tensor<4xf32>
    "tf_device.cluster_func"() <{func = @_func_0}> : () -> ()
    return %1 : tensor<4xf32>
  }
  func.func private @first(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
    %0 = "tf.Sub"(%arg0, %arg1) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    return %0 : tensor<4xf32>
  }
  func.func private @_func(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>, %arg2: tensor<i1>) -> tensor<4xf32> {
    %0 = "tf.IfRegion"(%arg2) <{is_stateless = true}> ({
      "tf.Yield"(%arg0) : (tensor<4xf32>) -> ()
    }, {
      "tf.Yield"(%arg1) : (tensor<4xf32>) -> ()
    }) : (tensor<i1>) -> tensor<4xf32>
    return %0 : tensor<4xf32>
  }
  func.func private @_func_0() {
    return
  }
}

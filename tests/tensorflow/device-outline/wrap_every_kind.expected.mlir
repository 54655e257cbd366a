module {
  func.func @main(%arg0: tensor<!tf_type.resource<tensor<4xf32>>>, %arg1: tensor<4xf32>, %arg2: tensor<i1>) -> (tensor<*xf32>, tensor<4xf32>) {
    %0 = "tf_device.launch"() <{device = "A"}> ({
      %cst = "tf.Const"() <{value = dense<1.000000e+00> : tensor<4xf32>}> : () -> tensor<4xf32>
      tf_device.return %cst : tensor<4xf32>
    }) : () -> tensor<4xf32>
    "tf_device.launch"() <{device = "B"}> ({
      "tf.AssignVariableOp"(%arg0, %0) <{validate_shape = false}> : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
      tf_device.return
    }) : () -> ()
    %1:2 = "tf_device.launch"() <{device = "A"}> ({
      %y, %idx = "tf.Unique"(%arg1) {_note = 1 : i64} : (tensor<4xf32>) -> (tensor<?xf32>, tensor<?xi32>)
      tf_device.return %y, %idx : tensor<?xf32>, tensor<?xi32>
    }) : () -> (tensor<?xf32>, tensor<?xi32>)
    %2 = "tf_device.launch"() <{device = "A"}> ({
      %6 = "tf.Exp"(%1#0) : (tensor<?xf32>) -> tensor<*xf32>
      tf_device.return %6 : tensor<*xf32>
    }) : () -> tensor<*xf32>
    %3 = "tf_device.launch"() <{device = "A"}> ({
      %6 = "tf.Neg"(%arg1) : (tensor<4xf32>) -> tensor<4xf32>
      tf_device.return %6 : tensor<4xf32>
    }) : () -> tensor<4xf32>
    %4 = "tf_device.launch"() <{device = "A"}> ({
      %6 = "tf.IfRegion"(%arg2) <{is_stateless = true}> ({
        %7 = "tf_device.launch"() <{device = "B"}> ({
          %8 = "tf.Neg"(%arg1) : (tensor<4xf32>) -> tensor<4xf32>
          tf_device.return %8 : tensor<4xf32>
        }) : () -> tensor<4xf32>
        "tf.Yield"(%7) : (tensor<4xf32>) -> ()
      }, {
        %7 = "tf.Tanh"(%arg1) {device = ""} : (tensor<4xf32>) -> tensor<4xf32>
        "tf.Yield"(%7) : (tensor<4xf32>) -> ()
      }) : (tensor<i1>) -> tensor<4xf32>
      tf_device.return %6 : tensor<4xf32>
    }) : () -> tensor<4xf32>
    %5 = "tf_device.launch"() <{device = "B"}> ({
      tf_device.return %4 : tensor<4xf32>
    }) : () -> tensor<4xf32>
    return %2, %5 : tensor<*xf32>, tensor<4xf32>
  }
}

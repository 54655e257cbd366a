module {
  func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<!tf_type.string>, %arg2: tensor<!tf_type.resource<tensor<!tf_type.string>>>) -> (tensor<!tf_type.string>, tensor<4xf32>) {
    %0:2 = "tf_device.cluster"() <{policy = "fast"}> ({
      tf_device.return %arg1, %arg0 : tensor<!tf_type.string>, tensor<4xf32>
    }) : () -> (tensor<!tf_type.string>, tensor<4xf32>)
    "tf.AssignVariableOp"(%arg2, %0#0) : (tensor<!tf_type.resource<tensor<!tf_type.string>>>, tensor<!tf_type.string>) -> ()
    return %arg1, %0#1 : tensor<!tf_type.string>, tensor<4xf32>
  }
}

module {
  func.func @main(%arg0: tensor<4xf32>) {
    %0 = "tf.VarHandleOp"() <{container = "c", shared_name = "h"}> : () -> tensor<!tf_type.resource<tensor<4xf32>>>
    %1 = "tf.Neg"(%arg0) : (tensor<4xf32>) -> tensor<4xf32>
    "tf.AssignVariableOp"(%0, %arg0) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
    return
  }
}

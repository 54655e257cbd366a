module attributes {tf_saved_model.semantics} {
  "tf_saved_model.session_initializer"() <{initializers = [@restore]}> : () -> ()
  func.func @restore() attributes {tf_saved_model.exported_names = ["restore"], tf_saved_model.initializer_type = "restore_op"} {
    %cst = "tf.Const"() <{value = dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>}> : () -> tensor<2xf32>
    %0 = "tf.Neg"(%cst) : (tensor<2xf32>) -> tensor<2xf32>
    %1 = "tf.VarHandleOp"() <{container = "", shared_name = "a"}> {device = "/CPU:0"} : () -> tensor<!tf_type.resource<tensor<2xf32>>>
    %2 = "tf.VarHandleOp"() <{container = "", shared_name = "b"}> {device = "/CPU:0"} : () -> tensor<!tf_type.resource<tensor<2xf32>>>
    %3 = "tf.VarHandleOp"() <{container = "", shared_name = "c"}> {device = "/CPU:0"} : () -> tensor<!tf_type.resource<tensor<2xf32>>>
    "tf.AssignVariableOp"(%2, %cst) : (tensor<!tf_type.resource<tensor<2xf32>>>, tensor<2xf32>) -> ()
    "tf.AssignVariableOp"(%3, %0) : (tensor<!tf_type.resource<tensor<2xf32>>>, tensor<2xf32>) -> ()
    "tf.AssignVariableOp"(%1, %cst) : (tensor<!tf_type.resource<tensor<2xf32>>>, tensor<2xf32>) -> ()
    return
  }
  func.func private @tf_quant__save(%arg0: tensor<!tf_type.string>) {
    %0 = "tf.VarHandleOp"() <{container = "", shared_name = "b"}> {device = "/CPU:0"} : () -> tensor<!tf_type.resource<tensor<2xf32>>>
    %1 = "tf.VarHandleOp"() <{container = "", shared_name = "a"}> {device = "/CPU:0"} : () -> tensor<!tf_type.resource<tensor<2xf32>>>
    %2 = "tf.ReadVariableOp"(%0) : (tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<2xf32>
    %3 = "tf.ReadVariableOp"(%1) : (tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<2xf32>
    %cst = "tf.Const"() <{value = dense<["b", "a"]> : tensor<2x!tf_type.string>}> : () -> tensor<2x!tf_type.string>
    %cst_0 = "tf.Const"() <{value = dense<""> : tensor<2x!tf_type.string>}> : () -> tensor<2x!tf_type.string>
    "tf.SaveV2"(%arg0, %cst, %cst_0, %2, %3) : (tensor<!tf_type.string>, tensor<2x!tf_type.string>, tensor<2x!tf_type.string>, tensor<2xf32>, tensor<2xf32>) -> ()
    return
  }
}

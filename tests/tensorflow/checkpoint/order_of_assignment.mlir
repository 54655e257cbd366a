// pipeline: quant-insert-save-op
// step: insert
// Three variables, of which one is not assigned a constant.
module attributes {tf_saved_model.semantics} {
  "tf_saved_model.session_initializer"() {initializers = [@restore]} : () -> ()
  func.func @restore() attributes {tf_saved_model.exported_names = ["restore"], tf_saved_model.initializer_type = "restore_op"} {
    %k = "tf.Const"() {value = dense<[1.0, 2.0]> : tensor<2xf32>} : () -> tensor<2xf32>
    %n = "tf.Neg"(%k) : (tensor<2xf32>) -> tensor<2xf32>
    %a = "tf.VarHandleOp"() {container = "", device = "/CPU:0", shared_name = "a"} : () -> tensor<!tf_type.resource<tensor<2xf32>>>
    %b = "tf.VarHandleOp"() {container = "", device = "/CPU:0", shared_name = "b"} : () -> tensor<!tf_type.resource<tensor<2xf32>>>
    %c = "tf.VarHandleOp"() {container = "", device = "/CPU:0", shared_name = "c"} : () -> tensor<!tf_type.resource<tensor<2xf32>>>
    "tf.AssignVariableOp"(%b, %k) : (tensor<!tf_type.resource<tensor<2xf32>>>, tensor<2xf32>) -> ()
    "tf.AssignVariableOp"(%c, %n) : (tensor<!tf_type.resource<tensor<2xf32>>>, tensor<2xf32>) -> ()
    "tf.AssignVariableOp"(%a, %k) : (tensor<!tf_type.resource<tensor<2xf32>>>, tensor<2xf32>) -> ()
    return
  }
}

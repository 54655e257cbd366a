module attributes {tf_saved_model.semantics} {
  func.func @main(%arg0: tensor<!tf_type.string> {tf_saved_model.index_path = ["__tf_file_prefix"]}) -> (tensor<!tf_type.string> {tf_saved_model.index_path = ["y"]}) attributes {tf.entry_function = {inputs = "__tf_file_prefix:0", outputs = "y:0"}, tf_saved_model.exported_names = ["main"]} {
    %0 = tf_executor.graph {
      %outputs, %control = tf_executor.island wraps "tf.StringLower"(%arg0) : (tensor<!tf_type.string>) -> tensor<!tf_type.string>
      %outputs_0, %control_1 = tf_executor.island wraps "tf.VarHandleOp"() <{container = "", shared_name = "bias"}> : () -> tensor<!tf_type.resource<tensor<2xf32>>>
      %outputs_2, %control_3 = tf_executor.island wraps "tf.ReadVariableOp"(%outputs_0) : (tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<2xf32>
      %outputs_4, %control_5 = tf_executor.island wraps "tf.Const"() <{value = dense<"bias"> : tensor<1x!tf_type.string>}> : () -> tensor<1x!tf_type.string>
      %outputs_6, %control_7 = tf_executor.island wraps "tf.Const"() <{value = dense<""> : tensor<1x!tf_type.string>}> : () -> tensor<1x!tf_type.string>
      %control_8 = tf_executor.island wraps "tf.SaveV2"(%arg0, %outputs_4, %outputs_6, %outputs_2) : (tensor<!tf_type.string>, tensor<1x!tf_type.string>, tensor<1x!tf_type.string>, tensor<2xf32>) -> ()
      %outputs_9, %control_10 = tf_executor.island(%control_8) wraps "tf.Identity"(%arg0) : (tensor<!tf_type.string>) -> tensor<!tf_type.string>
      tf_executor.fetch %outputs, %control_10 : tensor<!tf_type.string>, !tf_executor.control
    }
    return %0 : tensor<!tf_type.string>
  }
}

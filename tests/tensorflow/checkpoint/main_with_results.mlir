// pipeline: quant-merge-save-function-ops-to-main
// step: merge
// The prefix follows the other input, and its fetch the result.
module attributes {tf_saved_model.semantics} {
  func.func private @tf_quant__save(%prefix: tensor<!tf_type.string>) {
    tf_executor.graph {
      %v, %c0 = tf_executor.island wraps "tf.VarHandleOp"() {container = "", shared_name = "bias"} : () -> tensor<!tf_type.resource<tensor<2xf32>>>
      %x, %c1 = tf_executor.island wraps "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<2xf32>
      %n, %c2 = tf_executor.island wraps "tf.Const"() {value = dense<"bias"> : tensor<1x!tf_type.string>} : () -> tensor<1x!tf_type.string>
      %s, %c3 = tf_executor.island wraps "tf.Const"() {value = dense<""> : tensor<1x!tf_type.string>} : () -> tensor<1x!tf_type.string>
      %c4 = tf_executor.island wraps "tf.SaveV2"(%prefix, %n, %s, %x) : (tensor<!tf_type.string>, tensor<1x!tf_type.string>, tensor<1x!tf_type.string>, tensor<2xf32>) -> ()
      tf_executor.fetch %c4 : !tf_executor.control
    }
    return
  }
  func.func @main(%x: tensor<!tf_type.string> {tf_saved_model.index_path = ["x"]}) -> (tensor<!tf_type.string> {tf_saved_model.index_path = ["y"]}) attributes {tf.entry_function = {inputs = "x:0", outputs = "y:0"}, tf_saved_model.exported_names = ["main"]} {
    %r = tf_executor.graph {
      %y, %c = tf_executor.island wraps "tf.StringLower"(%x) : (tensor<!tf_type.string>) -> tensor<!tf_type.string>
      tf_executor.fetch %y : tensor<!tf_type.string>
    }
    return %r : tensor<!tf_type.string>
  }
}

// pipeline: tf-saved-model-lower-globals-to-mlprogram
// step: globals
// One global takes its exported name, and the other is not exported.
module attributes {tf_saved_model.semantics} {
  "tf_saved_model.global_tensor"() {is_mutable, tf_saved_model.exported_names = ["sum"], sym_name = "a", type = tensor<2xf32>, value = dense<[1.0, 2.0]> : tensor<2xf32>} : () -> ()
  "tf_saved_model.global_tensor"() {sym_name = "b", type = tensor<2xf32>, value = dense<[1.0, 2.0]> : tensor<2xf32>} : () -> ()
  func.func @add(%x: tensor<2xf32> {tf_saved_model.index_path = [0]}, %a: tensor<!tf_type.resource<tensor<2xf32>>> {tf_saved_model.bound_input = @a}, %b: tensor<!tf_type.resource<tensor<2xf32>>> {tf_saved_model.bound_input = @b}) attributes {tf_saved_model.exported_names = ["add"]} {
    %old = "tf.ReadVariableOp"(%b) : (tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<2xf32>
    %new = "tf.AddV2"(%old, %x) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    "tf.AssignVariableOp"(%a, %new) : (tensor<!tf_type.resource<tensor<2xf32>>>, tensor<2xf32>) -> ()
    return
  }
  func.func @get(%a: tensor<!tf_type.resource<tensor<2xf32>>> {tf_saved_model.bound_input = @a}) -> (tensor<2xf32> {tf_saved_model.index_path = []}) attributes {tf_saved_model.exported_names = ["get"]} {
    %v = "tf.ReadVariableOp"(%a) : (tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<2xf32>
    return %v : tensor<2xf32>
  }
}

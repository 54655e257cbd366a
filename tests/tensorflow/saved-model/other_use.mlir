// step: globals
// refused: is used by `tf.AssignAddVariableOp`
module attributes {tf_saved_model.semantics} {
  "tf_saved_model.global_tensor"() {is_mutable, sym_name = "a", type = tensor<2xf32>, value = dense<[1.0, 2.0]> : tensor<2xf32>} : () -> ()
  func.func @add(%x: tensor<2xf32> {tf_saved_model.index_path = [0]}, %a: tensor<!tf_type.resource<tensor<2xf32>>> {tf_saved_model.bound_input = @a}) attributes {tf_saved_model.exported_names = ["add"]} {
    %c = "tf.Identity"(%a) : (tensor<!tf_type.resource<tensor<2xf32>>>) -> tensor<!tf_type.resource<tensor<2xf32>>>
    "tf.AssignAddVariableOp"(%c, %x) : (tensor<!tf_type.resource<tensor<2xf32>>>, tensor<2xf32>) -> ()
    return
  }
}

// pipeline: tf-saved-model-asset-sinking
// step: assets
// The other argument keeps its binding, and so does the other function.
module attributes {tf_saved_model.semantics} {
  "tf_saved_model.asset"() {filename = "shared.txt", sym_name = "shared"} : () -> ()
  "tf_saved_model.asset"() {filename = "unused.txt", sym_name = "unused"} : () -> ()
  "tf_saved_model.global_tensor"() {is_mutable, sym_name = "a", type = tensor<2xf32>, value = dense<[1.0, 2.0]> : tensor<2xf32>} : () -> ()
  "tf_saved_model.session_initializer"() {initializers = [@load]} : () -> ()
  func.func @load(%f: tensor<!tf_type.string> {tf_saved_model.bound_input = @shared}, %a: tensor<!tf_type.resource<tensor<2xf32>>> {tf_saved_model.bound_input = @a}) attributes {tf_saved_model.exported_names = ["load"], tf_saved_model.initializer_type = "init_op"} {
    "tf.Load"(%a, %f) : (tensor<!tf_type.resource<tensor<2xf32>>>, tensor<!tf_type.string>) -> ()
    return
  }
  func.func @other(%f: tensor<!tf_type.string> {tf_saved_model.bound_input = @shared}) attributes {tf_saved_model.exported_names = ["other"]} {
    return
  }
}

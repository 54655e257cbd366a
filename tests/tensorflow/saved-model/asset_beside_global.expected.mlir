module attributes {tf_saved_model.semantics} {
  "tf_saved_model.asset"() <{filename = "shared.txt", sym_name = "shared"}> : () -> ()
  "tf_saved_model.global_tensor"() <{is_mutable, sym_name = "a", type = tensor<2xf32>, value = dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>}> : () -> ()
  "tf_saved_model.session_initializer"() <{initializers = [@load]}> : () -> ()
  func.func @load(%arg0: tensor<!tf_type.resource<tensor<2xf32>>> {tf_saved_model.bound_input = @a}) attributes {tf_saved_model.exported_names = ["load"], tf_saved_model.initializer_type = "init_op"} {
    %cst = "tf.Const"() <{value = dense<"shared.txt"> : tensor<!tf_type.string>}> : () -> tensor<!tf_type.string>
    "tf.Load"(%arg0, %cst) : (tensor<!tf_type.resource<tensor<2xf32>>>, tensor<!tf_type.string>) -> ()
    return
  }
  func.func @other(%arg0: tensor<!tf_type.string> {tf_saved_model.bound_input = @shared}) attributes {tf_saved_model.exported_names = ["other"]} {
    return
  }
}

module attributes {tf_saved_model.semantics} {
  ml_program.global private mutable @sum(dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>) : tensor<2xf32>
  ml_program.global private @global_ml_b(dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf32>) : tensor<2xf32>
  func.func @add(%arg0: tensor<2xf32> {tf_saved_model.index_path = [0]}) attributes {tf_saved_model.exported_names = ["add"]} {
    %0 = "tf.VarHandleOp"() <{container = "dummy", shared_name = "dummy"}> : () -> tensor<!tf_type.resource<tensor<2xf32>>>
    %1 = "tf.VarHandleOp"() <{container = "dummy", shared_name = "dummy"}> : () -> tensor<!tf_type.resource<tensor<2xf32>>>
    %global_ml_b = ml_program.global_load @global_ml_b : tensor<2xf32>
    %2 = "tf.AddV2"(%global_ml_b, %arg0) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
    ml_program.global_store @sum = %2 : tensor<2xf32>
    return
  }
  func.func @get() -> (tensor<2xf32> {tf_saved_model.index_path = []}) attributes {tf_saved_model.exported_names = ["get"]} {
    %0 = "tf.VarHandleOp"() <{container = "dummy", shared_name = "dummy"}> : () -> tensor<!tf_type.resource<tensor<2xf32>>>
    %sum = ml_program.global_load @sum : tensor<2xf32>
    return %sum : tensor<2xf32>
  }
}

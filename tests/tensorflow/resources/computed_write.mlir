// pipeline: tf-resource-op-lifting-for-main-function
// step: dead-locals
// What was written stays, and so does a variable that is not local.
func.func @main(%x: tensor<4xf32>) {
  %h = "tf.VarHandleOp"() {container = "c", shared_name = "h"} : () -> tensor<!tf_type.resource<tensor<4xf32>>>
  %v = "tf.MlirLocalVarOp"() : () -> tensor<!tf_type.resource<tensor<4xf32>>>
  %idle = "tf.MlirLocalVarOp"() : () -> tensor<!tf_type.resource<tensor<4xf32>>>
  %a = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  "tf.AssignVariableOp"(%v, %a) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  "tf.AssignVariableOp"(%h, %x) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  return
}

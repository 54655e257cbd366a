// pipeline: tf-promote-resources-to-args
// step: promote
// A write that is overwritten, and a read that nothing uses.
func.func @main(%v: tensor<!tf_type.resource<tensor<4xf32>>>, %w: tensor<!tf_type.resource<tensor<4xf32>>>, %x: tensor<4xf32>) {
  %h = "tf.VarHandleOp"() {container = "c", shared_name = "h"} : () -> tensor<!tf_type.resource<tensor<4xf32>>>
  %a = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  "tf.AssignVariableOp"(%v, %a) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  %b = "tf.ReadVariableOp"(%w) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  %c = "tf.ReadVariableOp"(%h) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  return
}

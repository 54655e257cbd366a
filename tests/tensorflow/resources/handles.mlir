// pipeline: tf-promote-resources-to-args
// step: promote
// Variables that are read, written, both or neither, as arguments and as handles.
func.func @main(%out: tensor<!tf_type.resource<tensor<4xf32>>> {tf.note = 1}, %idle: tensor<!tf_type.resource<tensor<4xf32>>>, %x: tensor<4xf32>, %same: tensor<!tf_type.resource<tensor<4xf32>>>) -> (tensor<4xf32>, tensor<4xf32>) {
  %both = "tf.VarHandleOp"() {container = "c", shared_name = "both"} : () -> tensor<!tf_type.resource<tensor<4xf32>>>
  %in = "tf.VarHandleOp"() {container = "c", shared_name = "in"} : () -> tensor<!tf_type.resource<tensor<4xf32>>>
  %unused = "tf.VarHandleOp"() {container = "c", shared_name = "unused"} : () -> tensor<!tf_type.resource<tensor<4xf32>>>
  %new = "tf.VarHandleOp"() {container = "c", shared_name = "new"} : () -> tensor<!tf_type.resource<tensor<4xf32>>>
  "tf.AssignVariableOp"(%new, %x) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  %n = "tf.ReadVariableOp"(%new) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  %a = "tf.ReadVariableOp"(%both) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  %b = "tf.ReadVariableOp"(%in) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  "tf.AssignVariableOp"(%both, %b) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  "tf.AssignVariableOp"(%out, %x) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  "tf.AssignVariableOp"(%out, %a) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  %s = "tf.ReadVariableOp"(%same) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  "tf.AssignVariableOp"(%same, %s) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  return %n, %s : tensor<4xf32>, tensor<4xf32>
}

// expected: model-written
func.func @main(%a: tensor<!tf_type.resource<tensor<4xf32>>> {tf.device = "TPU:0"}, %b: tensor<!tf_type.resource<tensor<4xf32>>> {tf.device = "TPU:1"}, %c: tensor<!tf_type.resource<tensor<4xf32>>> {tf.device = "TPU:0"}, %d: tensor<!tf_type.resource<tensor<4xf32>>> {tf.device = "TPU:0"}, %x: tensor<4xf32>, %key: tensor<3x!tf_type.string>) -> tensor<4xf32> {
  %b0 = "tf.ReadVariableOp"(%b) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  %c0 = "tf.ReadVariableOp"(%c) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  "tf.AssignVariableOp"(%c, %x) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  %l:2 = "tf_device.launch"() ({
    %e:2 = "tf.TPUExecuteAndUpdateVariables"(%b0, %a, %c0, %d, %key) {device_var_reads_indices = [1, 3], device_var_updates_indices = [2, -1]} : (tensor<4xf32>, tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>, tensor<!tf_type.resource<tensor<4xf32>>>, tensor<3x!tf_type.string>) -> (tensor<4xf32>, tensor<4xf32>)
    tf_device.return %e#0, %e#1 : tensor<4xf32>, tensor<4xf32>
  }) {device = "TPU:0"} : () -> (tensor<4xf32>, tensor<4xf32>)
  %old = "tf.ReadVariableOp"(%d) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  "tf.AssignVariableOp"(%b, %l#0) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  "tf.AssignVariableOp"(%d, %l#1) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  return %old : tensor<4xf32>
}

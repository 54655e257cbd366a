// expected: model-written
// step: execute
// Only %a merges whole. %b is on another device, %c is written before the launch, and %d is read before its write.
func.func @main(%a: tensor<!tf_type.resource<tensor<4xf32>>> {tf.device = "TPU:0"}, %b: tensor<!tf_type.resource<tensor<4xf32>>> {tf.device = "TPU:1"}, %c: tensor<!tf_type.resource<tensor<4xf32>>> {tf.device = "TPU:0"}, %d: tensor<!tf_type.resource<tensor<4xf32>>> {tf.device = "TPU:0"}, %x: tensor<4xf32>, %key: tensor<3x!tf_type.string>) -> tensor<4xf32> {
  %b0 = "tf.ReadVariableOp"(%b) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  %a0 = "tf.ReadVariableOp"(%a) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  %c0 = "tf.ReadVariableOp"(%c) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  %d0 = "tf.ReadVariableOp"(%d) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  "tf.AssignVariableOp"(%c, %x) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  %l:3 = "tf_device.launch"() ({
    %e:3 = "tf.TPUExecute"(%b0, %a0, %c0, %d0, %key) : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<3x!tf_type.string>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>)
    tf_device.return %e#0, %e#1, %e#2 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
  }) {device = "TPU:0"} : () -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>)
  %old = "tf.ReadVariableOp"(%d) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  "tf.AssignVariableOp"(%b, %l#0) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  "tf.AssignVariableOp"(%d, %l#1) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  "tf.AssignVariableOp"(%a, %l#2) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  return %old : tensor<4xf32>
}

// expected: model-written
// step: extract
// A write may leave only past ops without effects. What the cluster no longer computes, it no longer returns.
module attributes {tf.devices = {"/job:worker/replica:0/task:0/device:CPU:0", "/job:worker/replica:0/task:0/device:TPU:0"}} {
  func.func @main(%x: tensor<4xf32>, %v: tensor<!tf_type.resource<tensor<4xf32>>>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
    %r:3 = "tf_device.cluster"() ({
      %a = "tf.Sin"(%x) {_xla_outside_compilation = "host"} : (tensor<4xf32>) -> tensor<4xf32>
      "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
      "tf.AssignVariableOp"(%v, %a) {_xla_outside_compilation = "host"} : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
      %b = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
      "tf.AssignVariableOp"(%v, %x) {_xla_outside_compilation = "host"} : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
      tf_device.return %a, %x, %b : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
    }) : () -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>)
    return %r#0, %r#1, %r#2 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
  }
}

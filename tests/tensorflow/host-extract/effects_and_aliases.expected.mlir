// expected: model-written
module attributes {tf.devices = {"/job:worker/replica:0/task:0/device:CPU:0", "/job:worker/replica:0/task:0/device:TPU:0"}} {
  func.func @main(%x: tensor<4xf32>, %v: tensor<!tf_type.resource<tensor<4xf32>>>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
    %head = "tf_device.launch"() ({
      %a = "tf.Sin"(%x) : (tensor<4xf32>) -> tensor<4xf32>
      tf_device.return %a : tensor<4xf32>
    }) {device = "/job:worker/replica:0/task:0/device:CPU:0"} : () -> tensor<4xf32>
    %r = "tf_device.cluster"() ({
      "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
      "tf.AssignVariableOp"(%v, %head) {_xla_outside_compilation = "host"} : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
      %b = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
      tf_device.return %b : tensor<4xf32>
    }) : () -> tensor<4xf32>
    "tf_device.launch"() ({
      "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
      tf_device.return
    }) {device = "/job:worker/replica:0/task:0/device:CPU:0"} : () -> ()
    return %head, %x, %r : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
  }
}

// pipeline: func.func(tf-device-attribute-to-launch)
// step: wrap
// Ops without results, with several, with regions and with vague types.
func.func @main(%v: tensor<!tf_type.resource<tensor<4xf32>>>, %x: tensor<4xf32>, %p: tensor<i1>) -> (tensor<*xf32>, tensor<4xf32>) {
  %c = "tf.Const"() {value = dense<1.0> : tensor<4xf32>, device = "A"} : () -> tensor<4xf32>
  "tf.AssignVariableOp"(%v, %c) {device = "B", validate_shape = false} : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<4xf32>) -> ()
  %u:2 = "tf.Unique"(%x) {device = "A", _note = 1} : (tensor<4xf32>) -> (tensor<?xf32>, tensor<?xi32>)
  %e = "tf.Exp"(%u#0) {device = "A"} : (tensor<?xf32>) -> tensor<*xf32>
  %unused = "tf.Neg"(%x) {device = "A"} : (tensor<4xf32>) -> tensor<4xf32>
  %r = "tf.IfRegion"(%p) ({
    %n = "tf.Neg"(%x) {device = "B"} : (tensor<4xf32>) -> tensor<4xf32>
    "tf.Yield"(%n) : (tensor<4xf32>) -> ()
  }, {
    %n = "tf.Tanh"(%x) {device = ""} : (tensor<4xf32>) -> tensor<4xf32>
    "tf.Yield"(%n) : (tensor<4xf32>) -> ()
  }) {is_stateless = true, device = "A"} : (tensor<i1>) -> tensor<4xf32>
  %l = "tf_device.launch"() ({
    tf_device.return %r : tensor<4xf32>
  }) {device = "B"} : () -> tensor<4xf32>
  return %e, %l : tensor<*xf32>, tensor<4xf32>
}

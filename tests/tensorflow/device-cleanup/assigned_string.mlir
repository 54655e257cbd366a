// pipeline: canonicalize
// step: forward
// Only the string that is not assigned is forwarded.
func.func @main(%x: tensor<4xf32>, %s: tensor<!tf_type.string>, %v: tensor<!tf_type.resource<tensor<!tf_type.string>>>) -> (tensor<!tf_type.string>, tensor<4xf32>) {
  %r:3 = "tf_device.cluster"() ({
    tf_device.return %s, %x, %s : tensor<!tf_type.string>, tensor<4xf32>, tensor<!tf_type.string>
  }) {policy = "fast"} : () -> (tensor<!tf_type.string>, tensor<4xf32>, tensor<!tf_type.string>)
  "tf.AssignVariableOp"(%v, %r#0) : (tensor<!tf_type.resource<tensor<!tf_type.string>>>, tensor<!tf_type.string>) -> ()
  return %r#2, %r#1 : tensor<!tf_type.string>, tensor<4xf32>
}

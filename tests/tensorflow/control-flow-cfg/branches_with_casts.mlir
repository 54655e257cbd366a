// pipeline: func.func(tf-functional-control-flow-to-cfg)
// step: lower
// Two conditionals in a row, one without results. The one in a region stays.
func.func @main(%p: tensor<i32>, %x: tensor<4xf32>) -> tensor<?xf32> {
  %a = "tf.If"(%p, %x) {then_branch = @up, else_branch = @down, is_stateless = true} : (tensor<i32>, tensor<4xf32>) -> tensor<?xf32>
  "tf.If"(%p) {then_branch = @nothing, else_branch = @nothing, is_stateless = false} : (tensor<i32>) -> ()
  %b = "tf_device.cluster"() ({
    %c = "tf.If"(%p, %a) {then_branch = @up, else_branch = @down, is_stateless = true} : (tensor<i32>, tensor<?xf32>) -> tensor<?xf32>
    tf_device.return %c : tensor<?xf32>
  }) : () -> tensor<?xf32>
  return %b : tensor<?xf32>
}
func.func private @nothing() {
  return
}
func.func private @up(%x: tensor<*xf32>) -> tensor<*xf32> {
  %y = "tf.Exp"(%x) : (tensor<*xf32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}
func.func private @down(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf.Neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

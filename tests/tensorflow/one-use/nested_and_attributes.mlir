// pipeline: tf-guarantee-all-funcs-one-use
// step: clone
// Copies add references to their callees, and branches count.
func.func @main(%p: tensor<i1>, %x: tensor<4xf32>) -> tensor<4xf32> {
  %a = "tf.If"(%p, %x) {then_branch = @outer, else_branch = @inner, is_stateless = true} : (tensor<i1>, tensor<4xf32>) -> tensor<4xf32>
  %b = "tf.If"(%p, %a) {then_branch = @outer, else_branch = @outer, is_stateless = true} : (tensor<i1>, tensor<4xf32>) -> tensor<4xf32>
  %c = "tf.PartitionedCall"(%b) <{config = "", config_proto = "", executor_type = "", f = @outer}> : (tensor<4xf32>) -> tensor<4xf32>
  return %c : tensor<4xf32>
}
func.func private @outer(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = func.call @inner(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %b = func.call @inner(%a) : (tensor<4xf32>) -> tensor<4xf32>
  return %b : tensor<4xf32>
}
func.func private @inner(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = "tf.Exp"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

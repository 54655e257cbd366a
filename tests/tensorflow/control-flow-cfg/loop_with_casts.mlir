// pipeline: func.func(tf-functional-control-flow-to-cfg)
// step: lower
// The operand, the condition and the body all differ in type.
func.func @main(%x: tensor<4xf32>) -> tensor<*xf32> {
  %r = "tf.While"(%x) {cond = @test, body = @step, is_stateless = false, device = "", _hint = 1} : (tensor<4xf32>) -> tensor<*xf32>
  return %r : tensor<*xf32>
}
func.func @test(%x: tensor<?xf32>) -> tensor<i32> {
  %n = "tf.Size"(%x) : (tensor<?xf32>) -> tensor<i32>
  return %n : tensor<i32>
}
func.func @step(%x: tensor<*xf32>) -> tensor<*xf32> {
  %y = "tf.Exp"(%x) : (tensor<*xf32>) -> tensor<*xf32>
  return %y : tensor<*xf32>
}

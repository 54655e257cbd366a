// pipeline: tfl-legalize-tf-while
// step: legalize
// The regions take the types of the functions, which were public.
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

// pipeline: canonicalize
// step: forward
// Two positions pass through, and one needs a cast.
func.func @main(%x: tensor<4xf32>, %y: tensor<4xf32>, %z: tensor<4xf32>) -> (tensor<*xf32>, tensor<4xf32>, tensor<4xf32>) {
  %r:3 = "tf.WhileRegion"(%x, %y, %z) ({
  ^bb0(%a: tensor<*xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>):
    %p = "tf.Decide"(%a, %b, %c) : (tensor<*xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<i1>
    "tf.Yield"(%p) : (tensor<i1>) -> ()
  }, {
  ^bb0(%a: tensor<*xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>):
    %n = "tf.Sub"(%c, %b) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    "tf.Yield"(%a, %b, %n) : (tensor<*xf32>, tensor<4xf32>, tensor<4xf32>) -> ()
  }) {is_stateless = false, parallel_iterations = 10, device = ""} : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> (tensor<*xf32>, tensor<4xf32>, tensor<4xf32>)
  return %r#0, %r#1, %r#2 : tensor<*xf32>, tensor<4xf32>, tensor<4xf32>
}

// pipeline: func.func(tf-tensor-device-copy)
// step: copies
// Arguments with and without a device, a loop argument, and an identity that changes the type.
func.func @main(%x: tensor<4xf32> {tf.device = "A"}, %y: tensor<4xf32>, %p: tensor<i1>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<*xf32>) {
  %a = "tf.Identity"(%x) {device = "A"} : (tensor<4xf32>) -> tensor<4xf32>
  %b = "tf.Identity"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %c:2 = "tf.IdentityN"(%x, %y) {device = "A"} : (tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>)
  %d:2 = "tf.IdentityN"(%x, %y) {device = "B"} : (tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>)
  %e = "tf.WhileRegion"(%y) ({
  ^bb0(%i: tensor<4xf32>):
    "tf.Yield"(%p) : (tensor<i1>) -> ()
  }, {
  ^bb0(%i: tensor<4xf32>):
    %j = "tf.Identity"(%i) : (tensor<4xf32>) -> tensor<4xf32>
    "tf.Yield"(%j) : (tensor<4xf32>) -> ()
  }) {is_stateless = true} : (tensor<4xf32>) -> tensor<4xf32>
  %n = "tf.Neg"(%y) : (tensor<4xf32>) -> tensor<4xf32>
  %unused = "tf.Identity"(%n) : (tensor<4xf32>) -> tensor<4xf32>
  %f = "tf.Identity"(%y) : (tensor<4xf32>) -> tensor<*xf32>
  %g = "tf.Exp"(%f) : (tensor<*xf32>) -> tensor<*xf32>
  return %a, %b, %c#1, %d#1, %e, %g : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<*xf32>
}

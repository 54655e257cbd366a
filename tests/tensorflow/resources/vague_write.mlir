// pipeline: tf-promote-resources-to-args
// step: promote
// A read of a write of another type gets a cast.
func.func @main(%v: tensor<!tf_type.resource<tensor<4xf32>>>, %x: tensor<?xf32>) -> tensor<4xf32> {
  "tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource<tensor<4xf32>>>, tensor<?xf32>) -> ()
  %a = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4xf32>>>) -> tensor<4xf32>
  return %a : tensor<4xf32>
}

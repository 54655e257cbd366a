// step: resize
// refused: cannot take a tensor instead
func.func @main(%list: tensor<!tf_type.variant<tensor<2xf32>>>) {
  "tf.Inspect"(%list) : (tensor<!tf_type.variant<tensor<2xf32>>>) -> ()
  return
}

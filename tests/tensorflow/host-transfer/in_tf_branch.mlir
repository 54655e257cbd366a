// step: tokens
// refused: `tf.IfRegion`, which cannot carry a token
func.func @main(%c: tensor<i1>) {
  "tf.IfRegion"(%c) ({
    "tf.XlaSendToHost"(%c) {key = "out"} : (tensor<i1>) -> ()
    "tf.Yield"() : () -> ()
  }, {
    "tf.Yield"() : () -> ()
  }) {is_stateless = false} : (tensor<i1>) -> ()
  return
}

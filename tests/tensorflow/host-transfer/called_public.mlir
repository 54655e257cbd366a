// pipeline: xla-legalize-tf-communication,hlo-legalize-to-stablehlo
// step: tokens
// A public function keeps its signature, so its callers get a private copy.
func.func @main(%x: tensor<4xf32>) {
  func.call @report(%x) : (tensor<4xf32>) -> ()
  return
}
func.func @report(%x: tensor<4xf32>) {
  "tf.XlaSendToHost"(%x) {key = "out"} : (tensor<4xf32>) -> ()
  return
}

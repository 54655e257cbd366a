// pipeline: xla-legalize-tf-communication,hlo-legalize-to-stablehlo
// step: tokens
// A private function takes and gives the token, also when it only transfers through a call.
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %r = func.call @outer(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
func.func private @outer(%x: tensor<4xf32>) -> tensor<4xf32> {
  func.call @inner(%x) : (tensor<4xf32>) -> ()
  return %x : tensor<4xf32>
}
func.func private @inner(%x: tensor<4xf32>) {
  "tf.XlaSendToHost"(%x) {key = "first"} : (tensor<4xf32>) -> ()
  return
}

// pipeline: xla-legalize-tf-communication,hlo-legalize-to-stablehlo
// step: tokens
// A host computation sends each operand, and then receives each result.
func.func @main(%x: tensor<4xf32>, %y: tensor<i32>) -> (tensor<2xf32>, tensor<i64>, tensor<f32>) {
  %r:2 = "tf._XlaHostComputeMlir"(%x, %y) {send_key = "out", recv_key = "in", host_mlir_module = ""} : (tensor<4xf32>, tensor<i32>) -> (tensor<2xf32>, tensor<i64>)
  %s = "tf._XlaHostComputeMlir"() {send_key = "a", recv_key = "b", host_mlir_module = ""} : () -> tensor<f32>
  "tf._XlaHostComputeMlir"(%x) {send_key = "c", recv_key = "d", host_mlir_module = "", manual_sharding = true} : (tensor<4xf32>) -> ()
  "tf._XlaHostComputeMlir"() {send_key = "e", recv_key = "f", host_mlir_module = ""} : () -> ()
  return %r#0, %r#1, %s : tensor<2xf32>, tensor<i64>, tensor<f32>
}

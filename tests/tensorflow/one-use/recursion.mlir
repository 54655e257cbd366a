// refused: cycle of calls
// step: clone
// Each copy would need another.
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = func.call @again(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %a : tensor<4xf32>
}
func.func private @again(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = func.call @again(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %a : tensor<4xf32>
}

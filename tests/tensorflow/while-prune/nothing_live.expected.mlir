// expected: model-written
func.func @main(%p: tensor<i1>, %x: tensor<4xf32>, %y: tensor<4xf32>, %z: tensor<4xf32>) -> tensor<4xf32> {
  return %x : tensor<4xf32>
}

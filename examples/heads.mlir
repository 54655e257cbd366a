// Splits activations into heads, and then moves the heads to the front for a batched product.
module {
  func.func public @main(%x: tensor<2x16x32xf32>) -> tensor<4x2x8x16xf32> {
    %0 = stablehlo.reshape %x : (tensor<2x16x32xf32>) -> tensor<2x16x4x8xf32>
    %1 = stablehlo.transpose %0, dims = [0, 2, 1, 3] : (tensor<2x16x4x8xf32>) -> tensor<2x4x16x8xf32>
    %2 = stablehlo.transpose %1, dims = [1, 0, 3, 2] : (tensor<2x4x16x8xf32>) -> tensor<4x2x8x16xf32>
    %3 = stablehlo.tanh %2 : tensor<4x2x8x16xf32>
    return %3 : tensor<4x2x8x16xf32>
  }
}

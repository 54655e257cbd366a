// A dense layer with a ReLU, as a layout converter might leave it.
module {
  func.func public @main(%x: tensor<8x16xf32>, %w: tensor<32x16xf32>) -> tensor<8x32xf32> {
    %0 = stablehlo.transpose %w, dims = [1, 0] : (tensor<32x16xf32>) -> tensor<16x32xf32>
    %1 = stablehlo.dot_general %x, %0, contracting_dims = [1] x [0] : (tensor<8x16xf32>, tensor<16x32xf32>) -> tensor<8x32xf32>
    %2 = stablehlo.transpose %1, dims = [1, 0] : (tensor<8x32xf32>) -> tensor<32x8xf32>
    %3 = call @relu(%2) : (tensor<32x8xf32>) -> tensor<32x8xf32>
    %4 = stablehlo.transpose %3, dims = [1, 0] : (tensor<32x8xf32>) -> tensor<8x32xf32>
    return %4 : tensor<8x32xf32>
  }
  func.func private @relu(%x: tensor<32x8xf32>) -> tensor<32x8xf32> {
    %zero = stablehlo.constant dense<0.0> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %zero, dims = [] : (tensor<f32>) -> tensor<32x8xf32>
    %1 = stablehlo.maximum %x, %0 : tensor<32x8xf32>
    return %1 : tensor<32x8xf32>
  }
}

func.func @main(%x: tensor<8x4xf32>) -> tensor<8x4xf32> {
  %0 = acme.shift %x by 1 : tensor<8x4xf32>
  %1 = acme.shift %0 by 2 : tensor<8x4xf32>
  return %1 : tensor<8x4xf32>
}

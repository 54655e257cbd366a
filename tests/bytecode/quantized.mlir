func.func @main(%arg0: tensor<2x!quant.uniform<u8:f32, 0.5:3>>, %arg1: tensor<2x!quant.uniform<i8<-127:127>:f32:0, {0.5:3, 2.0}>>) {
  return
}

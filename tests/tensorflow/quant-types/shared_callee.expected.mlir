// expected: model-written
func.func @main(%x: tensor<2x!quant.uniform<i32:f32, 5.0e-01>>) -> (tensor<2xf32>, tensor<2x!quant.uniform<i8:f32, 1.0e-01>>) {
  %f = func.call @float(%x) : (tensor<2x!quant.uniform<i32:f32, 5.0e-01>>) -> tensor<2xf32>
  %b = func.call @quantized_relu6_fn(%x) : (tensor<2x!quant.uniform<i32:f32, 5.0e-01>>) -> tensor<2x!quant.uniform<i8:f32, 1.0e-01>>
  return %f, %b : tensor<2xf32>, tensor<2x!quant.uniform<i8:f32, 1.0e-01>>
}
func.func private @quantized_relu6_fn(%x: tensor<2x!quant.uniform<i32:f32, 5.0e-01>>) -> tensor<2x!quant.uniform<i8:f32, 1.0e-01>> {
  %q = "stablehlo.uniform_quantize"(%x) : (tensor<2x!quant.uniform<i32:f32, 5.0e-01>>) -> tensor<2x!quant.uniform<i8:f32, 1.0e-01>>
  return %q : tensor<2x!quant.uniform<i8:f32, 1.0e-01>>
}
func.func private @float(%x: tensor<2x!quant.uniform<i32:f32, 5.0e-01>>) -> tensor<2xf32> {
  %f = "stablehlo.uniform_dequantize"(%x) : (tensor<2x!quant.uniform<i32:f32, 5.0e-01>>) -> tensor<2xf32>
  %low = stablehlo.constant dense<0.0> : tensor<f32>
  %high = stablehlo.constant dense<6.0> : tensor<f32>
  %r = stablehlo.clamp %low, %f, %high : (tensor<f32>, tensor<2xf32>, tensor<f32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

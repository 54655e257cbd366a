// expected: model-written
// step: dequantize
// One caller keeps the quantized result, so the other gets a copy.
func.func @main(%x: tensor<2x!quant.uniform<i32:f32, 5.0e-01>>) -> (tensor<2xf32>, tensor<2x!quant.uniform<i8:f32, 1.0e-01>>) {
  %a = func.call @quantized_relu6_fn(%x) : (tensor<2x!quant.uniform<i32:f32, 5.0e-01>>) -> tensor<2x!quant.uniform<i8:f32, 1.0e-01>>
  %f = "stablehlo.uniform_dequantize"(%a) : (tensor<2x!quant.uniform<i8:f32, 1.0e-01>>) -> tensor<2xf32>
  %b = func.call @quantized_relu6_fn(%x) : (tensor<2x!quant.uniform<i32:f32, 5.0e-01>>) -> tensor<2x!quant.uniform<i8:f32, 1.0e-01>>
  return %f, %b : tensor<2xf32>, tensor<2x!quant.uniform<i8:f32, 1.0e-01>>
}
func.func private @quantized_relu6_fn(%x: tensor<2x!quant.uniform<i32:f32, 5.0e-01>>) -> tensor<2x!quant.uniform<i8:f32, 1.0e-01>> {
  %q = "stablehlo.uniform_quantize"(%x) : (tensor<2x!quant.uniform<i32:f32, 5.0e-01>>) -> tensor<2x!quant.uniform<i8:f32, 1.0e-01>>
  return %q : tensor<2x!quant.uniform<i8:f32, 1.0e-01>>
}

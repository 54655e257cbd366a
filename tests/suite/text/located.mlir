#loc1 = loc("model.py":3:4 to :9)
#loc3 = loc("x"(#loc1))
module {
  func.func @main(%arg0: tensor<2xf32> loc("x"(#loc1))) -> tensor<f32> {
    %cst = stablehlo.constant dense_resource<zero> : tensor<f32> loc(#loc2)
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.add across dimensions = [0] : (tensor<2xf32>, tensor<f32>) -> tensor<f32> loc(#loc4)
    return %0 : tensor<f32> loc(#loc5)
  } loc(#loc)
} loc(#loc)
#loc = loc(unknown)
#loc2 = loc("model.py":5:1 to 6:2)
#loc4 = loc(callsite(#loc2 at #loc1))
#loc5 = loc(fused<"why">[#loc4, #loc2])

{-#
  dialect_resources: {
    builtin: {
      zero: "0x0400000000000000"
    }
  }
#-}

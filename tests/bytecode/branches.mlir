module attributes {test.lists = [array<i32: -1>, array<f32: 1.500000e+00>, @a::@b, -3 : i16, unit], test.type = memref<2x?xf32>} {
  func.func @main(%arg0: i1, %arg1: i32) -> i32 {
    cf.cond_br %arg0, ^bb2, ^bb3(%arg1 : i32)
  ^bb1:
    cf.br ^bb3(%0 : i32)
  ^bb2:
    %0 = "test.op"(%arg1) <{inherent = 1 : i64}> {test.discardable = #test.opaque<1>} : (i32) -> i32
    cf.switch %arg1 : i32, [default: ^bb1, 4: ^bb3(%0 : i32), -1: ^bb1]
  ^bb3(%1: i32):
    return %1 : i32
  }
}

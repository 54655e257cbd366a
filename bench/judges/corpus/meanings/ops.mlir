// Programs for the ops that the fuzzer draws seldom, or in no form that MLIR can run. Each is under its op's name.

// arith.index_cast
func.func @main(%x: i8, %y: index) -> (index, i8) {
  %0 = arith.index_cast %x : i8 to index
  %1 = arith.index_cast %y : index to i8
  return %0, %1 : index, i8
}

// -----
// arith.index_castui
func.func @main(%x: tensor<4xi8>) -> tensor<4xindex> {
  %0 = arith.index_castui %x : tensor<4xi8> to tensor<4xindex>
  return %0 : tensor<4xindex>
}

// -----
// linalg.index
func.func @main(%x: tensor<2x3xi32>) -> tensor<3x2xi32> {
  %empty = tensor.empty() : tensor<3x2xi32>
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<2x3xi32>) outs(%empty : tensor<3x2xi32>) {
  ^bb0(%a: i32, %out: i32):
    %j = linalg.index 1 : index
    %n = arith.index_cast %j : index to i32
    %product = arith.muli %a, %n : i32
    linalg.yield %product : i32
  } -> tensor<3x2xi32>
  return %0 : tensor<3x2xi32>
}

// -----
// math.isinf
func.func @main(%x: f32) -> (i1, i1) {
  %zero = arith.constant 0.0 : f32
  %quotient = arith.divf %x, %zero : f32
  %0 = math.isinf %x : f32
  %1 = math.isinf %quotient : f32
  return %0, %1 : i1, i1
}

// -----
// math.isnormal
func.func @main(%x: f32) -> (i1, i1) {
  %least = arith.constant 1.2e-38 : f32
  %product = arith.mulf %x, %least : f32
  %0 = math.isnormal %x : f32
  %1 = math.isnormal %product : f32
  return %0, %1 : i1, i1
}

// -----
// tensor.dim
func.func @main(%x: tensor<2x5x3xf32>, %axis: i1) -> index {
  %at = arith.index_castui %axis : i1 to index
  %0 = tensor.dim %x, %at : tensor<2x5x3xf32>
  return %0 : index
}

// -----
// tensor.reshape
func.func @main(%x: tensor<2x3xf32>) -> tensor<3x1x2xf32> {
  %shape = arith.constant dense<[3, 1, 2]> : tensor<3xi32>
  %0 = tensor.reshape %x(%shape) : (tensor<2x3xf32>, tensor<3xi32>) -> tensor<3x1x2xf32>
  return %0 : tensor<3x1x2xf32>
}

// -----
// tosa.apply_scale
func.func @main(%x: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi32>) {
  %multiplier = arith.constant dense<[1073741824, 1518500250, 2147483647, 1300000000]> : tensor<4xi32>
  %shift = arith.constant dense<[28, 31, 33, 35]> : tensor<4xi8>
  %0 = tosa.apply_scale %x, %multiplier, %shift {rounding_mode = "SINGLE_ROUND"} : (tensor<4xi32>, tensor<4xi32>, tensor<4xi8>) -> tensor<4xi32>
  %1 = tosa.apply_scale %x, %multiplier, %shift {rounding_mode = "DOUBLE_ROUND"} : (tensor<4xi32>, tensor<4xi32>, tensor<4xi8>) -> tensor<4xi32>
  return %0, %1 : tensor<4xi32>, tensor<4xi32>
}

// -----
// tosa.cond_if
func.func @main(%which: tensor<i1>, %x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = "tosa.cond_if"(%which, %x) ({
  ^bb0(%a: tensor<3xf32>):
    %1 = tosa.abs %a : (tensor<3xf32>) -> tensor<3xf32>
    tosa.yield %1 : tensor<3xf32>
  }, {
  ^bb0(%a: tensor<3xf32>):
    %1 = tosa.exp %a : (tensor<3xf32>) -> tensor<3xf32>
    tosa.yield %1 : tensor<3xf32>
  }) : (tensor<i1>, tensor<3xf32>) -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----
// tosa.while_loop
func.func @main(%start: tensor<i32>, %x: tensor<i32>) -> (tensor<i32>, tensor<i32>) {
  %0:2 = tosa.while_loop (%i = %start, %sum = %x) : (tensor<i32>, tensor<i32>) -> (tensor<i32>, tensor<i32>) {
    %end = "tosa.const"() <{values = dense<6> : tensor<i32>}> : () -> tensor<i32>
    %go = tosa.greater %end, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %go : tensor<i1>
  } do {
  ^bb0(%i: tensor<i32>, %sum: tensor<i32>):
    %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
    %next = tosa.add %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %total = tosa.add %sum, %i : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.yield %next, %total : tensor<i32>, tensor<i32>
  }
  return %0#0, %0#1 : tensor<i32>, tensor<i32>
}

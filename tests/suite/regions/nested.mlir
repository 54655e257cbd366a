// A loop around an `if` around a loop around a `case`, and then control flow in a reducer and in a
// decomposition. The third carry of both loops ends up nowhere.
func.func @main(%x: tensor<f32>, %xs: tensor<3xf32>) -> (tensor<f32>, tensor<f32>) {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %five = stablehlo.constant dense<5> : tensor<i32>
  %outer:3 = stablehlo.while(%i = %zero, %a = %x, %lost = %x) : tensor<i32>, tensor<f32>, tensor<f32>
  cond {
    %go = stablehlo.compare LT, %i, %five : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %go : tensor<i1>
  } do {
    %late = stablehlo.compare GT, %i, %one : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %chosen:2 = "stablehlo.if"(%late) ({
      %start = stablehlo.negate %one : tensor<i32>
      %inner:3 = stablehlo.while(%j = %start, %b = %a, %gone = %lost) : tensor<i32>, tensor<f32>, tensor<f32>
      cond {
        %go = stablehlo.compare LT, %j, %i : (tensor<i32>, tensor<i32>) -> tensor<i1>
        stablehlo.return %go : tensor<i1>
      } do {
        %c = "stablehlo.case"(%j) ({
          %d = stablehlo.sine %b : tensor<f32>
          stablehlo.return %d : tensor<f32>
        }, {
          %d = stablehlo.negate %b : tensor<f32>
          stablehlo.return %d : tensor<f32>
        }, {
          %d = stablehlo.add %b, %x : tensor<f32>
          stablehlo.return %d : tensor<f32>
        }) : (tensor<i32>) -> tensor<f32>
        %next = stablehlo.add %j, %one : tensor<i32>
        %waste = stablehlo.cosine %gone : tensor<f32>
        stablehlo.return %next, %c, %waste : tensor<i32>, tensor<f32>, tensor<f32>
      }
      stablehlo.return %inner#1, %inner#2 : tensor<f32>, tensor<f32>
    }, {
      stablehlo.return %a, %lost : tensor<f32>, tensor<f32>
    }) : (tensor<i1>) -> (tensor<f32>, tensor<f32>)
    %next = stablehlo.add %i, %one : tensor<i32>
    stablehlo.return %next, %chosen#0, %chosen#1 : tensor<i32>, tensor<f32>, tensor<f32>
  }
  %reduced = "stablehlo.reduce"(%xs, %x) ({
  ^bb0(%u: tensor<f32>, %v: tensor<f32>):
    %less = stablehlo.compare LT, %u, %v : (tensor<f32>, tensor<f32>) -> tensor<i1>
    %w = "stablehlo.if"(%less) ({
      %d = stablehlo.subtract %u, %v : tensor<f32>
      stablehlo.return %d : tensor<f32>
    }, {
      stablehlo.return %v : tensor<f32>
    }) : (tensor<i1>) -> tensor<f32>
    stablehlo.return %w : tensor<f32>
  }) {dimensions = array<i64: 0>} : (tensor<3xf32>, tensor<f32>) -> tensor<f32>
  %flipped = stablehlo.composite "acme.flip" %reduced {decomposition = @flip} : (tensor<f32>) -> tensor<f32>
  return %outer#1, %flipped : tensor<f32>, tensor<f32>
}

func.func private @flip(%x: tensor<f32>) -> tensor<f32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %r = stablehlo.while(%y = %x) : tensor<f32>
  cond {
    %go = stablehlo.compare LT, %y, %zero : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %go : tensor<i1>
  } do {
    %z = stablehlo.negate %y : tensor<f32>
    stablehlo.return %z : tensor<f32>
  }
  return %r : tensor<f32>
}

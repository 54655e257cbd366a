// expected: model-written
func.func @main(%p: tensor<i1>, %x: tensor<4xf32>, %y: tensor<4xf32>, %z: tensor<4xf32>) -> tensor<4xf32> {
  %w = "tfl.neg"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %r:3 = "tfl.while"(%x, %y, %z) ({
  ^bb0(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>):
    "tfl.yield"(%p) : (tensor<i1>) -> ()
  }, {
  ^bb0(%a: tensor<4xf32>, %b: tensor<4xf32>, %c: tensor<4xf32>):
    %e = "tfl.exp"(%c) : (tensor<4xf32>) -> tensor<4xf32>
    %t = "tfl.tanh"(%w) : (tensor<4xf32>) -> tensor<4xf32>
    "tfl.yield"(%t, %e, %b) : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> ()
  }) : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>)
  return %r#0 : tensor<4xf32>
}

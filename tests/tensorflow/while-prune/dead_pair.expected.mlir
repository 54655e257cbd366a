// expected: model-written
func.func @main(%p: tensor<i1>, %x: tensor<4xf32>, %y: tensor<4xf32>, %z: tensor<4xf32>) -> tensor<4xf32> {
  %r = "tfl.while"(%x) ({
  ^bb0(%a: tensor<4xf32>):
    "tfl.yield"(%p) : (tensor<i1>) -> ()
  }, {
  ^bb0(%a: tensor<4xf32>):
    %t = "tfl.tanh"(%a) : (tensor<4xf32>) -> tensor<4xf32>
    "tfl.yield"(%t) : (tensor<4xf32>) -> ()
  }) : (tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

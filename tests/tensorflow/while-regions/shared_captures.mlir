// expected: model-written
// step: outline
// Both functions take all captures, those of the condition first.
func.func @main(%i0: tensor<i32>, %n: tensor<i32>, %k: tensor<i32>) -> tensor<i32> {
  %d = "tfl.neg"(%k) : (tensor<i32>) -> tensor<i32>
  %r = "tfl.while"(%i0) ({
  ^bb0(%i: tensor<i32>):
    %c = "tfl.less"(%i, %n) : (tensor<i32>, tensor<i32>) -> tensor<i1>
    "tfl.yield"(%c) : (tensor<i1>) -> ()
  }, {
  ^bb0(%i: tensor<i32>):
    %j = "tfl.maximum"(%d, %n) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    "tfl.yield"(%j) : (tensor<i32>) -> ()
  }) : (tensor<i32>) -> tensor<i32>
  return %r : tensor<i32>
}

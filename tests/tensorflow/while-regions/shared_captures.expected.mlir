// expected: model-written
func.func @main(%i0: tensor<i32>, %n: tensor<i32>, %k: tensor<i32>) -> tensor<i32> {
  %d = "tfl.neg"(%k) : (tensor<i32>) -> tensor<i32>
  %r:3 = "tfl.while"(%i0, %n, %d) ({
  ^bb0(%i: tensor<i32>):
    %c = func.call @cond(%i, %n, %d) : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<i1>
    "tfl.yield"(%c) : (tensor<i1>) -> ()
  }, {
  ^bb0(%i: tensor<i32>):
    %s:3 = func.call @body(%i, %n, %d) : (tensor<i32>, tensor<i32>, tensor<i32>) -> (tensor<i32>, tensor<i32>, tensor<i32>)
    "tfl.yield"(%s#0, %s#1, %s#2) : (tensor<i32>, tensor<i32>, tensor<i32>) -> ()
  }) : (tensor<i32>, tensor<i32>, tensor<i32>) -> (tensor<i32>, tensor<i32>, tensor<i32>)
  return %r#0 : tensor<i32>
}
func.func private @cond(%i: tensor<i32>, %n: tensor<i32>, %d: tensor<i32>) -> tensor<i1> {
  %c = "tfl.less"(%i, %n) : (tensor<i32>, tensor<i32>) -> tensor<i1>
  return %c : tensor<i1>
}
func.func private @body(%i: tensor<i32>, %n: tensor<i32>, %d: tensor<i32>) -> (tensor<i32>, tensor<i32>, tensor<i32>) {
  %j = "tfl.maximum"(%d, %n) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  return %j, %n, %d : tensor<i32>, tensor<i32>, tensor<i32>
}

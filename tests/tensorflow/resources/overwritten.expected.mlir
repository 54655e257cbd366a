module {
  func.func @main(%arg0: tensor<4xf32> {tf.aliasing_output = 0 : i64}, %arg1: tensor<4xf32>, %arg2: tensor<4xf32>, %arg3: tensor<4xf32> {tf.resource_name = "h"}) -> tensor<4xf32> {
    %0 = "tf.Neg"(%arg2) : (tensor<4xf32>) -> tensor<4xf32>
    return %arg2 : tensor<4xf32>
  }
}

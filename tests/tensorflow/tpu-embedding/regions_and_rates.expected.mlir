module {
  func.func @main(%arg0: tensor<i1>, %arg1: tensor<8x4xf32>, %arg2: tensor<f32>) -> tensor<8x4xf32> {
    %0 = "tf.XlaRecvTPUEmbeddingDeduplicationData"() <{config = "outer"}> : () -> tensor<!tf_type.variant>
    "tf.XlaSendTPUEmbeddingGradients"(%arg1, %arg1, %arg2, %0) <{config = "outer", operandSegmentSizes = array<i32: 2, 1, 1>}> {device = "TPU:0"} : (tensor<8x4xf32>, tensor<8x4xf32>, tensor<f32>, tensor<!tf_type.variant>) -> ()
    %1 = "tf.IfRegion"(%arg0) <{is_stateless = false}> ({
      %2 = "tf.XlaRecvTPUEmbeddingDeduplicationData"() <{config = "inner"}> : () -> tensor<!tf_type.variant>
      %3:2 = "tf.XlaRecvTPUEmbeddingActivations"(%2) <{config = "inner"}> {_note = 1 : i64} : (tensor<!tf_type.variant>) -> (tensor<8x4xf32>, tensor<2xf32>)
      "tf.Yield"(%3#0) : (tensor<8x4xf32>) -> ()
    }, {
      "tf.Yield"(%arg1) : (tensor<8x4xf32>) -> ()
    }) : (tensor<i1>) -> tensor<8x4xf32>
    return %1 : tensor<8x4xf32>
  }
}

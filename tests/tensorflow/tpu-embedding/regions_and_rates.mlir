// pipeline: func.func(tf-rewrite-tpu-embedding-ops)
// step: deduplicate
// Each region has deduplication data of its own, and learning rates stay apart from gradients.
func.func @main(%c: tensor<i1>, %g: tensor<8x4xf32>, %rate: tensor<f32>) -> tensor<8x4xf32> {
  "tf.SendTPUEmbeddingGradients"(%g, %g, %rate) {config = "outer", operandSegmentSizes = array<i32: 2, 1>, device = "TPU:0"} : (tensor<8x4xf32>, tensor<8x4xf32>, tensor<f32>) -> ()
  %r = "tf.IfRegion"(%c) ({
    %a:2 = "tf.RecvTPUEmbeddingActivations"() {config = "inner", _note = 1} : () -> (tensor<8x4xf32>, tensor<2xf32>)
    "tf.Yield"(%a#0) : (tensor<8x4xf32>) -> ()
  }, {
    "tf.Yield"(%g) : (tensor<8x4xf32>) -> ()
  }) {is_stateless = false} : (tensor<i1>) -> tensor<8x4xf32>
  return %r : tensor<8x4xf32>
}

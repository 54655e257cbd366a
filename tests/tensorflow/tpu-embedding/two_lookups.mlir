// step: deduplicate
// refused: a region has more than one `tf.RecvTPUEmbeddingActivations`
func.func @main() -> (tensor<4xf32>, tensor<4xf32>) {
  %a = "tf.RecvTPUEmbeddingActivations"() {config = "tables"} : () -> tensor<4xf32>
  %b = "tf.RecvTPUEmbeddingActivations"() {config = "tables"} : () -> tensor<4xf32>
  return %a, %b : tensor<4xf32>, tensor<4xf32>
}

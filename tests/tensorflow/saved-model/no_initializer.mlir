// pipeline: tf-saved-model-asset-sinking
// step: assets
// An unused asset, in a model with no initializer.
module attributes {tf_saved_model.semantics} {
  "tf_saved_model.asset"() {filename = "unused.txt", sym_name = "unused"} : () -> ()
  func.func @f() attributes {tf_saved_model.exported_names = ["f"]} {
    return
  }
}

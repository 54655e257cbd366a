// pipeline: tf-saved-model-asset-sinking
// step: assets
// The asset argument becomes a file name constant, and the asset goes.
module attributes {tf_saved_model.semantics} {
  "tf_saved_model.asset"() <{filename = "assets/words.txt", sym_name = "words"}> : () -> ()
  "tf_saved_model.session_initializer"() <{initializers = [@load]}> : () -> ()
  func.func @load(%arg0: tensor<!tf_type.string> {tf_saved_model.bound_input = @words}) attributes {tf_saved_model.exported_names = ["load"], tf_saved_model.initializer_type = "init_op"} {
    %0 = "tf.HashTableV2"() <{container = "", key_dtype = !tf_type.string, shared_name = "words", use_node_name_sharing = false, value_dtype = i64}> : () -> tensor<!tf_type.resource>
    "tf.InitializeTableFromTextFileV2"(%0, %arg0) <{delimiter = " ", key_index = -2 : i64, offset = 0 : i64, value_index = -1 : i64, vocab_size = 5 : i64}> : (tensor<!tf_type.resource>, tensor<!tf_type.string>) -> ()
    return
  }
}

module {
  ml_program.global private mutable @sum(dense<0.000000e+00> : tensor<2xf32>) : tensor<2xf32>
  func.func @main(%arg0: tensor<2xf32>) -> tensor<2xf32> {
    %0 = tf_executor.graph {
      %outputs, %control = tf_executor.island wraps "tf.Const"() <{value = dense<["a", "b"]> : tensor<2x!tf_type.string>}> : () -> tensor<2x!tf_type.string>
      %control_0 = tf_executor.island(%control) wraps "tf.NoOp"() {shape = #tf_type.shape<?x2>} : () -> ()
      %outputs_1:2, %control_2 = tf_executor.island(%control_0) {
        %1 = "tf.Neg"(%arg0) : (tensor<2xf32>) -> tensor<2xf32>
        tf_executor.yield %1, %arg0 : tensor<2xf32>, tensor<2xf32>
      }
      tf_executor.fetch %outputs_1#1, %control_2 : tensor<2xf32>, !tf_executor.control
    }
    return %0 : tensor<2xf32>
  }
}

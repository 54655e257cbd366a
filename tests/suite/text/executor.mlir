module {
  ml_program.global private mutable @sum(dense<0.000000e+00> : tensor<2xf32>) : tensor<2xf32>
  func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<i1>) -> tensor<2xf32> {
    %0 = tf_executor.graph {
      %outputs, %control = tf_executor.island wraps "tf.Const"() <{value = dense<["a", "b"]> : tensor<2x!tf_type.string>}> : () -> tensor<2x!tf_type.string>
      %control_0 = tf_executor.island(%control) wraps "tf.NoOp"() {shape = #tf_type.shape<?x2>} : () -> ()
      %outputs_1:2, %control_2 = tf_executor.island(%control_0) {
        %2 = "tf.Neg"(%arg0) : (tensor<2xf32>) -> tensor<2xf32>
        tf_executor.yield %2, %arg0 : tensor<2xf32>, tensor<2xf32>
      }
      %output, %token, %control_3 = tf_executor.NextIteration.Source : tensor<2xf32>
      %output_4, %control_5 = tf_executor.Enter %arg0, %control frame "loop" parallel_iterations 4 : tensor<2xf32>
      %output_6, %value_index, %control_7 = tf_executor.Merge %output_4, %output : tensor<2xf32> {N = 2 : i64}
      %output_8, %control_9 = tf_executor.LoopCond %arg1 : tensor<i1>
      %falseOutput, %trueOutput, %control_10 = tf_executor.Switch %output_6, %output_8 : tensor<2xf32>
      %output_11, %control_12 = tf_executor.Exit %falseOutput : tensor<2xf32>
      %1 = tf_executor.ControlTrigger %control_12, %control
      tf_executor.NextIteration.Sink[%token] %trueOutput, %1 : tensor<2xf32>
      tf_executor.fetch %outputs_1#1, %control_2 : tensor<2xf32>, !tf_executor.control
    }
    return %0 : tensor<2xf32>
  }
}

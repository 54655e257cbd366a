module {
  ml_program.global private mutable @sum(dense<0.000000e+00> : tensor<2xf32>) : tensor<2xf32>
  func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<i1>) -> tensor<2xf32> {
    %0 = tf_executor.graph {
      %outputs, %control = tf_executor.island wraps "tf.Const"() <{value = dense<["a", "b"]> : tensor<2x!tf_type.string>}> : () -> tensor<2x!tf_type.string>
      %control_0 = tf_executor.island(%control) wraps "tf.NoOp"() {shape = #tf_type.shape<?x2>} : () -> ()
      %outputs_1:2, %control_2 = tf_executor.island(%control_0) {
        %8 = "tf.Neg"(%arg0) : (tensor<2xf32>) -> tensor<2xf32>
        tf_executor.yield %8, %arg0 : tensor<2xf32>, tensor<2xf32>
      }
      %1:3 = tf_executor.NextIteration.Source : tensor<2xf32>
      %2:2 = tf_executor.Enter %arg0, %control frame "loop" parallel_iterations 4 : tensor<2xf32>
      %3:3 = tf_executor.Merge %2#0, %1#0 : tensor<2xf32> {N = 2 : i64}
      %4:2 = tf_executor.LoopCond %arg1 : tensor<i1>
      %5:3 = tf_executor.Switch %3#0, %4#0 : tensor<2xf32>
      %6:2 = tf_executor.Exit %5#0 : tensor<2xf32>
      %7 = tf_executor.ControlTrigger %6#1, %control
      tf_executor.NextIteration.Sink[%1#1] %5#1, %7 : tensor<2xf32>
      tf_executor.fetch %outputs_1#1, %control_2 : tensor<2xf32>, !tf_executor.control
    }
    return %0 : tensor<2xf32>
  }
}

// pipeline: tf-device-cluster-outlining
// step: outline
// Constants are passed too, and regions count before operands.
func.func @main(%p: tensor<i1>, %x: tensor<4xf32>) -> tensor<4xf32> {
  %c = "tf.Const"() {value = dense<1.0> : tensor<4xf32>} : () -> tensor<4xf32>
  %r = "tf_device.cluster"() ({
    %a = "tf.Sub"(%c, %x) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    tf_device.return %a : tensor<4xf32>
  }) {_cluster_outlined_function_name = "first", device = "A"} : () -> tensor<4xf32>
  %s = "tf_device.cluster"() ({
    %a = "tf.IfRegion"(%p) ({
      "tf.Yield"(%r) : (tensor<4xf32>) -> ()
    }, {
      "tf.Yield"(%x) : (tensor<4xf32>) -> ()
    }) {is_stateless = true} : (tensor<i1>) -> tensor<4xf32>
    tf_device.return %a : tensor<4xf32>
  }) : () -> tensor<4xf32>
  "tf_device.cluster"() ({
    tf_device.return
  }) : () -> ()
  return %s : tensor<4xf32>
}

// pipeline: func.func(convert-tf-quant-types)
// step: storage
// Constants are protos, with escaped bytes or with a list.
func.func @main() -> (tensor<8x!tf_type.qint8>, tensor<3x!tf_type.qint32>, tensor<2x!tf_type.qint32>) {
  %a = "tf.Const"() {value = #tf_type<tensor_proto : "0x746674656E736F722464747970653A2044545F51494E54382074656E736F725F7368617065207B2064696D207B2073697A653A2038207D207D2074656E736F725F636F6E74656E743A20225C3030315C3337365C5C5C5C6E5C225C6E3722"> : tensor<8x!tf_type.qint8>} : () -> tensor<8x!tf_type.qint8>
  %b = "tf.Const"() {value = #tf_type<tensor_proto : "0x746674656E736F722464747970653A2044545F51494E5433322074656E736F725F7368617065207B2064696D207B2073697A653A2033207D207D20696E745F76616C3A202D3730303030"> : tensor<3x!tf_type.qint32>} : () -> tensor<3x!tf_type.qint32>
  %c = "tf.Const"() {value = #tf_type<tensor_proto : "0x746674656E736F722464747970653A2044545F51494E5433322074656E736F725F7368617065207B2064696D207B2073697A653A2032207D207D2074656E736F725F636F6E74656E743A20225C3337365C3337375C3337375C3337375C3030305C3030315C3030305C30303022"> : tensor<2x!tf_type.qint32>} : () -> tensor<2x!tf_type.qint32>
  return %a, %b, %c : tensor<8x!tf_type.qint8>, tensor<3x!tf_type.qint32>, tensor<2x!tf_type.qint32>
}

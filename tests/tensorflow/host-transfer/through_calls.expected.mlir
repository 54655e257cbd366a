module {
  func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
    %0 = stablehlo.create_token : !stablehlo.token
    %1:2 = call @outer(%arg0, %0) : (tensor<4xf32>, !stablehlo.token) -> (tensor<4xf32>, !stablehlo.token)
    return %1#0 : tensor<4xf32>
  }
  func.func private @outer(%arg0: tensor<4xf32>, %arg1: !stablehlo.token) -> (tensor<4xf32>, !stablehlo.token) {
    %0 = call @inner(%arg0, %arg1) : (tensor<4xf32>, !stablehlo.token) -> !stablehlo.token
    return %arg0, %0 : tensor<4xf32>, !stablehlo.token
  }
  func.func private @inner(%arg0: tensor<4xf32>, %arg1: !stablehlo.token) -> !stablehlo.token {
    %0 = "stablehlo.send"(%arg0, %arg1) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 2>, is_host_transfer = true, source_target_pairs = dense<> : tensor<0xi64>}> {mhlo.frontend_attributes = {_xla_host_transfer_handler_name = "tf_rendezvous", _xla_host_transfer_rendezvous = "first_dtoh_0"}, mhlo.sharding = "\08\01\1A\01\01\22\01\00"} : (tensor<4xf32>, !stablehlo.token) -> !stablehlo.token
    return %0 : !stablehlo.token
  }
}

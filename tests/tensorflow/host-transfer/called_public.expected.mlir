module {
  func.func @main(%arg0: tensor<4xf32>) {
    %0 = stablehlo.create_token : !stablehlo.token
    %1 = call @report_0(%arg0, %0) : (tensor<4xf32>, !stablehlo.token) -> !stablehlo.token
    return
  }
  func.func @report(%arg0: tensor<4xf32>) {
    %0 = stablehlo.create_token : !stablehlo.token
    %1 = "stablehlo.send"(%arg0, %0) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 2>, is_host_transfer = true, source_target_pairs = dense<> : tensor<0xi64>}> {mhlo.frontend_attributes = {_xla_host_transfer_handler_name = "tf_rendezvous", _xla_host_transfer_rendezvous = "out_dtoh_0"}, mhlo.sharding = "\08\01\1A\01\01\22\01\00"} : (tensor<4xf32>, !stablehlo.token) -> !stablehlo.token
    return
  }
  func.func private @report_0(%arg0: tensor<4xf32>, %arg1: !stablehlo.token) -> !stablehlo.token {
    %0 = "stablehlo.send"(%arg0, %arg1) <{channel_handle = #stablehlo.channel_handle<handle = 2, type = 2>, is_host_transfer = true, source_target_pairs = dense<> : tensor<0xi64>}> {mhlo.frontend_attributes = {_xla_host_transfer_handler_name = "tf_rendezvous", _xla_host_transfer_rendezvous = "out_dtoh_0"}, mhlo.sharding = "\08\01\1A\01\01\22\01\00"} : (tensor<4xf32>, !stablehlo.token) -> !stablehlo.token
    return %0 : !stablehlo.token
  }
}

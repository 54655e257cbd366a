module {
  func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<i32>) -> (tensor<2xf32>, tensor<i64>, tensor<f32>) {
    %0 = stablehlo.create_token : !stablehlo.token
    %1 = "stablehlo.send"(%arg0, %0) <{channel_handle = #stablehlo.channel_handle<handle = 1, type = 2>, is_host_transfer = true, source_target_pairs = dense<> : tensor<0xi64>}> {mhlo.frontend_attributes = {_xla_host_transfer_handler_name = "tf_rendezvous", _xla_host_transfer_rendezvous = "out_dtoh_0"}, mhlo.sharding = "\08\01\1A\01\01\22\01\00"} : (tensor<4xf32>, !stablehlo.token) -> !stablehlo.token
    %2 = "stablehlo.send"(%arg1, %0) <{channel_handle = #stablehlo.channel_handle<handle = 2, type = 2>, is_host_transfer = true, source_target_pairs = dense<> : tensor<0xi64>}> {mhlo.frontend_attributes = {_xla_host_transfer_handler_name = "tf_rendezvous", _xla_host_transfer_rendezvous = "out_dtoh_1"}, mhlo.sharding = "\08\01\1A\01\01\22\01\00"} : (tensor<i32>, !stablehlo.token) -> !stablehlo.token
    %3 = stablehlo.after_all %1, %2 : !stablehlo.token
    %4:2 = "stablehlo.recv"(%3) <{channel_handle = #stablehlo.channel_handle<handle = 3, type = 3>, is_host_transfer = true, source_target_pairs = dense<> : tensor<0xi64>}> {mhlo.frontend_attributes = {_xla_host_transfer_handler_name = "tf_rendezvous", _xla_host_transfer_rendezvous = "in_htod_0"}, mhlo.sharding = "\08\01\1A\01\01\22\01\00"} : (!stablehlo.token) -> (tensor<2xf32>, !stablehlo.token)
    %5:2 = "stablehlo.recv"(%3) <{channel_handle = #stablehlo.channel_handle<handle = 4, type = 3>, is_host_transfer = true, source_target_pairs = dense<> : tensor<0xi64>}> {mhlo.frontend_attributes = {_xla_host_transfer_handler_name = "tf_rendezvous", _xla_host_transfer_rendezvous = "in_htod_1"}, mhlo.sharding = "\08\01\1A\01\01\22\01\00"} : (!stablehlo.token) -> (tensor<i64>, !stablehlo.token)
    %6 = stablehlo.after_all %4#1, %5#1 : !stablehlo.token
    %7:2 = "stablehlo.recv"(%6) <{channel_handle = #stablehlo.channel_handle<handle = 5, type = 3>, is_host_transfer = true, source_target_pairs = dense<> : tensor<0xi64>}> {mhlo.frontend_attributes = {_xla_host_transfer_handler_name = "tf_rendezvous", _xla_host_transfer_rendezvous = "b_htod_0"}, mhlo.sharding = "\08\01\1A\01\01\22\01\00"} : (!stablehlo.token) -> (tensor<f32>, !stablehlo.token)
    %8 = "stablehlo.send"(%arg0, %7#1) <{channel_handle = #stablehlo.channel_handle<handle = 6, type = 2>, is_host_transfer = true, source_target_pairs = dense<> : tensor<0xi64>}> {mhlo.frontend_attributes = {_xla_host_transfer_handler_name = "tf_rendezvous", _xla_host_transfer_rendezvous = "c_dtoh_0"}, mhlo.sharding = "\08\04"} : (tensor<4xf32>, !stablehlo.token) -> !stablehlo.token
    return %4#0, %5#0, %7#0 : tensor<2xf32>, tensor<i64>, tensor<f32>
  }
}

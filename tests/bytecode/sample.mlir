module @sample attributes {mhlo.num_partitions = 4 : i32} {
  sdy.mesh @mesh = <["x"=4]>
  func.func public @main(%arg0: tensor<4x3xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x":(1)2, ?}p1, {}]>}, %arg1: tensor<2x1xi32>) -> (tensor<2xf32>, tensor<3xi1>) {
    %0 = sdy.sharding_constraint %arg0 <@mesh, [{"x"}, {}]> : tensor<4x3xf32>
    %1 = "stablehlo.gather"(%0, %arg1) <{dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>, slice_sizes = array<i64: 1, 3>}> : (tensor<4x3xf32>, tensor<2x1xi32>) -> tensor<2x3xf32>
    %2 = stablehlo.dot_general %1, %0, contracting_dims = [1] x [1], precision = [HIGHEST, DEFAULT] : (tensor<2x3xf32>, tensor<4x3xf32>) -> tensor<2x4xf32>
    %3 = call @sum(%2) : (tensor<2x4xf32>) -> tensor<2xf32>
    %4 = chlo.erf %3 : tensor<2xf32> -> tensor<2xf32>
    %c = stablehlo.constant dense<[true, false, true]> : tensor<3xi1>
    return %4, %c : tensor<2xf32>, tensor<3xi1>
  }
  func.func private @sum(%arg0: tensor<2x4xf32>) -> tensor<2xf32> {
    %cst = stablehlo.constant dense<-0.000000e+00> : tensor<f32>
    %0 = stablehlo.exponential %arg0 : tensor<2x4xf32>
    %1 = stablehlo.reduce(%0 init: %cst) applies stablehlo.add across dimensions = [1] : (tensor<2x4xf32>, tensor<f32>) -> tensor<2xf32>
    %2 = stablehlo.custom_call @scale(%1) {backend_config = "by 2", has_side_effect = true} : (tensor<2xf32>) -> tensor<2xf32>
    return %2 : tensor<2xf32>
  }
  func.func private @types(%arg0: tensor<?x2xcomplex<f32>, #stablehlo.bounds<8, ?>>, %arg1: tuple<!stablehlo.token, tensor<f8E5M2>>) -> (tensor<2xi4>, tensor<2xi32>) {
    %c = stablehlo.constant dense<[-1, 2]> : tensor<2xi4>
    %c_0 = stablehlo.constant dense_resource<weights> : tensor<2xi32>
    return %c, %c_0 : tensor<2xi4>, tensor<2xi32>
  }
}

{-#
  dialect_resources: {
    builtin: {
      weights: "0x040000000100000002000000"
    }
  }
#-}

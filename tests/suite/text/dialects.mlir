module @dialects attributes {my.note = "caf\C3\A9 \22quoted\22"} {
  sdy.mesh @mesh = <["x"=2, "y"=2]>
  func.func private @declared(tensor<?x4xf32, #stablehlo.bounds<8, ?>> {my.flag}, !my.handle<"a>b", 3>, tensor<2x!quant.uniform<i8<-127:127>:f32:0, {5.000000e-01,2.500000e-01:1}>>) -> tuple<i1, none>
  func.func @products(%arg0: tensor<2x3x4xf32>, %arg1: tensor<2x4x5xf32>, %arg2: tensor<3x4x4xf32>) -> (tensor<2x3x5xf32> {jax.result_info = "y"}) {
    %0 = stablehlo.dot_general %arg0, %arg1, batching_dims = [0] x [0], contracting_dims = [2] x [1], precision = [DEFAULT, DEFAULT], algorithm = <lhs_precision_type = tf32, rhs_precision_type = tf32, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false> : (tensor<2x3x4xf32>, tensor<2x4x5xf32>) -> tensor<2x3x5xf32>
    %1 = stablehlo.convolution(%arg0, %arg2) dim_numbers = [b, 0, f]x[0, i, o]->[b, 0, f], window = {stride = [1], pad = [[1, 1]], reverse = [false]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<2x3x4xf32>, tensor<3x4x4xf32>) -> tensor<2x3x4xf32>
    %2 = stablehlo.slice %1 [0:1, 0:3:2, 1:4] : (tensor<2x3x4xf32>) -> tensor<1x2x3xf32>
    %3 = stablehlo.reduce_precision %2, format = e5m10 : tensor<1x2x3xf32>
    %4 = stablehlo.compare LT, %2, %3, FLOAT : (tensor<1x2x3xf32>, tensor<1x2x3xf32>) -> tensor<1x2x3xi1>
    %5 = stablehlo.select %4, %2, %3 : tensor<1x2x3xi1>, tensor<1x2x3xf32>
    %6 = stablehlo.complex %2, %5 : tensor<1x2x3xcomplex<f32>>
    %7 = stablehlo.tuple %4, %6 : tuple<tensor<1x2x3xi1>, tensor<1x2x3xcomplex<f32>>>
    %8:2 = stablehlo.optimization_barrier %2, %4 : tensor<1x2x3xf32>, tensor<1x2x3xi1>
    stablehlo.custom_call @"my-target"(%8#1) {has_side_effect = true} : (tensor<1x2x3xi1>) -> ()
    %values, %indices = chlo.top_k(%8#0, k = 1) : tensor<1x2x3xf32> -> (tensor<1x2x1xf32>, tensor<1x2x1xi32>)
    return %0 : tensor<2x3x5xf32>
  }
  func.func @folds(%arg0: tensor<4xf32>, %arg1: tensor<i1>) -> tensor<f32> {
    %cst = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %c = stablehlo.constant dense<[[-8, 7], [0, 1]]> : tensor<2x2xi4>
    %cst_0 = stablehlo.constant dense<[(1.000000e+00,-0.000000e+00), (0.899999976,2.500000e-01)]> : tensor<2xcomplex<f32>>
    %0 = stablehlo.reduce(%arg0 init: %cst) applies stablehlo.maximum across dimensions = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
    %1 = stablehlo.reduce(%arg0 init: %cst) across dimensions = [0] : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
     reducer(%arg2: tensor<f32>, %arg3: tensor<f32>)  {
      %3 = stablehlo.subtract %arg3, %arg2 : tensor<f32>
      stablehlo.return %3 : tensor<f32>
    }
    %2:2 = stablehlo.while(%iterArg = %0, %iterArg_1 = %arg1) : tensor<f32>, tensor<i1>
    cond {
      stablehlo.return %iterArg_1 : tensor<i1>
    } do {
      %3 = func.call @folds(%arg0, %iterArg_1) : (tensor<4xf32>, tensor<i1>) -> tensor<f32>
      stablehlo.return %3, %iterArg_1 : tensor<f32>, tensor<i1>
    }
    return %2#0 : tensor<f32>
  }
  func.func @shardings(%arg0: tensor<8x8xf32>) -> tensor<8x8xf32> {
    %0 = sdy.sharding_constraint %arg0 <@mesh, [{"x"}, {}]> : tensor<8x8xf32>
    %1 = sdy.all_gather [{"x"}, {}] %0 out_sharding=<@mesh, [{}, {}]> : tensor<8x8xf32>
    %2 = sdy.all_slice [{"y"}, {}] %1 out_sharding=<@mesh, [{"y"}, {}]> : tensor<8x8xf32>
    %3 = sdy.all_to_all [{"y"}: 0->1] %2 out_sharding=<@mesh, [{}, {"y"}]> : tensor<8x8xf32>
    %4 = sdy.collective_permute %3 out_sharding=<@mesh, [{}, {"x"}]> : tensor<8x8xf32>
    %5 = sdy.all_reduce {"y"} %4 out_sharding=<@mesh, [{}, {"x"}]> : tensor<8x8xf32>
    %6 = sdy.reduce_scatter [{"y"}, {}] %5 out_sharding=<@mesh, [{"y"}, {"x"}]> : tensor<8x8xf32>
    %7 = sdy.sharded_to_unreduced [{"y"}, {}] %6 out_sharding=<@mesh, [{}, {"x"}], unreduced={"y"}> : tensor<8x8xf32>
    %8 = sdy.replicated_to_unreduced {"y"} %5 out_sharding=<@mesh, [{}, {"x"}], unreduced={"y"}> : tensor<8x8xf32>
    %9 = sdy.propagation_barrier %5 allowed_direction=BACKWARD : tensor<8x8xf32>
    sdy.sharding_group %9 group_id=3 : tensor<8x8xf32>
    %10 = sdy.named_computation<"inner">(%9) (%arg1: tensor<8x8xf32>) {
      sdy.return %arg1 : tensor<8x8xf32>
    } : (tensor<8x8xf32>) -> tensor<8x8xf32>
    %11 = sdy.data_flow_edge %10 sharding=<@mesh, [{"x"}, {}]> : tensor<8x8xf32>
    %12 = sdy.manual_computation(%11) in_shardings=[<@mesh, [{"x"}, {}]>] out_shardings=[<@mesh, [{"x"}, {}]>] manual_axes={"x"} (%arg1: tensor<4x8xf32>) {
      sdy.return %arg1 : tensor<4x8xf32>
    } : (tensor<8x8xf32>) -> tensor<8x8xf32>
    return %12 : tensor<8x8xf32>
  }
  func.func @scalars(%arg0: index, %arg1: i32, %arg2: tensor<4x6xf32>) -> i32 {
    %c1 = arith.constant 1 : index
    %c-2_i32 = arith.constant -2 : i32
    %true = arith.constant true
    %0 = arith.addi %arg1, %c-2_i32 overflow<nsw> : i32
    %1 = arith.cmpi slt, %0, %arg1 : i32
    %2 = arith.select %1, %0, %arg1 : i32
    %extracted = tensor.extract %arg2[%c1, %arg0] : tensor<4x6xf32>
    %inserted = tensor.insert %extracted into %arg2[%arg0, %c1] : tensor<4x6xf32>
    %3 = tensor.empty(%arg0) : tensor<?xf32>
    %extracted_slice = tensor.extract_slice %inserted[%arg0, 0] [2, 6] [1, 1] : tensor<4x6xf32> to tensor<2x6xf32>
    %inserted_slice = tensor.insert_slice %extracted_slice into %arg2[0, %arg0] [2, 6] [1, 1] : tensor<2x6xf32> into tensor<4x6xf32>
    %collapsed = tensor.collapse_shape %arg2 [[0, 1]] : tensor<4x6xf32> into tensor<24xf32>
    %expanded = tensor.expand_shape %3 [[0, 1]] output_shape [%arg0, 1] : tensor<?xf32> into tensor<?x1xf32>
    %4 = scf.for %arg3 = %c1 to %arg0 step %c1 iter_args(%arg4 = %2) -> (i32) {
      scf.if %true {
        cf.assert %1, "less"
      }
      scf.yield %arg4 : i32
    }
    %5 = scf.while (%arg3 = %4) : (i32) -> i32 {
      scf.condition(%1) %arg3 : i32
    } do {
    ^bb0(%arg3: i32):
      scf.yield %arg3 : i32
    }
    %6 = scf.index_switch %arg0 -> i32
    case 2 {
      scf.yield %5 : i32
    }
    default {
      scf.yield %4 : i32
    }
    cf.cond_br %1, ^bb2(%6 : i32), ^bb3(%0 : i32)
  ^bb1:  // pred: ^bb2
    return %8 : i32
  ^bb2(%7: i32):  // 2 preds: ^bb0, ^bb2
    %8 = arith.muli %7, %7 : i32
    cf.switch %8 : i32, [
      default: ^bb1,
      4: ^bb2(%8 : i32),
      7: ^bb3(%7 : i32)
    ]
  ^bb3(%9: i32):  // 2 preds: ^bb0, ^bb2
    return %9 : i32
  }
}

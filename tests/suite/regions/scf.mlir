// What lowering from StableHLO never makes: a counter that would overflow, an unsigned comparison,
// an `if` without `else`, a switch, and a region of several blocks.
func.func @main(%x: tensor<f32>) -> tensor<f32> {
  %start = arith.constant 100 : i8
  %end = arith.constant 127 : i8
  %far = arith.constant -6 : i8
  %step = arith.constant 20 : i8
  %a = scf.for %i = %start to %end step %step iter_args(%y = %x) -> (tensor<f32>) : i8 {
    %z = stablehlo.sine %y : tensor<f32>
    scf.yield %z : tensor<f32>
  }
  %b = scf.for unsigned %i = %start to %far step %step iter_args(%y = %a) -> (tensor<f32>) : i8 {
    %early = arith.cmpi ult, %i, %end : i8
    scf.if %early {
      stablehlo.custom_call @log(%y) {has_side_effect = true} : (tensor<f32>) -> ()
    }
    %z = scf.execute_region -> tensor<f32> {
      cf.cond_br %early, ^double, ^flip
    ^double:
      %d = stablehlo.add %y, %y : tensor<f32>
      scf.yield %d : tensor<f32>
    ^flip:
      %f = stablehlo.subtract %x, %y : tensor<f32>
      scf.yield %f : tensor<f32>
    }
    scf.yield %z : tensor<f32>
  }
  %which = arith.index_cast %step : i8 to index
  %c = scf.index_switch %which -> tensor<f32>
  case 7 {
    scf.yield %x : tensor<f32>
  }
  case 20 {
    scf.yield %b : tensor<f32>
  }
  default {
    scf.yield %a : tensor<f32>
  }
  return %c : tensor<f32>
}

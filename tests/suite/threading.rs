//! Folding over ops in program order, in one block and across calls.

use crate::command::rewright;
use crate::regions::{apply, assert_in_order};

const CELLS: &str = r#"
op acme.cell(first) -> first.type;
op acme.load(cell) -> cell.type;
op acme.store(cell, value);
rule forward_stores {
    cell @ acme.cell(first) => {
        cell.users.reversed().thread(first, |op, current| match op {
            acme.load(_) => (current, current),
            acme.store(_, value) => (erase, value),
        });
        erase
    }
}"#;

/// Each `acme.tick` gives how many have run before it.
const TICKS: &str = r#"
use stablehlo;
rule count_ticks {
    main @ func.func{sym_name: "main", ..} => {
        let ticks = [op for op in main.parent.regions[0].nested_ops if op.op_name == "acme.tick"];
        ticks.thread_across(tensor<i32>, || constant(0, tensor<i32>), |_, count| (count, count + 1));
    }
}"#;

#[test]
fn a_step_sees_what_the_steps_before_it_left() {
    let program = r#"
    func.func @main(%x: i32, %y: i32) -> (i32, i32, i32) {
      %cell = "acme.cell"(%x) : (i32) -> i32
      %a = "acme.load"(%cell) : (i32) -> i32
      "acme.store"(%cell, %y) : (i32, i32) -> ()
      %b = "acme.load"(%cell) : (i32) -> i32
      "acme.store"(%cell, %a) : (i32, i32) -> ()
      %c = "acme.load"(%cell) : (i32) -> i32
      return %a, %b, %c : i32, i32, i32
    }"#;
    let output = apply(CELLS, program, &[]).success();
    assert!(output.contains("return %arg0, %arg1, %arg0") && !output.contains("acme"), "{output}");
}

#[test]
fn ops_of_several_blocks_are_no_match() {
    let program = r#"
    func.func @main(%x: i32) -> i32 {
      %cell = "acme.cell"(%x) : (i32) -> i32
      "acme.store"(%cell, %x) : (i32, i32) -> ()
      cf.br ^next
    ^next:
      %a = "acme.load"(%cell) : (i32) -> i32
      return %a : i32
    }"#;
    assert_in_order(&apply(CELLS, program, &[]).success(), &["acme.cell", "acme.store", "acme.load"]);
}

#[test]
fn a_value_passes_through_calls_loops_and_branches() {
    // The loop runs for i = 0, 1, 2, 3 and 4, and ticks twice on each trip below 3.
    let program = r#"
    func.func private @twice(%x: tensor<i32>) -> tensor<i32> {
      %a = "acme.tick"() : () -> tensor<i32>
      %b = "acme.tick"() : () -> tensor<i32>
      return %x : tensor<i32>
    }
    func.func private @next(%i: tensor<i32>) -> tensor<i32> {
      %one = stablehlo.constant dense<1> : tensor<i32>
      %j = stablehlo.add %i, %one : tensor<i32>
      return %j : tensor<i32>
    }
    func.func @main() {
      %first = "acme.tick"() : () -> tensor<i32>
      %n = stablehlo.while(%i = %first) : tensor<i32> cond {
        %five = stablehlo.constant dense<5> : tensor<i32>
        %go = stablehlo.compare LT, %i, %five : (tensor<i32>, tensor<i32>) -> tensor<i1>
        stablehlo.return %go : tensor<i1>
      } do {
        %three = stablehlo.constant dense<3> : tensor<i32>
        %early = stablehlo.compare LT, %i, %three : (tensor<i32>, tensor<i32>) -> tensor<i1>
        %same = "stablehlo.if"(%early) ({
          %t = func.call @twice(%i) : (tensor<i32>) -> tensor<i32>
          stablehlo.return %t : tensor<i32>
        }, {
          stablehlo.return %i : tensor<i32>
        }) : (tensor<i1>) -> tensor<i32>
        %j = func.call @next(%same) : (tensor<i32>) -> tensor<i32>
        stablehlo.return %j : tensor<i32>
      }
      %last = "acme.tick"() : () -> tensor<i32>
      check.expect_eq_const %n, dense<5> : tensor<i32>
      check.expect_eq_const %last, dense<7> : tensor<i32>
      return
    }"#;
    let output = apply(TICKS, program, &[]).success();
    let widened = "@twice(%arg0: tensor<i32>, %arg1: tensor<i32>) -> (tensor<i32>, tensor<i32>)";
    assert_in_order(&output, &[widened, "@next(%arg0: tensor<i32>) -> tensor<i32>", "@main()"]);
    assert!(!output.contains("acme") && !output.contains("unrealized"), "{output}");
    rewright(&["run", "-"], output).success();
}

#[test]
fn a_way_that_cannot_carry_the_value_is_refused() {
    let tick = r#"%t = "acme.tick"() : () -> tensor<i32>"#;
    for (program, reason) in [
        (format!(r#"func.func @main() {{ "acme.scope"() ({{ {tick} }}) : () -> () return }}"#), "neither a loop nor"),
        (format!("func.func @main() {{ {tick} cf.br ^end ^end: return }}"), "exactly one block"),
        (format!("func.func @main() {{ call @f() : () -> () return }} func.func @f() {{ {tick} return }}"), "public"),
    ] {
        let outcome = apply(TICKS, &program, &[]);
        assert!(outcome.stdout.is_empty() && outcome.stderr.contains(reason), "{outcome:?}");
    }
}

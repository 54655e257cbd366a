//! Regions, blocks, outlining and declared ops in rules, and the bundled rules on control flow.

use crate::command::{Folder, Outcome, rewright};

/// Applies a rule file to a program.
pub fn apply(rules: &str, program: &str, options: &[&str]) -> Outcome {
    let folder = Folder::with(&[("rules.rw", &format!("use stablehlo;\n{rules}")), ("in.mlir", program)]);
    folder.rewright(&[&["apply", "in.mlir", "-r", "rules.rw"], options].concat())
}

/// The rewritten program, which the interpreter has found to agree with the input.
#[track_caller]
pub fn verified(rules: &str, program: &str) -> String {
    apply(rules, program, &["--verify"]).success()
}

#[track_caller]
fn bundled(rules: &str, program: &str) -> String {
    rewright(&["apply", "-r", rules, "--verify"], program).success()
}

/// Checks that each part comes after the one before it.
#[track_caller]
pub fn assert_in_order(text: &str, parts: &[&str]) {
    parts.iter().fold(text, |rest, part| rest.split_once(part).unwrap_or_else(|| panic!("no `{part}` in\n{text}")).1);
}

#[track_caller]
fn assert_counts(text: &str, counts: &[(&str, usize)]) {
    for &(part, count) in counts {
        assert_eq!(text.matches(part).count(), count, "`{part}` in\n{text}");
    }
}

const NESTED: &str = include_str!("regions/nested.mlir");
const SCF: &str = include_str!("regions/scf.mlir");

/// Counts to 3. `%same` is passed on, `%dead` feeds only itself, and `%y` is captured.
const LOOP: &str = "
func.func @main(%x: tensor<f32>, %y: tensor<f32>) -> tensor<f32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %one = stablehlo.constant dense<1> : tensor<i32>
  %three = stablehlo.constant dense<3> : tensor<i32>
  %r:4 = stablehlo.while(%i = %zero, %sum = %x, %same = %x, %dead = %x) : tensor<i32>, tensor<f32>, tensor<f32>, tensor<f32>
  cond {
    %go = stablehlo.compare LT, %i, %three : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %go : tensor<i1>
  } do {
    %next = stablehlo.add %i, %one : tensor<i32>
    %term = stablehlo.multiply %same, %y : tensor<f32>
    %more = stablehlo.add %sum, %term : tensor<f32>
    %waste = stablehlo.sine %dead : tensor<f32>
    stablehlo.return %next, %more, %same, %waste : tensor<i32>, tensor<f32>, tensor<f32>, tensor<f32>
  }
  return %r#1 : tensor<f32>
}";

#[test]
fn closures_rebuild_a_loop_without_a_carry() {
    let rule = "rule drop_while_carry {
        w @ while(xs){cond, body}
            if let i in 0..xs.len()
            && (body.yields[i] == body.args[i] || w[i].is_unused() && !cond.reads(i) && body.feeds_only_itself(i))
            => {
                let fill = |ys| ys.insert(i, xs[i]);
                fill(while(xs.remove_at([i])){cond: |ys| cond(fill(ys)), body: |ys| body(fill(ys)).remove_at([i])})
            }
    }";
    assert_counts(&verified(rule, LOOP), &[(":2 = stablehlo.while", 1), ("sine", 0)]);
}

#[test]
fn blocks_lower_a_loop() {
    let rules = "
        rule while_to_scf {
            while(xs){cond, body} => scf.while(xs){before: |ys| (tensor.extract(cond(ys), []), ys), after: body},
        }
        rule while_to_cf {
            scf.while(xs){before, after} => blocks {
                cf.br(^head(xs));
                ^head(ys): let (go, zs) = before(ys); cf.cond_br(go, ^step(zs), ^exit(zs));
                ^step(zs): cf.br(^head(after(zs)));
                ^exit(zs): zs
            }
        }
        pipeline main { greedy([while_to_scf, while_to_cf]); forbid([while, scf.while]); }";
    assert_in_order(&verified(rules, LOOP), &["cf.br ^bb1", "cf.cond_br", "sine", "cf.br ^bb1", "return"]);
    // The inner loop is in an `if`, which takes one block.
    assert!(apply(rules, NESTED, &[]).failure(1).contains("scf.while"));
}

#[test]
fn outlining_passes_captures_and_inlining_undoes_it() {
    let outline = r#"rule outline_loop_body {
        while(xs){cond, body} if !body.is_call() => {
            let f = outline("loop_body", body);
            while(xs){cond, body: |ys| f(ys)}
        }
    }"#;
    let outlined = verified(outline, LOOP);
    assert_in_order(
        &outlined,
        &["call @loop_body(", ", %arg1)", "private @loop_body(", "%arg4: tensor<f32>)", "dense<1>"],
    );
    let inline = "rule inline_call { func.call(xs){callee} if !callee.is_recursive() => callee.body(xs) }";
    assert_in_order(&verified(inline, &outlined), &["} do {", "sine", "private @loop_body"]);
}

#[test]
fn equal_cuts_share_one_function() {
    let rule = r#"rule wrap {
        y @ (tanh(x) * 2.0) => composite([x]){name: "acme.f", decomposition: outline("f", cut([x], y))},
    }"#;
    let program = "func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
      %two = stablehlo.constant dense<2.0> : tensor<2xf32>
      %0 = stablehlo.tanh %x : tensor<2xf32>
      %1 = stablehlo.multiply %0, %two : tensor<2xf32>
      %2 = stablehlo.tanh %1 : tensor<2xf32>
      %3 = stablehlo.multiply %2, %two : tensor<2xf32>
      return %3 : tensor<2xf32>
    }";
    assert_counts(&verified(rule, program), &[("stablehlo.composite", 2), ("func.func private", 1), ("tanh", 1)]);
}

#[test]
fn rules_look_outward_to_hoist_erase_and_refuse() {
    let program = LOOP.replace("%same, %y", "%x, %y");
    let hoist = "rule lift<F: Op> {
        op @ F(..xs){..} if let while(_){body, ..} = op.parent && xs.all(|x| x.is_outside(body)) && op.is_speculatable()
            => hoist(op),
    }";
    assert_in_order(&verified(hoist, &program), &["multiply", "stablehlo.while"]);
    let erase = "rule erase_dead<F: Op> { op @ F(..){..} if op.is_unused() && op.is_pure() => erase }";
    assert_counts(&verified(erase, &LOOP.replace("return %r#1", "return %x")), &[("stablehlo.", 0)]);
    let refuse =
        r#"rule no_loops { func.func{sym_name, body, ..} if body.ops.len() > 3 => fail(sym_name ++ " is long") }"#;
    assert!(apply(refuse, LOOP, &[]).stderr.contains("main is long"));
}

#[test]
fn a_function_can_be_rebuilt_as_a_root() {
    let rule = r#"rule mark { func.func{sym_name, body, "seen": none, ..rest} => func.func{sym_name, body, "seen": true, ..rest} }"#;
    assert_counts(&verified(rule, LOOP), &[("attributes {seen = true}", 1), ("func.func", 1), ("sine", 1)]);
}

#[test]
fn declared_ops_have_regions_meanings_and_classes() {
    let rules = r#"
        #[pure]
        op acme.BiasAdd(value: Tensor, bias: Tensor){data_format: "NHWC" | "NCHW" = "NHWC"} -> value.type
            if value.rank >= 2
            && let axis = if data_format == "NCHW" { 1 } else { value.rank - 1 }
            && bias.type == tensor([value.shape[axis]], value.elem)
            => value + broadcast_in_dim(bias){broadcast_dimensions: [axis], shape: value.shape};
        #[pure]
        op acme.Relu6(x: Float) -> x.type => clamp(x.full(0), x, x.full(6));
        #[pure(if is_stateless)]
        op acme.while(..xs){cond: Region(xs) -> Tensor, body: Region(xs) -> xs, is_stateless: bool = false}
            -> xs.types yields acme.yield;
        #[pure, constant(value)]
        op acme.Const(){value: Elements} -> value.type;
        class Elementwise += acme.Relu6;
        class Extremum = maximum | minimum;
        hint "device" = "";

        rule adopt { while(xs){cond, body} => acme.while(xs){cond, body, is_stateless: true} }
        rule idempotent<F: Extremum> { F(x, x) => x }
        rule sink<F: Elementwise> { F(reshape(x){shape}) => reshape(F(x)){shape} }
        rule no_bias { acme.BiasAdd(x, -0.0) => x }
        rule unknown { "acme.foo"(x) -> _ => "acme.bar"(x) -> x.type }"#;
    let adopted = apply(rules, LOOP, &[]).success();
    assert_counts(&adopted, &[("\"acme.while\"", 1), ("\"acme.yield\"", 2), ("is_stateless = true", 1)]);
    let program = r#"func.func @main(%x: tensor<4xf32>) -> tensor<2x2xf32> {
      %c = "acme.Const"() {value = dense<-0.0> : tensor<2xf32>} : () -> tensor<2xf32>
      %0 = stablehlo.maximum %x, %x : tensor<4xf32>
      %1 = stablehlo.reshape %0 : (tensor<4xf32>) -> tensor<2x2xf32>
      %2 = "acme.Relu6"(%1) {device = ""} : (tensor<2x2xf32>) -> tensor<2x2xf32>
      %3 = "acme.BiasAdd"(%2, %c) : (tensor<2x2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
      %4 = "acme.foo"(%3) : (tensor<2x2xf32>) -> tensor<2x2xf32>
      return %4 : tensor<2x2xf32>
    }"#;
    let output = apply(rules, program, &[]).success();
    assert_in_order(&output, &["%0 = \"acme.Relu6\"(%arg0)", "%1 = stablehlo.reshape %0", "\"acme.bar\"(%1)"]);
    let wrong_bias = program.replace("tensor<2xf32>", "tensor<3xf32>");
    assert!(apply(rules, &wrong_bias, &[]).failure(2).contains("does not satisfy `bias.type =="));
}

#[test]
fn a_carry_that_only_travels_through_nested_control_flow_is_dead() {
    let output = bundled("control-flow", NESTED);
    assert_counts(&output, &[("cosine", 0), ("stablehlo.while", 3), (":3 =", 0)]);
}

#[test]
fn a_carry_that_feeds_an_effect_is_live() {
    let effect = "stablehlo.custom_call @log(%dead) {has_side_effect = true} : (tensor<f32>) -> ()\n%waste =";
    assert_counts(
        &bundled("control-flow", &LOOP.replace("%waste =", effect)),
        &[(":3 = stablehlo.while", 1), ("sine", 1)],
    );
}

#[test]
fn a_thousand_dead_carries_go_in_one_rewrite() {
    let each = |item: &dyn Fn(usize) -> String| (0..1000).map(item).collect::<String>();
    let types = each(&|_| ", tensor<f32>".into());
    let program = format!(
        "func.func @main(%x: tensor<f32>) -> tensor<f32> {{
          %r:1001 = stablehlo.while(%y = %x{}) : tensor<f32>{types}
          cond {{
            %go = stablehlo.compare LT, %y, %x : (tensor<f32>, tensor<f32>) -> tensor<i1>
            stablehlo.return %go : tensor<i1>
          }} do {{
            %z = stablehlo.negate %y : tensor<f32>
            stablehlo.return %z{} : tensor<f32>{types}
          }}
          return %r#0 : tensor<f32>
        }}",
        each(&|i| format!(", %a{i} = %x")),
        each(&|i| format!(", %a{}", (i + 1) % 1000)),
    );
    let outcome = rewright(&["apply", "-r", "control-flow"], program);
    assert!(outcome.stderr.contains(" 1 rewrite"), "{}", outcome.stderr);
    assert_counts(&outcome.success(), &[("%0 = stablehlo.while(%iterArg = %arg0) :", 1)]);
}

#[test]
fn lowering_reaches_every_nesting() {
    let structured = bundled("lower:scf", NESTED);
    assert_counts(&structured, &[("stablehlo.while", 0), ("scf.for", 2), ("scf.while", 1), ("scf.if", 4)]);
    for program in [NESTED, &structured, SCF] {
        let output = bundled("lower:cf", program);
        assert_counts(&output, &[("scf.", 0), ("stablehlo.while", 0), ("stablehlo.if", 0), ("stablehlo.case", 0)]);
    }
}

#[test]
fn counted_loops_keep_their_trips_and_their_last_counter() {
    // A step that wraps past the limit needs a general loop.
    let loops = [
        ("i32", 0, "LT", 1, 2, "scf.for"),
        ("i32", 0, "LT", -1, 2, "scf.for"),
        ("i32", -3, "LE", 6, 3, "scf.for"),
        ("i64", 9, "GT", 0, -4, "scf.for"),
        ("i8", 120, "LT", 127, 1, "scf.for"),
        ("i8", -128, "LT", 100, 25, "scf.for"),
        ("ui8", 100, "LT", 200, 7, "scf.for"),
        ("ui64", 1, "NE", 7, 2, "scf.for"),
        ("i8", 0, "LT", 127, 3, "scf.while"),
        ("ui8", 250, "LT", 255, 3, "scf.while"),
        ("i8", 5, "NE", 3, 1, "scf.while"),
    ];
    for (elem, start, direction, limit, step, expected) in loops {
        let program = format!(
            "func.func @main(%x: tensor<i32>) -> (T, tensor<i32>) {{
              %start = stablehlo.constant dense<{start}> : T
              %r:2 = stablehlo.while(%i = %start, %sum = %x) : T, tensor<i32>
              cond {{
                %limit = stablehlo.constant dense<{limit}> : T
                %go = stablehlo.compare {direction}, %i, %limit : (T, T) -> tensor<i1>
                stablehlo.return %go : tensor<i1>
              }} do {{
                %step = stablehlo.constant dense<{step}> : T
                %next = stablehlo.add %i, %step : T
                %term = stablehlo.convert %i : (T) -> tensor<i32>
                %more = stablehlo.add %sum, %term : tensor<i32>
                stablehlo.return %next, %more : T, tensor<i32>
              }}
              return %r#0, %r#1 : T, tensor<i32>
            }}"
        );
        let ty = format!("tensor<{elem}>");
        let program = program.replace(" T", &format!(" {ty}")).replace("(T", &format!("({ty}"));
        assert_counts(&bundled("lower:scf", &program), &[(expected, 1)]);
        assert_counts(&bundled("lower:cf", &program), &[("scf.", 0)]);
    }
}

#[test]
fn lowering_casts_carries_whose_types_differ() {
    let program = "func.func @main(%x: tensor<2xf32>, %p: tensor<i1>) -> tensor<?xf32> {
      %r:2 = \"stablehlo.while\"(%x, %p) ({
      ^bb0(%y: tensor<2xf32>, %go: tensor<i1>):
        stablehlo.return %go : tensor<i1>
      }, {
      ^bb0(%y: tensor<?xf32>, %go: tensor<i1>):
        %stop = stablehlo.not %go : tensor<i1>
        %z = stablehlo.negate %y : (tensor<?xf32>) -> tensor<2xf32>
        stablehlo.return %z, %stop : tensor<2xf32>, tensor<i1>
      }) : (tensor<2xf32>, tensor<i1>) -> (tensor<?xf32>, tensor<i1>)
      return %r#0 : tensor<?xf32>
    }";
    assert_in_order(&bundled("lower:scf", program), &["tensor.cast", "scf.while", "tensor.cast"]);
}

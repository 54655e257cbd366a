//! Rules that would take all time or memory are refused, and wide programs settle in few rewrites.

use itertools::Itertools;
use rewright::{Program, Rules};

use crate::command::{Folder, applied};

const TANH: &str = "func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = stablehlo.tanh %x : tensor<4xf32>
  return %y : tensor<4xf32>
}";

#[test]
fn all_work_counts_against_the_steps_of_an_arm() {
    for arm in [
        "if let l = 0..1000000 && l.all(|i| l.contains(i)) => x",
        "if let l = [0..1000000] && (0..99).all(|_| l == l) => x",
        "if let l = 0..1000000 && l.all(|_| l.is_sorted()) => x",
        "if (0..60).fold([], |s, _| [s, s]) == [] => x",
        "if (0..60).fold({a: 1}, |s, _| {a: s, b: s}) == none => x",
        "if (0..999).fold([], |s, _| [s]) == [] => x",
        "if [[i; 1000000] for i in 0..100000].is_empty() => x",
        "=> (0..4000000).fold(x, |y, _| concatenate([y; 4000]){dimension: 0}.op.operands[0])",
    ] {
        let folder =
            Folder::with(&[("my.rw", &format!("use stablehlo; rule r {{ tanh(x) {arm} }}")), ("in.mlir", TANH)]);
        let report = folder.rewright(&["apply", "in.mlir", "-r", "my.rw"]).failure(2);
        assert!(report.contains("takes over 20000000 steps"), "{arm}: {report}");
    }
}

#[test]
fn pats_that_double_are_refused_from_the_first_that_is_too_large() {
    let pats = (0..160).map(|level| format!("pat p{}() = p{level}() + p{level}();\n", level + 1)).join("");
    let rules = |level: usize| {
        let needed = pats.lines().take(level).join("\n");
        Rules::parse(&format!("use stablehlo; pat p0() = _;\n{needed}\nrule r {{ y @ p{level}() => -y }}"))
    };
    assert!(rules(6).is_ok());
    assert!(rules(160).is_err_and(|error| error.to_string().contains("expands to over 20000 parts")));
}

#[test]
fn a_long_chain_of_closures_is_freed_on_a_small_stack() {
    let rule = "use stablehlo; rule r { tanh(x) if let _ = (0..200000).fold(|| 0, |f, _| || f()) => sine(x) }";
    let (rules, program) = (Rules::parse(rule).unwrap(), Program::parse(TANH).unwrap());
    let worker = std::thread::Builder::new().stack_size(1 << 20).spawn(move || rules.apply(&program).unwrap().rewrites);
    assert_eq!(worker.unwrap().join().unwrap(), [("r".to_owned(), 1)]);
}

#[test]
fn the_fuzzer_gives_up_sooner_on_a_costly_guard_that_never_holds() {
    let rule = "use stablehlo; rule r { tanh(x) if let l = [0; 10000] && (0..900).all(|_| l.len() > 0 && [l].len() > 0) && x.rank > 99 => x }";
    let outcome = Folder::with(&[("my.rw", rule)]).rewright(&["fuzz", "my.rw", "--json"]);
    let report: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(report["verdict"], "never_fired");
    assert!(report["generated"].as_u64().unwrap() < 100, "{report}");
}

#[test]
fn a_tensor_whose_elements_cannot_be_counted_is_left_alone() {
    let ty = "tensor<4294967296x4294967296xf32>";
    let module = format!(
        "func.func @main(%x: {ty}) -> {ty} {{
           %t = stablehlo.transpose %x, dims = [1, 0] : ({ty}) -> {ty}
           %s = stablehlo.add %t, %x : {ty}
           return %s : {ty}
         }}"
    );
    assert!(applied(&module, &["--driver", "egraph"]).contains("stablehlo.transpose"));
}

#[test]
fn every_slice_of_a_wide_concatenation_finds_its_part() {
    let sizes = (0..100).map(|part| 1 + part % 3).collect_vec();
    let (types, total) =
        (sizes.iter().map(|size| format!("tensor<{size}xf32>")).collect_vec(), sizes.iter().sum::<usize>());
    let (names, all) = (|stem: &str| (0..100).map(|part| format!("%{stem}{part}")).join(", "), types.join(", "));
    let slice = |(part, ty): (usize, &String)| {
        let (start, end) = (sizes[..part].iter().sum::<usize>(), sizes[..=part].iter().sum::<usize>());
        format!("%s{part} = stablehlo.slice %c [{start}:{end}] : (tensor<{total}xf32>) -> {ty}")
    };
    let module = format!(
        "func.func @main({}) -> ({all}) {{
           %c = stablehlo.concatenate {}, dim = 0 : ({all}) -> tensor<{total}xf32>
           {}
           return {} : {all}
         }}",
        types.iter().enumerate().map(|(part, ty)| format!("%arg{part}: {ty}")).join(", "),
        names("arg"),
        types.iter().enumerate().map(slice).join("\n"),
        names("s"),
    );
    assert!(applied(&module, &[]).contains(&format!("return {} :", names("arg"))));
}

#[test]
fn the_command_reads_fewer_rules_than_the_library_and_gives_the_same() {
    let text = std::fs::read_to_string("bench/judges/corpus/models/bilstm.mlir").unwrap();
    for (level, numerics) in [("exact", rewright::Numerics::Exact), ("rounding", rewright::Numerics::Rounding)] {
        let rules = Rules::builder().load("optimize").numerics(numerics).compile().unwrap();
        let whole = rules.apply(&Program::parse(&text).unwrap()).unwrap().program.to_string();
        assert_eq!(applied(&text, &["--numerics", level]), whole);
    }
}

#[test]
fn branches_that_move_and_are_not_copied_give_the_same() {
    let ty = "tensor<i32>";
    let branch = |index: usize| {
        format!(
            "{{ %c = stablehlo.constant dense<{index}> : {ty}
                %y = stablehlo.multiply %x, %c : {ty}
                stablehlo.return %y : {ty} }}"
        )
    };
    let module = format!(
        r#"func.func @main(%x: {ty}) -> {ty} {{
             %r = "stablehlo.case"(%x) ({}) : ({ty}) -> {ty}
             return %r : {ty}
           }}"#,
        (0..100).map(branch).join(", ")
    );
    assert_eq!(applied(&module, &["-r", "lower:cf", "--verify"]).matches("cf.cond_br").count(), 99);
}

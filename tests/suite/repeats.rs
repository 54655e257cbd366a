//! Work is shared between ops that look alike. Whatever sets them apart must still count.

use rewright::{Form, Program, Rules};

const T: &str = "tensor<2xf32>";

fn function(lines: &[&str]) -> String {
    let body: String = lines.iter().map(|line| format!("    {}\n", line.replace("$T", T))).collect();
    format!("module {{\n  func.func @f(%arg0: {T}, %arg1: {T}, %arg2: tensor<3xf32>) {{\n{body}    return\n  }}\n}}\n")
}

fn refusal(lines: &[&str]) -> String {
    Program::parse(&function(lines)).unwrap_err().to_string()
}

#[test]
fn lookalikes_keep_their_own_operands_and_attributes() {
    let text = function(&[
        "%0 = stablehlo.subtract %arg0, %arg0 : $T",
        "%1 = stablehlo.subtract %arg0, %0 : $T",
        "%2 = stablehlo.subtract %1, %arg1 : $T",
        "%3 = stablehlo.subtract %1, %arg1 {note = \"%arg0\"} : $T",
        "%4 = stablehlo.subtract %1, %arg1 {note = \"%arg1\"} : $T",
        "%5:2 = stablehlo.optimization_barrier %3, %4 : $T, $T",
        "%6 = stablehlo.subtract %5#1, %5#0 : $T",
        "%7 = stablehlo.compare LT, %6, %2 : ($T, $T) -> tensor<2xi1>",
        "%8 = stablehlo.compare GT, %6, %2 : ($T, $T) -> tensor<2xi1>",
        "%9 = stablehlo.subtract %arg2, %arg2 : tensor<3xf32>",
        "%10 = stablehlo.subtract %2, %6 : $T",
    ]);
    let program = Program::parse(&text).unwrap();
    assert_eq!(program.to_string(), text);
    let mut generic = Vec::new();
    program.print(Form::Generic, &mut generic).unwrap();
    assert_eq!(Program::from_bytes("generic", generic).unwrap().to_string(), text);
}

#[test]
fn a_repeated_line_keeps_its_own_location() {
    let lines = ["a", "b", "c"].map(|name| format!("%{name} = stablehlo.sine %arg0 : $T loc(\"{name}\")"));
    let printed = Program::parse(&function(&lines.each_ref().map(String::as_str))).unwrap().to_string();
    for (number, name) in ["a", "b", "c"].iter().enumerate() {
        assert!(printed.contains(&format!("%{number} = stablehlo.sine %arg0 : {T} loc(\"{name}\")")), "{printed}");
    }
}

#[test]
fn a_repeated_line_is_still_checked() {
    let (first, last) = ("%0 = stablehlo.sine %arg0 : $T", "%9 = stablehlo.sine %arg1 : $T");
    assert!(refusal(&[first, "%1 = stablehlo.sine %arg2 : $T", last]).contains("`%arg2` has the type"));
    assert!(refusal(&[first, "%1 = stablehlo.sine %7 : $T", last]).contains("`%7` is not defined"));
    assert!(refusal(&[first, "%1 = stablehlo.sine %9 : $T", last]).contains("not defined yet"));
    assert!(refusal(&[first, "%1:2 = stablehlo.sine %0 : $T", last]).contains("2 are named"));
    let slice = |number, end| format!("%{number} = stablehlo.slice %arg2 [0:{end}] : (tensor<3xf32>) -> $T");
    assert!(refusal(&[&slice(0, 2), &slice(1, 3), last]).contains("but declares"));
}

#[test]
fn a_function_is_remembered_only_by_all_that_it_looks_at() {
    let program = Program::parse(&function(&[
        "%0 = stablehlo.add %arg0, %arg1 : $T",
        "%1 = stablehlo.add %0, %0 : $T",
        "%2 = stablehlo.add %1, %arg1 : $T",
        "%3 = stablehlo.add %arg2, %arg2 : tensor<3xf32>",
        "\"my.keep\"(%2, %3) : ($T, tensor<3xf32>) -> ()",
    ]))
    .unwrap();
    for (test, count) in [
        ("a == b", 2),
        ("[a].contains(b)", 2),
        ("a.is_argument() && b.is_argument()", 2),
        ("a.use_count == 1 && b.use_count == 2", 2),
        ("a.shape == [3] && b.rank == 1", 1),
        ("a.shape.all(|n| n < b.size + 1) && !(a.size > 2)", 3),
    ] {
        let rules = format!(
            "use stablehlo; fn t(a: Value, b: Value) -> bool {{ {test} }} rule r {{ x + y if t(x, y) => x * y }}"
        );
        let rewrites = Rules::parse(&rules).unwrap().apply(&program).unwrap().rewrites;
        assert_eq!(rewrites, [("r".into(), count)], "{test}");
    }
}

#[test]
fn names_that_share_a_stem_stay_apart() {
    let names = ["%a", "%a1", "%a2", "%a01", "%a11", "%01", "%1", "%arg01", "%a1_", "%a-1"];
    let line = |(index, name): (usize, &&str)| {
        format!("{name} = stablehlo.sine {} : $T", if index == 0 { "%arg0" } else { names[index - 1] })
    };
    let lines: Vec<String> = names.iter().enumerate().map(line).collect();
    let printed = Program::parse(&function(&lines.iter().map(String::as_str).collect::<Vec<_>>())).unwrap().to_string();
    assert!((1..names.len()).all(|n| printed.contains(&format!("%{n} = stablehlo.sine %{} :", n - 1))), "{printed}");
}

#[test]
fn names_that_start_alike_are_told_apart_at_every_length() {
    let names: Vec<String> = (1..=10).flat_map(|length| ["", "1", "2"].map(|end| "a".repeat(length) + end)).collect();
    let chain = |names: &[String]| {
        let line = |(at, name): (usize, &String)| {
            let [near, far] = [1, 4].map(|back| at.checked_sub(back).map_or("arg0", |earlier| &names[earlier]));
            format!("%{name} = stablehlo.subtract %{near}, %{far} : $T")
        };
        let lines: Vec<String> = names.iter().enumerate().map(line).collect();
        function(&lines.iter().map(String::as_str).collect::<Vec<_>>())
    };
    let numbers: Vec<String> = (0..names.len()).map(|number| number.to_string()).collect();
    assert_eq!(Program::parse(&chain(&names)).unwrap().to_string(), chain(&numbers));
}

#[test]
fn ops_that_are_built_alike_keep_their_own_fields() {
    let rule = "use stablehlo; rule r { tanh(x) => {
        let grown = [pad(x, 0){edge_padding_low: [n], edge_padding_high: [1 - n], interior_padding: [0]} for n in [0, 1]];
        let tests = [compare(grown[0], grown[1]){comparison_direction} for comparison_direction in [LT, GT]];
        slice(convert(and(tests[0], tests[1])){elem: f32}){start_indices: [0], limit_indices: [2], strides: [1]}
    } }";
    let program = Program::parse(&function(&["%0 = stablehlo.tanh %arg0 : $T", "\"acme.keep\"(%0) : ($T) -> ()"]));
    let text = Rules::parse(rule).unwrap().apply(&program.unwrap()).unwrap().program.to_string();
    for part in ["low = [0], high = [1]", "low = [1], high = [0]", "compare LT", "compare GT"] {
        assert!(text.contains(part), "{part}: {text}");
    }
}

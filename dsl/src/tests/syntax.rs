use super::{TOUR, shape};
use crate::ast::{ExprKind, ItemKind};
use crate::{MAX_NESTING, parse, parse_expression};

fn kind(source: &str) -> ExprKind {
    parse_expression(source).unwrap().kind
}

fn message(source: &str) -> String {
    parse_expression(source).unwrap_err().remove(0).message
}

#[test]
fn the_tour_parses() {
    let (file, errors) = parse(TOUR);
    assert_eq!((file.items.len(), errors), (40, vec![]));
}

#[test]
fn operators_group_by_precedence() {
    for (bare, grouped) in [
        ("|x| a | b || c && d", "|x| (a | (b || (c && d)))"),
        ("let i in 0..n + 1 && a == b ++ c", "(let i in (0..(n + 1))) && (a == (b ++ c))"),
        ("a - b - c * -d % e", "(a - b) - ((c * (-d)) % e)"),
        ("-y @ f(x)[0] + 1", "(-(y @ ((f(x))[0]))) + 1"),
        ("0..a ++ b < c", "(0..(a ++ b)) < c"),
        ("[..a - [b]]", "[..(a - [b])]"),
        ("{ let a = b && c; let d = a && c }", "{ let a = (b && c); (let d = a) && c }"),
        ("if a { b } else { c } + 1", "(if a { b } else { c }) + 1"),
        ("\"a.b\"(x) -> x.type + y", "(\"a.b\"(x) -> x.type) + y"),
    ] {
        assert_eq!(shape(&kind(bare)), shape(&kind(grouped)), "{bare}");
    }
}

#[test]
fn literals_have_their_values() {
    for (source, value) in [
        ("50_000", ExprKind::Int(50_000)),
        ("0xfe", ExprKind::Int(254)),
        ("-9223372036854775808", ExprKind::Int(i64::MIN)),
        ("-0", ExprKind::Float(-0.0)),
        ("2.5e-3", ExprKind::Float(0.0025)),
        ("1e3", ExprKind::Float(1000.0)),
        ("-inf", ExprKind::Float(f64::NEG_INFINITY)),
        ("~-2", ExprKind::Approximately(-2.0)),
        (r#""a\n\"\x41\u{e9}é""#, ExprKind::Str("a\n\"Aéé".into())),
    ] {
        assert_eq!(shape(&kind(source)), shape(&value));
    }
    assert!(message("9223372036854775808").contains("does not fit"));
    assert!(message("1e999").contains("too large"));
    assert!(message(r#""\q""#).contains("not a valid escape"));
}

#[test]
fn mlir_is_taken_verbatim() {
    for ty in ["tensor<4x?xcomplex<f32>>", "!stablehlo.token", "!a.fn<(i1) -> i1, \">\">"] {
        assert_eq!(kind(ty), ExprKind::MlirType(ty.into()));
    }
    for attribute in ["#tf_type.shape<2>", "dense<[1, 2]> : tensor<2xi32>", "array<i64: 1>"] {
        assert_eq!(kind(attribute), ExprKind::MlirAttribute(attribute.into()));
    }
    assert!(shape(&kind("|dims| !dims.flag")).contains("Unary(Not"));
    assert!(matches!(kind("!body.is_call()"), ExprKind::Unary(..)));
}

#[test]
fn braces_and_contextual_words_are_told_apart() {
    for (source, form) in [
        ("{a: 1}", "Record"),
        ("{\"k\": v}", "Record"),
        ("{..r}", "Record"),
        ("{a}", "Block("),
        ("blocks { x }", "Blocks"),
        ("blocks", "Name"),
        ("match (a, b) { (1, _) => 2 }", "Match"),
        ("match(a, b){if: 1}", "Call"),
        ("stablehlo.if", "Member"),
        ("set", "Name"),
        ("(a,)", "Tuple"),
        ("(..a)", "Tuple"),
    ] {
        assert!(shape(&kind(source)).starts_with(form), "{source}");
    }
}

#[test]
fn an_arm_that_ends_in_a_block_needs_no_comma() {
    let (file, errors) = parse("rule complex<F: C> { a => { b } (c, d) <=> e }");
    let ItemKind::Rule(rule) = &file.items[0].kind else { panic!("{file:?}") };
    assert_eq!((rule.arms.iter().map(|arm| arm.two_way).collect::<Vec<_>>(), errors), (vec![false, true], vec![]));
}

#[test]
fn documentation_goes_to_the_file_and_its_items() {
    let (file, _) = parse("//! Top.\n\n/// One\n// aside\n///\n#[a]\n/// two.\npub use x;\nuse y;");
    assert_eq!([&file.doc, &file.items[0].doc, &file.items[1].doc], ["Top.", "One\n\ntwo.", ""]);
}

#[test]
fn each_mistake_is_reported_once_and_the_items_survive() {
    let source = r#"use stablehlo
rule a { transpose(x => y, g(z) => w }
fn f(x: int) -> int { let y = x  y + 1 }
rule c { a -> b, c = d }
rul d { x => y }
pat p(x) = x.
rule e { f(x) => "abc }
op tf.X(a: Tensor){k: int = 4x3};
test t(x: tensor<4xf32>) by e { x => é }
rule last { f(x){"#;
    let (file, errors) = parse(source);
    let line = |offset| source[..offset].split('\n').count();
    let errors: Vec<_> = errors.iter().map(|error| format!("{}: {}", line(error.span.start), error.message)).collect();
    insta::assert_snapshot!(errors.join("\n"), @r"
    1: expected `;` after this, but the next item begins
    2: expected `)`, found `=>`
    3: expected `;` or `}`, found `y`
    4: expected `=>`, found `->`
    4: expected `=>`, found `=`
    5: expected an item such as `rule`, `pat`, `fn` or `use`, found `rul`
    6: expected a name after this, but the next item begins
    7: this string is not closed on its line
    8: `4x3` is not a number
    9: `é` (U+00E9) can be used only in strings and comments
    10: expected `}` after this, but the text ends
    ");
    assert_eq!(file.items.len(), 9);
    assert!(shape(&file.items[8]).contains(r#"callee: Expr { kind: Name("f")"#));
}

#[test]
fn nesting_is_limited_in_every_direction() {
    for (before, after) in [
        ("(", ")"),
        ("f(", ")"),
        ("[", "]"),
        ("{", "}"),
        ("f{a: ", "}"),
        ("-", ""),
        ("|a| ", ""),
        ("a @ ", ""),
        ("let a = ", ""),
        ("if a { b } else ", ""),
        ("match a { b => ", "}"),
        ("", ".a"),
        ("", "()"),
        ("", " + a"),
        ("", " - match"),
    ] {
        let nest = |depth: usize| format!("{}{{x}}{}", before.repeat(depth), after.repeat(depth));
        assert!(crate::format(&format!("param p = {};", nest(MAX_NESTING / 4))).is_ok(), "{}", nest(2));
        for depth in [MAX_NESTING + 1, 20 * MAX_NESTING] {
            assert!(message(&nest(depth)).contains("levels deep"), "{}", nest(2));
        }
    }
}

#[test]
fn width_is_not_depth() {
    assert!(parse_expression(&format!("[{}]", "a.b + f(c), ".repeat(1000))).is_ok());
    assert!(parse_expression(&format!("a{}", " | b + c".repeat(1000))).is_ok());
}

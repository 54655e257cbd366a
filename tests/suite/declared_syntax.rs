//! Declared ops have the syntax and the encodings of their dialect, and `import-ods` writes their items.

use crate::command::{Folder, rewright};
use crate::regions::assert_in_order;

fn shop() -> Folder {
    let ops = rewright(&["import-ods", "tests/ods/shop.json"], "").success();
    Folder::with(&[("shop/ops.rw", &ops), ("none.rw", "use shop;\nrule never { log(x){label: \"never\"} => erase }")])
}

const SHOP: &str = r#"func.func @main(%x: tensor<4xf32>, %i: index, %k: f32) -> tensor<2xf32> {
  %0 = shop.add %x, %x : tensor<4xf32>
  %1 = shop.add %0, %x mode<far> {note} : tensor<4xf32>
  %2 = shop.tile %1[%i, %i] or %k sizes [2] {axis = 0 : si64} : tensor<4xf32> to tensor<2xf32>
  %3 = shop.tile %2[] sizes [2, 1] : tensor<2xf32> to tensor<2xf32>
  return %3 : tensor<2xf32>
}"#;

#[test]
fn an_import_has_traits_fields_and_formats_and_lists_its_losses() {
    let outcome = rewright(&["import-ods", "tests/ods/shop.json"], "");
    assert_in_order(
        &outcome.stderr,
        &["shop.jump: left out", "shop.log: its verifier is in C++", "`custom<Label>`", "3 ops, 2 with a format"],
    );
    assert_in_order(
        &outcome.success(),
        &[
            "#[pure, commutative]",
            r##"{mode: Enum("#shop.mode<_>", ["near", "far"]) = "near"} -> lhs.type"##,
            "if lhs.type == rhs.type;",
            "op shop.log(value){label: string};",
            "#[pure, segments]",
            "(in_: Tensor, ..offsets: index, ..fill: f32){sizes: array<i32>, axis: si64 = -1, types: ResultTypes}",
        ],
    );
}

#[test]
fn an_import_refuses_what_is_no_dump_and_keeps_a_file_that_exists() {
    for (input, cause) in [("def Op;", "is not JSON"), ("{}", "defines no op"), ("[1]", "defines no op")] {
        assert!(rewright(&["import-ods", "-"], input).failure(2).contains(cause), "{input}");
    }
    let folder = Folder::with(&[("ops.rw", "// mine"), ("shop.json", include_str!("../ods/shop.json"))]);
    assert!(folder.rewright(&["import-ods", "shop.json", "-o", "ops.rw"]).failure(2).contains("exists"));
    assert_eq!(folder.read("ops.rw"), "// mine");
    assert!(folder.rewright(&["import-ods", "shop.json", "--dialect", "shoe"]).failure(2).contains("`shoe`"));
}

#[test]
fn a_format_is_read_and_printed_and_means_what_the_generic_form_does() {
    let folder = shop();
    let print = |module: &str, options: &[&str]| {
        folder.write("in.mlir", module);
        folder.rewright(&[&["apply", "in.mlir", "-r", "none.rw"], options].concat()).success()
    };
    let (custom, generic) = (print(SHOP, &[]), print(SHOP, &["--generic"]));
    assert_in_order(
        &custom,
        &[
            "shop.add %arg0, %arg0 : tensor<4xf32>",
            "shop.add %0, %arg0 mode<far> {note} : tensor<4xf32>",
            "shop.tile %1[%arg1, %arg1] or %arg2 sizes [2] {axis = 0 : si64} : tensor<4xf32> to tensor<2xf32>",
            "shop.tile %2[] sizes [2, 1] : tensor<2xf32> to tensor<2xf32>",
        ],
    );
    assert_in_order(
        &generic,
        &["<{mode = #shop.mode<far>}> {note}", "operandSegmentSizes = array<i32: 1, 2, 1>", "sizes = array<i32: 2>"],
    );
    assert_eq!(print(&generic, &[]), custom);
}

#[test]
fn a_rule_builds_fields_and_segments_as_they_are_declared() {
    let folder = shop();
    folder.write("in.mlir", SHOP);
    let rules = r#"use shop;
        rule far { add(x, x){mode: "near"} => add(x, x){mode: "far"} }
        rule bare { tile(x, [i, _], [_]){sizes, axis, types} => tile(x, [i], []){sizes: sizes ++ [7], axis: axis + 3, types} }"#;
    folder.write("my.rw", rules);
    assert_in_order(
        &folder.rewright(&["apply", "in.mlir", "-r", "my.rw", "--generic"]).success(),
        &["#shop.mode<far>", "#shop.mode<far>", "axis = 3 : si64", "array<i32: 1, 1, 0>", "sizes = array<i32: 2, 7>"],
    );
}

#[test]
fn a_field_of_a_plain_kind_is_built_as_the_matched_op_has_it() {
    let rules = "#[pure] op toy.turn(x: Tensor){perms: [int], axis: int} -> x.type;
        rule count_from_start { toy.turn(x){perms, axis} if axis < 0 => toy.turn(x){perms: perms.reversed(), axis: axis + 2} }";
    let module = r#"func.func @main(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
      %y = "toy.turn"(%x) {axis = -1 : si64, perms = array<i32: 0, 1>} : (tensor<2x2xf32>) -> tensor<2x2xf32>
      return %y : tensor<2x2xf32>
    }"#;
    let printed = Folder::with(&[("in.mlir", module), ("my.rw", rules)]).rewright(&["apply", "in.mlir", "-r", "my.rw"]);
    assert_in_order(&printed.success(), &["axis = 1 : si64", "perms = array<i32: 1, 0>"]);
}

#[test]
fn a_format_that_cannot_be_used_is_an_error_in_its_file() {
    for format in ["$y attr-dict `:` type($x)", "$x (`,` attr-dict `:` type($x)", "$x custom<Own>($x)"] {
        let folder = Folder::with(&[("my.rw", &format!("#[format(\"{format}\")] op toy.id(x: Tensor) -> x.type;"))]);
        assert!(folder.rewright(&["check", "my.rw"]).failure(2).contains("this format cannot be used"), "{format}");
    }
}

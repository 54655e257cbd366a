//! `--via` reads and writes custom forms through the user's own tool. Here that is a script which knows one op.

#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::command::Folder;

const TOOL: &str = r#"#!/bin/sh
case "$*" in
  *--mlir-print-op-generic*) sed 's/toy.twice \(%[a-z0-9]*\)/"toy.twice"(\1) : (i32) -> i32/' ;;
  *) sed 's/"toy.twice"(\(%[a-z0-9]*\)).*/toy.twice \1/' ;;
esac
"#;

const MODULE: &str = "func.func @main(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = arith.addi %x, %zero : i32
  %y = toy.twice %sum
  return %y : i32
}";

fn folder(tool: &str) -> Folder {
    let folder =
        Folder::with(&[("in.mlir", MODULE), ("my.rw", "use arith; rule zero { x + 0 => x }"), ("toy-opt", tool)]);
    fs::set_permissions(folder.path("toy-opt"), Permissions::from_mode(0o755)).unwrap();
    folder
}

#[test]
fn an_unknown_custom_form_goes_through_the_tool_both_ways() {
    let folder = folder(TOOL);
    assert!(folder.rewright(&["apply", "in.mlir", "-r", "my.rw"]).failure(2).contains("--via"));
    let apply = ["apply", "in.mlir", "-r", "my.rw", "--via", "./toy-opt"];
    assert!(folder.rewright(&apply).success().contains("= toy.twice %arg0\n"));
    assert!(folder.rewright(&[&apply[..], &["--generic"]].concat()).success().contains("\"toy.twice\"(%arg0)"));
}

#[test]
fn a_tool_that_fails_is_named_and_nothing_is_written() {
    let refuses_output =
        "#!/bin/sh\ncase \"$*\" in *generic*) echo 'module {}' ;; *) echo 'no good' >&2; exit 1 ;; esac";
    for (script, tool, cause) in [
        (refuses_output, "./toy-opt", "no good"),
        ("#!/bin/sh\ntrue", "./toy-opt", "printed nothing"),
        (TOOL, "./absent-opt", "absent-opt"),
    ] {
        let folder = folder(script);
        let report = folder.rewright(&["apply", "in.mlir", "-r", "my.rw", "--via", tool, "-o", "in.mlir"]).failure(2);
        assert!(report.contains(cause), "{report}");
        assert_eq!(folder.read("in.mlir"), MODULE);
    }
}

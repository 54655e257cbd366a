//! No command destroys a file that it reads, one that is not its own, or one of its outputs with another.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use crate::command::Folder;

const MODULE: &str = "func.func @main(%x: tensor<f32>) -> tensor<f32> { return %x : tensor<f32> }\n";

fn project() -> Folder {
    let folder = Folder::with(&[
        ("in.mlir", MODULE),
        ("other.mlir", MODULE),
        ("handwritten", MODULE),
        ("my.rw", "use stablehlo; use \"helpers.rw\"; rule add_zero { x + 0 => x }"),
        ("helpers.rw", ""),
        ("unused.rw", "use stablehlo;"),
        ("notes.txt", "module systems, and what I think of them"),
        ("index.html", "<!doctype html><html lang=\"en\"><title>Mine</title>"),
    ]);
    folder.write("exported.bin", include_bytes!("../bytecode/exported.bin"));
    let setup =
        "rewright run in.mlir -o x.npz && rewright run in.mlir -o x.npy && rewright fuzz my.rw --cases 20 --save found;
        ln -s in.mlir link && ln -s new dangling && ln -s . here && ln in.mlir hard && ln -s notes.txt notes.mlir";
    folder.shell(setup).success();
    folder
}

fn contents(folder: &Folder) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = folder.path("").read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
}

#[track_caller]
fn assert_refused(why: &str, lines: &[&str]) {
    let folder = project();
    let before = contents(&folder);
    for line in lines {
        let outcome = folder.shell(&format!("rewright {line}"));
        assert_eq!((outcome.status, outcome.stdout.as_str()), (Some(2), ""), "{line}: {}", outcome.stderr);
        assert!(outcome.stderr.contains(why), "{line}: {}", outcome.stderr);
        assert!(contents(&folder) == before, "{line}");
    }
}

#[test]
fn what_is_read_is_not_written_under_any_name() {
    let lines = [
        "apply -r none in.mlir --report in.mlir",
        "apply -r none in.mlir --report ./here/link",
        "apply -r none link --report hard",
        "apply -r none --report in.mlir < in.mlir",
        "run in.mlir -o in.mlir",
        "run - -o link < hard",
    ];
    assert_refused("it is the module that is read", &lines);
    let lines = [
        "apply in.mlir -r my.rw -o my.rw",
        "apply in.mlir -r my.rw -o helpers.rw",
        "run in.mlir --meanings my.rw -o helpers.rw",
    ];
    assert_refused("it is a rule file in use", &lines);
    assert_refused("it is read by `--link`", &["apply -r none in.mlir --link other.mlir -o other.mlir"]);
    let lines = ["run in.mlir --input x.npz -o ./x.npz", "apply -r none in.mlir --verify --input x.npy -o x.npy"];
    assert_refused("it is read by `--input`", &lines);
}

#[test]
fn two_outputs_do_not_share_a_place() {
    let lines = [
        "apply -r none in.mlir -o new --report new",
        "apply -r none in.mlir -o here/new --report dangling",
        "apply -r none in.mlir -o in.mlir --report in.mlir",
        "apply -r none in.mlir --report -",
        "apply -r none in.mlir --report /dev/fd/1",
        "apply -r none in.mlir --report notes.txt >> notes.txt",
        "run in.mlir --json -o /dev/stdout",
    ];
    assert_refused("it already takes", &lines);
}

#[test]
fn a_file_of_another_kind_is_not_replaced() {
    let lines = [
        "apply -r none in.mlir -o new --report other.mlir",
        "apply -r none in.mlir --report index.html",
        "apply -r none in.mlir -o unused.rw",
        "apply -r none in.mlir -o notes.txt",
        "apply -r none in.mlir -o notes.mlir",
        "apply -r none in.mlir -o x.npz",
        "apply -r none in.mlir -o exported.bin",
        "apply -r none in.mlir --emit portable -o x.npz",
        "run in.mlir -o notes.txt",
        "run in.mlir -o other.mlir",
        "run in.mlir -o found/add_zero.npz",
    ];
    assert_refused("is not an earlier output of that kind", &lines);
}

#[test]
fn a_report_with_nowhere_to_go_stops_the_run_before_it_starts() {
    let lines =
        ["apply -r none in.mlir -o new --report absent/page.html", "apply -r none in.mlir -o new --report found"];
    assert_refused("cannot write", &lines);
}

#[test]
fn earlier_outputs_empty_files_devices_and_pipes_are_written() {
    let folder = project();
    folder.write("located.mlir", "func.func @main(%x: f32 loc(\"x\")) { return loc(\"here\") }");
    for line in [
        "rewright apply -r none in.mlir -o text --report page",
        "rewright apply -r none in.mlir -o text --generic",
        "rewright apply -r none located.mlir -o text",
        "rewright apply -r none in.mlir -o text --emit portable",
        "rewright apply -r none exported.bin --emit portable -o again.bin",
        "rewright apply -r none handwritten -o ./handwritten",
        "cp in.mlir piped && rewright apply -r none -o piped < piped",
        "rewright run in.mlir -o results && rewright run in.mlir -o x.npy",
        ": > a; : > b; : > c; rewright apply -r none in.mlir -o a --report b && rewright run in.mlir -o c",
        "rewright apply -r none in.mlir -o /dev/null --report /dev/null",
        "rewright apply -r none in.mlir -o /dev/null --report /dev/stdout | grep -q doctype",
        "rewright apply -r none in.mlir -o /dev/fd/3 3>> notes.txt && grep -q systems notes.txt",
    ] {
        let outcome = folder.shell(&format!("{line} && {line}"));
        assert_eq!(outcome.status, Some(0), "{line}: {}", outcome.stderr);
    }
}

#[test]
fn a_counterexample_goes_beside_a_file_of_its_name_and_over_its_own() {
    for suffix in ["mlir", "rewritten.mlir", "npz"] {
        let (folder, mine) = (project(), format!("add_zero.{suffix}"));
        fs::copy(folder.path(if suffix == "npz" { "x.npz" } else { "in.mlir" }), folder.path(&mine)).unwrap();
        let before = contents(&folder);
        for _ in 0..2 {
            let said = folder.shell("rewright fuzz my.rw --cases 20 --save .").failure(1);
            assert!(
                said.contains("Saved as ./add_zero.2.mlir, ./add_zero.2.rewritten.mlir, ./add_zero.2.npz"),
                "{said}"
            );
            let after = contents(&folder);
            assert!(after.len() == before.len() + 3 && before.iter().all(|(path, bytes)| after[path] == *bytes));
        }
    }
}

#[test]
fn rules_of_one_name_keep_a_counterexample_each() {
    let folder = project();
    folder.write("twin.rw", "use stablehlo; rule add_zero { abs(x) if x.is_int() => x }");
    folder.shell("rewright fuzz my.rw twin.rw --cases 20 --save found").failure(1);
    assert!(folder.read("found/add_zero.mlir").contains("stablehlo.add"));
    assert!(folder.read("found/add_zero.2.mlir").contains("stablehlo.abs"));
}

#[test]
fn no_part_of_a_replaced_counterexample_stays() {
    let folder = project();
    folder.write(
        "my.rw",
        "use stablehlo; rule add_zero { transpose(x){..} if x.rank == 2 && x.shape[0] != x.shape[1] => x }",
    );
    folder.shell("rewright fuzz my.rw --cases 20 --save found").failure(1);
    assert_eq!(folder.shell("ls found").success(), "add_zero.mlir\n");
}

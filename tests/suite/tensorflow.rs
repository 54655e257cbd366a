//! Runs each `tests/tensorflow/SET/NAME.mlir` through the step of `tf/SET` that its first comments name.
//!
//! `// step:` names the step, and `// library:` a module to link. The output must be the same graph as
//! `NAME.expected.mlir`, unless `// refused:` gives a part of the error that is expected instead.

use std::fs;
use std::path::{Path, PathBuf};

use rewright::{Program, Rules};

use crate::command::rewright;

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn check(set: &str, rules: &Rules, case: &Path) -> Result<(), String> {
    let input = fs::read_to_string(case).unwrap();
    let header = |key: &str| input.lines().find_map(|line| line.strip_prefix(&format!("// {key}: ")));
    let step = format!("{set}:{}", header("step").ok_or("it names no step")?);
    let library = header("library").map(|name| case.with_file_name(name));
    let mut arguments = vec!["apply", case.to_str().unwrap(), "-r", &step];
    arguments.extend(library.iter().flat_map(|path| ["--link", path.to_str().unwrap()]));
    let outcome = rewright(&arguments, "");
    match (header("refused"), outcome.status) {
        (Some(reason), Some(1 | 2)) if outcome.stderr.contains(reason) => return Ok(()),
        (None, Some(0)) => {}
        (_, status) => return Err(format!("it ends with {status:?}\n{}", outcome.stderr)),
    }
    let expected = fs::read_to_string(case.with_extension("expected.mlir")).unwrap();
    let [expected, found] =
        [expected, outcome.stdout].map(|text| rules.canonical_text(&Program::parse(&text).unwrap()));
    if expected == found { Ok(()) } else { Err(format!("expected\n{expected}found\n{found}")) }
}

#[test]
fn every_case_gives_what_is_expected() {
    let (mut failures, mut count) = (Vec::new(), 0);
    for folder in entries(Path::new("tests/tensorflow")).into_iter().filter(|path| path.is_dir()) {
        let set = format!("tf/{}", folder.file_name().unwrap().display());
        let rules = Rules::load(&set).unwrap();
        let is_input = |path: &PathBuf| path.with_extension("").extension().is_none();
        for case in entries(&folder).into_iter().filter(is_input) {
            failures.extend(check(&set, &rules, &case).err().map(|why| format!("{}: {why}", case.display())));
            count += 1;
        }
    }
    assert!(count > 0 && failures.is_empty(), "{} of {count} cases fail\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn meanings_compute_what_tensorflow_does() {
    let path = "tests/tensorflow/meanings.mlir";
    let outcome = rewright(&["run", path, "--meanings", "tf/quant-lift", "--meanings", "tf/tensor-list"], "");
    assert!(!outcome.stderr.contains("opaque"), "{}", outcome.stderr);
    let functions = fs::read_to_string(path).unwrap().matches("func.func").count();
    assert_eq!(outcome.success().matches("checks passed").count(), functions);
}

#[test]
fn an_unknown_size_that_turns_out_to_be_one_is_broadcast() {
    let module = r#"func.func @main() -> tensor<?xi32> {
  %two = stablehlo.constant dense<[1, 2]> : tensor<2xi32>
  %one = stablehlo.constant dense<5> : tensor<1xi32>
  %a = tensor.cast %two : tensor<2xi32> to tensor<?xi32>
  %b = tensor.cast %one : tensor<1xi32> to tensor<?xi32>
  %sum = "tf.Add"(%a, %b) : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  return %sum : tensor<?xi32>
}"#;
    assert!(rewright(&["run", "-", "--meanings", "tf/ops"], module).success().contains("[6, 7]"));
}

//! Help, and mistakes on the command line.

use crate::command::{Folder, rewright};

#[test]
fn help_lists_commands_and_exit_statuses() {
    let help = rewright(&["--help"], "").success();
    assert!(help.contains("Rewrite a module and print it") && help.contains("Exit status"), "{help}");
}

#[test]
fn a_misspelt_option_gets_a_suggestion() {
    assert!(rewright(&["apply", "--generik"], "").failure(2).contains("--generic"));
}

#[test]
fn a_missing_input_is_named_and_the_output_is_kept() {
    let folder = Folder::with(&[("out.mlir", "precious")]);
    let report = folder.rewright(&["apply", "absent.mlir", "-r", "none", "-o", "out.mlir"]).failure(2);
    assert!(report.starts_with("Error: cannot read absent.mlir: "), "{report}");
    assert_eq!(folder.read("out.mlir"), "precious");
}

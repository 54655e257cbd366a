//! `rewright fmt` and `rewright completions`.

use crate::command::{Folder, rewright};

const UNTIDY: &str = "rule r{a=>b}";
const TIDY: &str = "rule r { a => b }\n";

#[test]
fn check_shows_a_diff_and_changes_nothing() {
    let folder = Folder::with(&[("a.rw", UNTIDY), ("b.rw", TIDY)]);
    let outcome = folder.rewright(&["fmt", "--check", "a.rw", "b.rw"]);
    assert!(outcome.stdout.contains(&format!("+{TIDY}")), "{outcome:?}");
    assert_eq!(outcome.failure(1), "Error: a.rw is not formatted\n");
    assert_eq!(folder.read("a.rw"), UNTIDY);
    assert_eq!(folder.rewright(&["fmt", "--check", "b.rw"]).success(), "");
}

#[test]
fn a_folder_is_formatted_around_a_file_with_errors() {
    let broken = "rule r { a => }";
    let folder = Folder::with(&[("rules/a.rw", broken), ("rules/deep/b.rw", UNTIDY), ("rules/c.txt", UNTIDY)]);
    assert!(folder.rewright(&["fmt", "rules"]).failure(2).contains("a.rw:1:15"));
    assert_eq!(["rules/a.rw", "rules/deep/b.rw", "rules/c.txt"].map(|name| folder.read(name)), [broken, TIDY, UNTIDY]);
}

#[test]
fn standard_input_is_filtered_and_keeps_its_line_ends() {
    assert_eq!(rewright(&["fmt", "-"], TIDY).success(), TIDY);
    assert_eq!(rewright(&["fmt", "-"], "use  a;\r\nuse b;").success(), "use a;\r\nuse b;\r\n");
}

#[test]
fn completions_know_the_options() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(rewright(&["completions", shell], "").success().contains("split-input-file"), "{shell}");
    }
}

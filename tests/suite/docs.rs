//! The examples in the docs run, and the pages that are generated are current.

use std::fs;

use crate::command::{Folder, rewright};

/// Each fenced block of a page, as its language and its text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
}

fn pages() -> Vec<(String, String)> {
    let paths = fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path()).chain(["README.md".into()]);
    let markdown = paths.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    markdown.map(|path| (path.display().to_string(), fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn every_example_runs_as_written() {
    let commands: usize = pages().iter().map(|(name, page)| follow(name, page, |_, _| {})).sum();
    assert!(commands >= 7, "only {commands} commands were found");
}

#[test]
#[cfg(unix)]
#[ignore = "needs MLIR's tools"]
fn mlir_takes_part_in_the_tutorial_on_dialects() {
    let page = fs::read_to_string("docs/own-dialect.md").unwrap();
    let mut scripts = 0;
    follow("own-dialect", &page, |folder, script| {
        folder.shell(&format!("set -e\n{script}")).success();
        if scripts == 0 {
            let imported = folder.read("acme/ops.rw");
            assert!(imported.contains("op acme.shift"));
            imported.lines().for_each(|line| assert!(page.contains(line.trim_end_matches(';')), "{line}"));
        }
        scripts += 1;
    });
    assert_eq!(scripts, 3);
}

/// Goes through a page, and gives the number of its commands. `shell` gets its scripts.
///
/// A block of rules that starts with `// NAME.rw` is saved under that name, for the commands after it.
/// Any other must check and pass its tests and, on the pages that teach the language, survive the fuzzer.
fn follow(name: &str, page: &str, mut shell: impl FnMut(&Folder, &str)) -> usize {
    let (folder, mut commands) = (Folder::with(&[]), 0);
    for example in fs::read_dir("examples").unwrap().map(|entry| entry.unwrap().path()) {
        folder.write(example.to_str().unwrap(), fs::read(&example).unwrap());
    }
    for (language, text) in blocks(page) {
        let file = text.lines().next().and_then(|line| line.strip_prefix("// ")).filter(|line| line.ends_with(".rw"));
        match (language, file) {
            ("rw", Some(file)) => folder.write(file, text),
            ("rw", None) => {
                folder.write("example.rw", text);
                let tests = text.contains("\ntest ").then_some(&["test", "example.rw"][..]);
                let teaches = ["README", "language", "dialects"].iter().any(|page| name.contains(page));
                let fuzz = (teaches && text.contains("use stablehlo"))
                    .then_some(&["fuzz", "example.rw", "--only", "rules", "--cases", "20"][..]);
                for command in [&["check", "example.rw"][..]].into_iter().chain(tests).chain(fuzz) {
                    let outcome = folder.rewright(command);
                    assert_eq!(outcome.status, Some(0), "{name}:\n{text}\n{}", outcome.stderr);
                }
            }
            ("console", _) => {
                commands += text.split("$ rewright ").skip(1).map(|session| replay(&folder, name, session)).count()
            }
            ("sh", _) => shell(&folder, text),
            _ => {}
        }
    }
    commands
}

/// Runs a command, and looks for each line that follows it in what it prints. `…` stands for anything.
fn replay(folder: &Folder, page: &str, session: &str) {
    let (command, shown) = session.split_once('\n').unwrap();
    let outcome = folder.rewright(&command.split_whitespace().collect::<Vec<_>>());
    assert!(matches!(outcome.status, Some(0 | 1)), "{page}: {command}\n{}", outcome.stderr);
    let printed = outcome.stdout + &outcome.stderr;
    for part in shown.lines().flat_map(|line| line.split('…')).map(str::trim) {
        assert!(printed.contains(part), "{page}: `rewright {command}` does not print `{part}`:\n{printed}");
    }
}

#[test]
fn generated_pages_are_current() {
    for page in ["rules", "builtins", "ops"] {
        let is_current =
            rewright(&["reference", page], "").success() == fs::read_to_string(format!("docs/{page}.md")).unwrap();
        assert!(is_current, "run `rewright reference {page} > docs/{page}.md`");
    }
}

#[test]
fn the_page_of_commands_names_every_command_and_option() {
    let page = fs::read_to_string("docs/commands.md").unwrap();
    let help = rewright(&["--help"], "").success();
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    for command in
        listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).filter(|word| !["help", ""].contains(word))
    {
        assert!(page.contains(&format!("`{command}")), "{command}");
        let help = rewright(&[command, "-h"], "").success();
        let options = help
            .lines()
            .filter(|line| line.trim_start().starts_with('-') && !line.starts_with("        "))
            .filter_map(|line| line.split(' ').find(|word| word.starts_with("--")));
        for option in options.filter(|option| !["--help", "--stdio"].contains(option)) {
            assert!(page.contains(option), "{command} {option}");
        }
    }
}

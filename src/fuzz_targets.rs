//! What the cargo-fuzz targets in fuzz/ call, and the tests that replay their findings. Each takes any bytes, and
//! panics only on a bug.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::LazyLock;

use crate::fuzz::sets::{self, Campaign};
use crate::lang::Loader;
use crate::{Form, Program, Rules, Version, driver, test_items};

/// Parses, formats and checks a rule file, and builds the inputs of its tests.
pub fn rules(bytes: &[u8]) {
    let Ok(source) = str::from_utf8(bytes) else { return };
    if dsl::parse(source).1.is_empty() {
        let formatted = dsl::format(source).expect("a file that parses can be formatted");
        assert_eq!(dsl::format(&formatted).as_ref(), Ok(&formatted), "formatting settles at once");
    }
    let mut loader = Loader::new(&|_| Err(ErrorKind::NotFound.into()));
    loader.load_text(Path::new("fuzzed.rw"), source.into());
    let (library, errors) = loader.check(&[]);
    errors.iter().chain(&library.warnings).for_each(|diagnostic| drop(diagnostic.render(false)));
    if errors.is_empty() {
        let library = crate::rewrite::link(library);
        library.tests.iter().for_each(|test| drop(test_items::input(&library, test)));
    }
}

/// Reads MLIR text. What is accepted must print, in both forms, as something that reads back the same.
pub fn text(bytes: &[u8]) {
    let Some(program) = read(bytes) else { return };
    for form in [Form::Custom, Form::Generic] {
        let print = |program: &Program| {
            let mut printed = Vec::new();
            program.print(form, &mut printed).expect("a vector takes any bytes");
            String::from_utf8_lossy(&printed).into_owned()
        };
        let reread = |text: &str| print(&Program::parse(text).unwrap_or_else(|error| panic!("{error}\n{text}")));
        // Reading gives some block arguments a location, so it is the second printing that must last.
        let printed = reread(&print(&program));
        assert_eq!(reread(&printed), printed);
        // A line that ends in a space is parsed in full, and never taken for a repeat of another.
        // An unknown attribute keeps the space, if it spans lines.
        let spaced = |text: &str| text.replace(">\n    %", "> \n    %");
        assert_eq!(spaced(&reread(&spaced(&printed))), spaced(&printed));
    }
}

/// Reads bytecode. What is accepted must read back from text and, if it can be written as one, from an artifact.
pub fn bytecode(bytes: &[u8]) {
    let Some(program) = mlir::bytecode::is_bytecode(bytes).then(|| read(bytes)).flatten() else { return };
    Program::parse(&program.to_string()).unwrap_or_else(|error| panic!("{error}\n{program}"));
    if let Ok(artifact) = program.to_portable(Version::NEWEST) {
        Program::from_bytes("artifact", artifact).unwrap_or_else(|error| panic!("{error}"));
    }
}

/// Imports TableGen's JSON. What comes out must be a rule file without errors.
pub fn ods(bytes: &[u8]) {
    let Ok(source) = crate::encoding::decode("fuzzed.json", bytes.to_vec()) else { return };
    let Ok(imported) = crate::ods::import(&source, None).map_err(|error| error.render(false)) else { return };
    Rules::parse(&imported.text).unwrap_or_else(|error| panic!("{error}"));
}

/// Runs `optimize` on the random program that the bytes stand for, and compares on the interpreter.
pub fn pipeline(bytes: &[u8]) {
    static CAMPAIGN: LazyLock<Campaign> = LazyLock::new(|| {
        let (library, selected) = driver::load(&["optimize".into()], &[]).expect("the bundled rules load");
        Campaign::new(&library, &selected[0].1)
    });
    static BANK: LazyLock<sets::Bank> = LazyLock::new(|| CAMPAIGN.bank(0));
    let seeds: Vec<u64> = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word).into()).collect();
    let Some((&seed, groups)) = seeds.split_first() else { return };
    if let Some(found) = CAMPAIGN.check(&BANK, seed, &groups[..groups.len().min(sets::MOST_SEEDS)]) {
        panic!("{}{}", found.diagnostic, found.evidence);
    }
}

fn read(bytes: &[u8]) -> Option<Program> {
    Program::from_bytes("fuzzed", bytes.to_vec()).map_err(|error| error.render(false)).ok()
}

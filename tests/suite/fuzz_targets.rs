//! The cargo-fuzz targets, on their seeds and on all that they have found.

use std::fs;
use std::path::Path;

use rewright::fuzz_targets;

fn replay(target: fn(&[u8]), folder: &str, extension: &str) {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect();
    assert!(!paths.is_empty(), "{folder} has no .{extension} file");
    for path in paths {
        println!("{}", path.display());
        target(&fs::read(path).unwrap());
    }
}

#[test]
fn the_seeds_pass() {
    replay(fuzz_targets::rules, "rules", "rw");
    replay(fuzz_targets::text, "tests/suite/text", "mlir");
    replay(fuzz_targets::bytecode, "tests/bytecode", "mlirbc");
    replay(fuzz_targets::ods, "tests/ods", "json");
}

#[test]
fn what_was_found_stays_mended() {
    replay(fuzz_targets::bytecode, "fuzz/found", "mlirbc");
    replay(fuzz_targets::ods, "fuzz/found", "json");
}

#[test]
fn a_few_programs_pass_through_optimize() {
    (0..20).for_each(|byte| fuzz_targets::pipeline(&[byte; 8]));
}

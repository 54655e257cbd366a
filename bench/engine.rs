//! `cargo bench`: parsing, matching, both drivers and the interpreter, on models of the corpus.

use std::hint::black_box;

use divan::Bencher;
use divan::counter::BytesCount;
use rewright::{Driver, Form, Program, Rules};

const MODELS: [&str; 3] = ["bert", "resnet50", "gpt2_train"];

fn main() {
    divan::main();
}

fn path(model: &str) -> String {
    format!("{}/bench/judges/corpus/models/{model}.mlir", env!("CARGO_MANIFEST_DIR"))
}

fn text(model: &str) -> String {
    std::fs::read_to_string(path(model)).unwrap()
}

fn rewrite(bencher: Bencher<'_, '_>, rules: &Rules, model: &str) {
    let program = Program::parse(&text(model)).unwrap();
    bencher.bench(|| rules.apply(&program).unwrap());
}

#[divan::bench(args = MODELS)]
fn parse_and_verify(bencher: Bencher<'_, '_>, model: &str) {
    let text = text(model);
    bencher.counter(BytesCount::of_str(&text)).bench(|| Program::parse(black_box(&text)).unwrap());
}

#[divan::bench(args = MODELS)]
fn print(bencher: Bencher<'_, '_>, model: &str) {
    let program = Program::parse(&text(model)).unwrap();
    bencher.bench(|| program.print(Form::Custom, &mut std::io::sink()).unwrap());
}

#[divan::bench]
fn compile_optimize() -> Rules {
    Rules::load("optimize").unwrap()
}

/// On its own output no rule applies, so this is the cost of matching alone.
#[divan::bench(args = MODELS)]
fn match_everything(bencher: Bencher<'_, '_>, model: &str) {
    let rules = compile_optimize();
    let settled = rules.apply(&Program::parse(&text(model)).unwrap()).unwrap().program;
    bencher.bench(|| rules.apply(&settled).unwrap());
}

#[divan::bench(args = MODELS)]
fn greedy(bencher: Bencher<'_, '_>, model: &str) {
    rewrite(bencher, &compile_optimize(), model);
}

#[divan::bench(args = MODELS, sample_count = 10)]
fn egraph(bencher: Bencher<'_, '_>, model: &str) {
    rewrite(bencher, &Rules::builder().load("optimize").driver(Driver::Egraph).compile().unwrap(), model);
}

/// Through the command, so it includes reading the module.
#[divan::bench(args = MODELS, sample_count = 10)]
fn interpret(bencher: Bencher<'_, '_>, model: &str) {
    let folder = tempfile::tempdir().unwrap();
    let command = [
        "rewright".into(),
        "run".into(),
        path(model).into(),
        "-o".into(),
        folder.path().join("out.npz").into_os_string(),
    ];
    bencher.bench(|| assert_eq!(rewright::cli::run(command.clone()), 0));
}

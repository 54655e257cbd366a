//! `test` items: an example, and what some rules must make of it.

pub mod canonical;

use std::path::Path;
use std::sync::Arc;

use ir::diagnostic::{Diagnostic, Source};
use ir::ops::Purpose;
use ir::{Attr, Block, Dict, Module, NewOp, Op, Point, Type, Value, edit, name};
use similar::TextDiff;
use smallvec::SmallVec;

use crate::driver::{Progress, Rules};
use crate::error::Error;
use crate::lang::library::Test;
use crate::lang::tree::Expr;
use crate::lang::{FileId, Library, RuleId, Stage};
use crate::program::Program;
use crate::rewrite::{Coerce, Eval, Evaluator, Frames, Home, Rewriter, Stop, Val};

/// The tests of a file and of its topic folder. With `only`, those that run some of these stages' rules.
pub fn selected<'l>(library: &'l Library, file: FileId, only: Option<&[Stage]>) -> impl Iterator<Item = &'l Test> {
    let folder = Path::new(&library.files[file].source.name).with_extension("");
    let is_ours =
        move |other: FileId| other == file || Path::new(&library.files[other].source.name).starts_with(&folder);
    let is_wanted = move |test| only.is_none_or(|stages| stages.iter().any(|stage| runs_any(test, stage.rules())));
    library.tests.iter().filter(move |test| is_ours(test.span.file) && is_wanted(test))
}

pub fn runs_any(test: &Test, rules: &[RuleId]) -> bool {
    test.stages.iter().flat_map(Stage::rules).any(|rule| rules.contains(rule))
}

/// The program that a test starts from: a public `@main` of the test's parameters.
pub fn input(library: &Library, test: &Test) -> Result<Program, Error> {
    build(library, test, &test.input, None)
}

/// Runs the rules of `test`, whatever their numerics, and compares the result with what it expects.
pub fn run(library: &Arc<Library>, test: &Test) -> Result<(), Error> {
    let mut program = input(library, test)?;
    let expected = match &test.expected {
        Some(expected) => build(library, test, expected, Some(&program.module))?,
        None => program.clone(),
    };
    let mut progress = Progress::new(library);
    let applied = Rules::from_stages(Arc::clone(library), test.stages.clone()).apply_with(&mut program, &mut progress);
    applied.map_err(|error| failure(library, test, "cannot be rewritten", error.diagnostics()))?;
    let [expected, found] = [expected, program].map(|program| canonical::text(library, program));
    if expected == found {
        return Ok(());
    }
    let diff = TextDiff::from_lines(&expected, &found)
        .unified_diff()
        .context_radius(8)
        .header("expected", "found")
        .to_string();
    let problem = match (&test.expected, progress.rewrites) {
        (None, _) => "is changed",
        (Some(_), 0) => "is not rewritten: no rule matches",
        (Some(_), _) => "gives another result",
    };
    Err(failure(library, test, problem, &[Diagnostic::error(format!("the programs differ\n{}", diff.trim_end()))]))
}

fn failure(library: &Library, test: &Test, problem: &str, causes: &[Diagnostic]) -> Error {
    let report = Diagnostic::error(format!("the test `{}` {problem}", test.name));
    Error::failed_check([library.label(report, test.span, "this test")].into_iter().chain(causes.iter().cloned()))
}

fn result_types(module: &Module) -> Vec<Type> {
    let main = module.lookup_in(module.body(), name!("main"));
    let signature = main.and_then(|main| module.attr(main, "function_type")?.as_type()?.signature());
    signature.map_or_else(Vec::new, |(_, results)| results.to_vec())
}

fn main_block(module: &Module) -> Option<Block> {
    edit::entry_block(module, module.lookup_in(module.body(), name!("main"))?)
}

/// A number among the values of `body` becomes a constant, as it would in place of that result of `input`.
fn build(library: &Library, test: &Test, body: &Expr, input: Option<&Module>) -> Result<Program, Error> {
    let like = &input.map(result_types).unwrap_or_default();
    let last = input.and_then(|input| Some(input.name(input.previous(input.last_op(main_block(input)?)?)?)));
    let home =
        Home(last.map_or(library.files[test.span.file].operators, |op| library.home(Some(test.span.file), op)), None);
    let mut module = Module::new(&library.registry);
    let main = module.create_op(NewOp {
        fields: signature(test, &[]),
        regions: 1,
        ..NewOp::new(library.registry.op_for(Purpose::Function), &[], &[])
    });
    let block = module.create_block(&test.parameters);
    module.append_block(module.region(main, 0), block);
    module.insert(Point::End(module.body()), main);
    let arguments: Vec<Val> = module.arguments(block).iter().copied().map(Val::Value).collect();
    let mut rewriter = Rewriter::new(library, &mut module);
    rewriter.state.scope = main;
    let built = rewriter.in_frame(test.slots, arguments, |rewriter| {
        rewriter.build_at(Point::End(block), Some(home), |evaluator| {
            let value = evaluator.eval(body)?;
            give_back(evaluator, &value, like)
        })
    });
    let terminator = built.map_err(|stop| {
        let (message, span) = match stop {
            Stop::Undefined(why) => (format!("has no value: {why}"), None),
            Stop::Fault(fault) => (fault.message, fault.spans.first().copied()),
        };
        let report = Diagnostic::error(format!("the test `{}` {message}", test.name));
        Error::failed_check([library.label(report, span.unwrap_or(body.span), "here")])
    })?;
    let fields = module.fields(main).merged(&signature(test, &module.operand_types(terminator)));
    module.set_attributes(main, fields, module.attrs(main).clone());
    Program::verified(module, Source::new(&test.name, ""))
        .map_err(|error| failure(library, test, "builds an invalid program", error.diagnostics()))
}

fn give_back(evaluator: &mut Evaluator<'_>, value: &Val, like: &[Type]) -> Eval<Op> {
    let mut leaves = SmallVec::new();
    if !matches!(value, Val::None | Val::Erase) {
        evaluator.flatten(value, &mut leaves);
    }
    let result = |(position, leaf): (usize, &Val)| match like.get(position) {
        Some(&ty) if leaf.is_number() => evaluator.build_splat(ty, leaf),
        _ => evaluator.value(leaf),
    };
    let results: Vec<Value> = leaves.iter().enumerate().map(result).collect::<Eval<_>>()?;
    let exit = NewOp::new(evaluator.library.registry.op_for(Purpose::Return), &results, &[]);
    Ok(evaluator.transaction()?.create(exit))
}

fn signature(test: &Test, results: &[Type]) -> Dict {
    let ty = Type::function(&test.parameters, results);
    Dict::from_iter([("sym_name", Attr::string("main")), ("function_type", Attr::Type(ty))])
}

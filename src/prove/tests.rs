//! Holds each op's run on terms to its run on numbers.

use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use interp::{Numerics, Options};
use ir::ops::{Datum, Grid, OpDef, Traits};
use ir::tensor::Term;
use itertools::Itertools;
use symbolic::{Answer, Decider, Goal, Session};

use crate::fuzz::data::Numbers;
use crate::fuzz::entry;
use crate::fuzz::generate::main_of;
use crate::fuzz::report::printed;
use crate::fuzz::search::Search;
use crate::fuzz::subject::{Case, Subject};
use crate::fuzz::vary::Corpus;
use crate::lang::{ArmId, Loader};
use crate::rewrite::link;

fn elements(session: &Session, data: &[Datum]) -> Vec<Term> {
    let mut all = Vec::new();
    data.iter().for_each(|datum| datum.for_each_tensor(&mut |tensor| all.extend(session.elements(tensor))));
    all
}

/// Whether the terms, at some inputs, are defined where the run is and have its values. Nothing if that can't be tried.
fn agrees(case: &Case, seed: u64) -> Option<bool> {
    let (module, session) = (&case.before, Session::new(Numerics::Exact));
    let main = main_of(module).filter(|_| entry::grid(&[module]) == Grid::SINGLE)?;
    let numbers = Numbers { numerics: Numerics::Exact, notable: &[] }.inputs(&case.inputs, seed)?;
    let unknowns: Vec<Datum> = case.inputs.iter().map(|&ty| session.input(ty).ok()).collect::<Option<_>>()?;
    let run = session
        .run(module, main, unknowns.clone())
        .ok()
        .filter(|run| run.unknown_ops.is_empty() && run.outcome.unspecified.is_none())?;
    let outcome = interp::run(module, main, numbers.clone(), Options::default()).ok()?;
    let (fixed, expected) = (
        elements(&session, &unknowns).into_iter().zip(elements(&session, &numbers)),
        elements(&session, &outcome.results),
    );
    let (found, terms) = (elements(&session, &run.outcome.results), &mut *session.terms());
    let parts =
        |(a, b)| terms.parts(a).zip(terms.parts(b)).map_or(vec![(a, b)], |(a, b)| a.into_iter().zip(b).collect());
    let given =
        fixed.flat_map(parts).collect_vec().into_iter().map(|(variable, value)| terms.same(variable, value)).collect();
    let mut pairs = vec![(terms.any(run.undefined), terms.boolean(outcome.unspecified.is_some()))];
    pairs.extend(found.into_iter().zip_eq(expected).filter(|_| outcome.unspecified.is_none()));
    let goal = Goal { given, pairs, rounded: Vec::new() };
    Some(matches!(Decider::new(Vec::new(), Duration::ZERO).decide(terms, &[goal], Numerics::Exact), Answer::Holds(_)))
}

#[test]
fn every_symbolic_op_gives_on_terms_what_it_gives_on_numbers() {
    let is_tested = |def: &&OpDef| def.has(Traits::SYMBOLIC) && def.results != Some(0) && def.name.dialect() != "sdy";
    let ops = dialects::bundled()
        .ops()
        .filter(is_tested)
        .map(|def| def.name)
        .sorted_by_key(|name| name.as_str())
        .collect_vec();
    let arms = ops.iter().map(|op| format!("{op}(..){{..}} => fail(\"drawn\"),\n")).join("");
    let mut loader = Loader::new(&|_| Err(ErrorKind::NotFound.into()));
    let file = loader.load_text(Path::new("all.rw"), format!("#[quantized] rule all {{ {arms} }}"));
    let (library, errors) = loader.check(&[]);
    assert!(errors.is_empty(), "{}", errors[0].render(false));
    let (library, mut untried) = (link(library), Vec::new());
    for (arm, op) in ops.iter().enumerate() {
        let subject = Subject::new(&library, ArmId { rule: library.rules_of(file)[0], arm }, &[]);
        let (mut search, mut tried) = (Search::new(&subject, 0, Corpus::default()), 0);
        let count = if library.def(*op).has(Traits::ELEMENTWISE) { 12 } else { 40 };
        for ((_, case), seed) in std::iter::from_fn(|| search.next(400)).zip(0..count) {
            let agrees = agrees(&case, seed);
            assert_ne!(agrees, Some(false), "on the inputs of seed {seed}:\n{}", printed(&case.before));
            tried += usize::from(agrees.is_some());
        }
        untried.extend((tried == 0).then_some(op.as_str()));
    }
    // The fuzzer needs a `test` item to start from for these.
    let on_indices = ["arith.index_cast", "arith.index_castui", "linalg.index"];
    assert_eq!(untried, [&on_indices[..], &["stablehlo.composite", "stablehlo.einsum", "tensor.dim"]].concat());
}

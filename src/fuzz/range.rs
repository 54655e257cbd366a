//! The bundled rules promise more than `#[rounding]` does: in a type with less range than `f32`, they turn no finite
//! result into NaN, infinity or zero.

use std::collections::BTreeSet;

use draw::Elems;
use interp::{Numerics, Rng};
use ir::ops::Datum;
use ir::tensor::{Scalar, Tensor};
use ir::{Elem, FloatKind, Module};

use super::data::{Numbers, Style};
use super::executable::{Executable, runnable};
use super::search::Search;
use super::subject::{Case, Subject};
use super::vary::Corpus;
use crate::lang::{Library, Loader, bundled_names};

fn results(module: &Module, inputs: &[Tensor], kind: FloatKind) -> Option<Vec<f64>> {
    let inputs: Vec<Datum> = inputs.iter().cloned().map(Datum::from).collect();
    let outcome = Executable::new(module, Numerics::Rounding, ir::ops::Grid::SINGLE).run(&inputs, 10)?.ok()?;
    let tensors = outcome.results.iter().filter_map(Datum::as_tensor).filter(|it| it.elem() == Elem::Float(kind));
    Some(tensors.flat_map(Tensor::scalars).map(Scalar::magnitude).collect())
}

/// A result that leaves the range. It is well inside it in the original, and stays so as the inputs move by a few
/// roundings, so neither a last rounding nor cancellation is to blame.
fn leaves_range(library: &Library, case: &Case, kind: FloatKind, rng: &mut Rng) -> Option<(f64, f64)> {
    let numbers = Numbers { numerics: Numerics::Exact, notable: &[] };
    let mut draw = |ty: &ir::Type| {
        let style = [Style::Vast, Style::Spread, Style::Positive][rng.bits() as usize % 3];
        Some(numbers.tensor(ty.elem()?, ty.static_shape()?, style, rng))
    };
    let inputs: Vec<Tensor> = case.inputs.iter().map(&mut draw).collect::<Option<_>>()?;
    let meaningless = &mut BTreeSet::new();
    let original = runnable(library, &case.before, meaningless).ok()?;
    let rewritten =
        runnable(library, case.after.as_ref().ok()?, meaningless).ok().filter(|_| meaningless.is_empty())?;
    let (before, after) = (results(&original, &inputs, kind)?, results(&rewritten, &inputs, kind)?);
    let mut nearby = || {
        let mut shake = |input: &Tensor| {
            let moved = input.scalars().map(|element| match element {
                Scalar::Float(value) => Scalar::Float(value * (1.0 + 4.0 * kind.epsilon() * rng.uniform(-1.0, 1.0))),
                other => other,
            });
            Tensor::from_scalars(input.elem(), input.shape(), moved)
        };
        results(&original, &inputs.iter().map(&mut shake).collect::<Vec<_>>(), kind)
    };
    let mut left = (0..before.len()).filter(|&at| {
        (kind.least_normal()..kind.max() / 2.0).contains(&before[at]) && (after[at] == 0.0 || !after[at].is_finite())
    });
    let at =
        left.find(|&at| (0..16).all(|_| nearby().is_some_and(|near| (near[at] / before[at] - 1.0).abs() < 0.25)))?;
    Some((before[at], after[at]))
}

/// The `#[rounding]` rules that leave the range of `f16`, each with what it does.
fn offenders(library: &Library) -> Vec<String> {
    let (kind, mut rng, mut found) = (FloatKind::F16, Rng::new(0), Vec::new());
    for (id, rule) in library.rules.iter().enumerate().filter(|(_, rule)| rule.numerics == Numerics::Rounding) {
        let examples = super::run::Fuzzer::new(library).examples(id);
        for subject in Subject::all_of(library, id, &examples) {
            // Constants are drawn from the whole range, as for an exact rule.
            let subject = subject.narrowed(Numerics::Exact, Elems::only(Elem::Float(kind)));
            let mut search = Search::new(&subject, 0, Corpus::default());
            let mut cases = std::iter::from_fn(|| search.next(200));
            let first = cases.find_map(|(_, case)| (0..8).find_map(|_| leaves_range(library, &case, kind, &mut rng)));
            found.extend(first.map(|(was, is)| format!("{}: {was} becomes {is}", rule.name)));
        }
    }
    found
}

#[test]
fn no_bundled_rule_leaves_the_range_of_f16() {
    let names: Vec<String> = bundled_names().into_iter().map(String::from).collect();
    assert_eq!(offenders(&crate::driver::load(&names, &[]).unwrap().0), [""; 0]);
}

#[test]
fn a_rule_that_adds_before_it_halves_is_found() {
    let mut loader = Loader::new(&crate::lang::read_rules);
    let rule = "use stablehlo; #[rounding] rule factor { x * k + y * k if x.is_float() => (x + y) * k }";
    loader.load_text("factor.rw".as_ref(), rule.into());
    assert_eq!(offenders(&loader.check(&[]).0).len(), 1);
}

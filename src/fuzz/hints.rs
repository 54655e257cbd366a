//! Looks for a narrower claim that a wrong rule could make: a looser level, or a guard on an element type.

use draw::Elems;
use interp::Numerics;
use ir::Elem;

use super::judge::{Evidence, Pair, Wrong};
use super::run::{DEFAULT_CASES, Fuzzer};
use super::shrink::Refutation;
use super::subject::{Subject, TypeTest, types_in};
use super::tally::{Hint, Tally, Verdict};
use crate::lang::tree::Span;

/// Classes of element types, each before those that it includes: in words, as a guard on `{}`, and as a test.
const CLASSES: [(&str, &str, TypeTest); 5] = [
    ("all but complex numbers", "!{}.is_complex()", |ty| !ty.elem().is_some_and(Elem::is_complex)),
    ("integers", "{}.is_int()", |ty| ty.elem().is_some_and(Elem::is_int)),
    ("unsigned integers", "{}.is_int() && {}.is_unsigned()", |ty| {
        ty.elem().is_some_and(|it| it.is_int() && it.is_unsigned())
    }),
    ("booleans", "{}.is_bool()", |ty| ty.elem() == Some(Elem::Bool)),
    ("real floats", "{}.is_float()", |ty| ty.elem().is_some_and(Elem::is_float)),
];

/// The strictest looser level, and the widest classes of element types, at which the arm passes. Each is fuzzed as fully
/// as the mended rule would be.
pub fn of(fuzzer: &Fuzzer<'_>, subject: &Subject<'_>, tally: &Tally) -> Vec<Hint> {
    let Some(Refutation { wrong: Wrong::Differs(shown), case }) = &tally.refutation else { return Vec::new() };
    // Most classes are ones on which the arm never fires, and that should not take long to see.
    let patience = (40 * tally.generated / tally.fired.max(1)).min(2000);
    let cases = fuzzer.cases.min(DEFAULT_CASES);
    let fuzzer = Fuzzer { cases, deadline: None, explains: false, patience, ..*fuzzer };
    let holds = |subject: Subject<'_>| {
        let tally = fuzzer.arm(&subject);
        tally.verdict() == Verdict::Ok && tally.checked >= fuzzer.cases / 4
    };
    let has_floats = types_in(&case.before).any(|ty| ty.expressed().elem().and_then(Elem::float_kind).is_some());
    let mut looser = [Numerics::Rounding, Numerics::FastMath]
        .into_iter()
        .filter(|&level| level > subject.numerics && has_floats && !shown.is_of_meaning);
    let excuses = |level| match Pair::of(subject.library, subject.rule(), case, level) {
        Ok(Some(pair)) => !matches!(pair.try_inputs(shown.inputs.clone()), Evidence::Differs(_)),
        _ => false,
    };
    let level = looser.find(|&level| excuses(level) && holds(subject.narrowed(level, Elems::ALL)));
    let mut hints = Vec::from_iter(level.map(Hint::Level));

    let Some(arm) = subject.arm() else { return hints };
    let is_written_here =
        |span: Span| span.file == arm.span.file && (arm.span.start..arm.span.end).contains(&span.start);
    let names =
        case.named.iter().filter(|&&(slot, _)| subject.bias.is_drawn(slot) && is_written_here(arm.slots[slot].span));
    let mut covered = Vec::new();
    for (words, guard, test) in CLASSES {
        let elems = Elems::such_that(|elem| test(elem.into()));
        let is_covered = covered.iter().any(|&wider: &Elems| elems.iter().all(|elem| wider.contains(elem)));
        // The guard must at least turn the counterexample away.
        let Some(&(slot, _)) = names.clone().find(|&&(_, ty)| !test(ty)) else { continue };
        if !is_covered && holds(Subject { only: Some((slot, test)), ..subject.narrowed(subject.numerics, elems) }) {
            covered.push(elems);
            hints.push(Hint::Elements(words, guard.replace("{}", &arm.slots[slot].name)));
        }
    }
    hints
}

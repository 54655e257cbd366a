//! The assertions of StableHLO's test programs, as `check.*` ops and as custom calls.

mod parallel;
mod syntax;

use std::ops::RangeInclusive;

use draw::Drawn;
use interp::Effect;
use ir::ops::constraints::compatible;
use ir::ops::{Call, Cost, Datum, Dialect, EvalError, Field, FieldKind, Invalid, Machine, OpDef, Site, ensure};
use ir::tensor::{Scalar, Tensor};
use ir::{Attr, Elem, FloatKind, Sign, Types};
use mlir::text::WithSyntax;

use crate::shared::control::no_types;

const UI64: Elem = Elem::Int(Sign::Unsigned, 64);

pub(crate) fn dialects() -> [Dialect; 2] {
    let unknown = |name| OpDef::unknown(name).syntax(syntax::read_check, syntax::write_check);
    [
        Dialect::new("check", ops().into_iter().chain([unknown("check.expect_serialized_eq")])),
        Dialect::new("interpreter", [unknown("interpreter.probe"), unknown("interpreter.print"), parallel::op()]),
    ]
}

/// Whether an effect is one of these assertions, as an op or as a custom call.
pub fn is_check(effect: &Effect) -> bool {
    effect.name.dialect() == "check" || effect.label().contains(" @check.")
}

fn ops() -> Vec<OpDef> {
    let value = Field::new("value", FieldKind::Elements);
    let tolerance =
        Field::new("tolerance", FieldKind::Float(FloatKind::F64)).default(|_| Attr::float(1e-4, FloatKind::F64));
    let ulps = [
        Field::new("min_ulp_difference", FieldKind::Int(UI64)).default(|_| Attr::Int(0, UI64)),
        Field::new("max_ulp_difference", FieldKind::Int(UI64)).default(|_| Attr::Int(1, UI64)),
    ];
    let check = |name, operands| {
        OpDef::new(name, operands, infer).drawn(draw::guess).results(0).effectful().exact(Cost::Serial)
    };
    vec![
        check("check.expect_eq", &["lhs", "rhs"]).eval_general(run_eq).syntax(syntax::read_check, syntax::write_check),
        check("check.expect_eq_const", &["lhs"])
            .fields([value])
            .eval_general(run_eq)
            .syntax(syntax::read_constant_check, syntax::write_constant_check),
        check("check.expect_almost_eq", &["lhs", "rhs"])
            .fields([tolerance])
            .eval_general(run_almost_eq)
            .syntax(syntax::read_check, syntax::write_check),
        check("check.expect_almost_eq_const", &["lhs"])
            .fields([value, tolerance])
            .eval_general(run_almost_eq)
            .syntax(syntax::read_constant_check, syntax::write_constant_check),
        check("check.expect_close", &["actual", "expected"])
            .fields(ulps)
            .eval_general(|call, _| {
                let range = call.int("min_ulp_difference") as u64..=call.int("max_ulp_difference") as u64;
                expect(call, &Closeness::Ulps(range))
            })
            .syntax(syntax::read_check, syntax::write_check),
    ]
}

fn infer(site: &Site<'_>) -> Result<Types, Invalid> {
    let actual = site.operands[0];
    let expected = site.operands.get(1).copied().or_else(|| site.fields.get("value")?.elements_type());
    ensure!(actual.is_tensor(), "needs a tensor to check, but has {actual}");
    ensure!(expected.is_some_and(|expected| compatible(actual, expected)), "needs an expected value of {actual}");
    no_types(site)
}

fn run_eq(call: &Call<'_>, _: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    expect(call, &Closeness::Within(0.0))
}

fn run_almost_eq(call: &Call<'_>, _: &mut dyn Machine) -> Result<Vec<Datum>, EvalError> {
    expect(call, &Closeness::Within(call.float("tolerance")))
}

/// Runs a custom call to `check.…`, at the tolerances that StableHLO's interpreter gives these.
pub(crate) fn run_target(call: &Call<'_>, target: &str) -> Result<Vec<Datum>, EvalError> {
    ensure!(call.operands.len() == 2, "of @{target} needs two operands");
    match target {
        "check.expect_eq" => expect(call, &Closeness::Within(0.0)),
        "check.expect_almost_eq" => expect(call, &Closeness::Within(1e-3)),
        "check.expect_close" => expect(call, &Closeness::Ulps(0..=3)),
        "check.eq" => {
            expect(call, &Closeness::Within(1e-4))?;
            Ok(vec![Tensor::scalar(Elem::Bool, Scalar::Int(1)).into(); call.result_types().len()])
        }
        _ => Err(EvalError::Unsupported(format!("calls @{target}, which is no known check"))),
    }
}

/// How near two floats must be. NaN is always as near to NaN as can be.
enum Closeness {
    Within(f64),
    Ulps(RangeInclusive<u64>),
}

impl Closeness {
    fn holds(&self, elem: Elem, actual: Scalar, expected: Scalar) -> bool {
        let near = |kind, a: f64, b: f64| match self {
            Closeness::Within(tolerance) => a == b || a.is_nan() && b.is_nan() || (a - b).abs() <= *tolerance,
            Closeness::Ulps(range) => range.contains(&ulps_between(kind, a, b)),
        };
        match (elem, actual, expected) {
            (Elem::Float(kind), Scalar::Float(a), Scalar::Float(b)) => near(kind, a, b),
            (Elem::Complex(kind), Scalar::Complex(a), Scalar::Complex(b)) => {
                near(kind, a.re, b.re) && near(kind, a.im, b.im)
            }
            (_, Scalar::Int(a), Scalar::Int(b)) => a == b,
            _ => false,
        }
    }
}

fn ulps_between(kind: FloatKind, a: f64, b: f64) -> u64 {
    if a == b || a.is_nan() && b.is_nan() {
        return 0;
    }
    if !a.is_finite() || !b.is_finite() {
        return u64::MAX;
    }
    let (ours, theirs) = (kind.encode(a.abs()), kind.encode(b.abs()));
    if (a < 0.0) == (b < 0.0) { ours.abs_diff(theirs) } else { ours + theirs }
}

fn expect(call: &Call<'_>, closeness: &Closeness) -> Result<Vec<Datum>, EvalError> {
    let actual = call.tensor(0)?;
    let expected = match call.fields.get("value").and_then(Attr::as_dense) {
        Some(dense) => call.reserve(dense.ty().shape().unwrap_or_default()).map(|_| Tensor::from_dense(dense))?,
        None => call.tensor(1)?.clone(),
    };
    if (actual.elem(), actual.shape()) != (expected.elem(), expected.shape()) {
        return Err(EvalError::CheckFailed(format!("found {}, but expected {}", actual.ty(), expected.ty())));
    }
    let wrong = actual.scalars().zip(expected.scalars()).position(|(a, b)| !closeness.holds(actual.elem(), a, b));
    let Some(at) = wrong else { return Ok(Vec::new()) };
    let (found, wanted) = (actual.show_element(at), expected.show_element(at));
    Err(EvalError::CheckFailed(format!("found {found} at {:?}, but expected {wanted}", actual.index_of(at))))
}

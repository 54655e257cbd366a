//! Checks one loose rewrite in the middle of a program.
//!
//! Its rounding may flip a later comparison, so the program's results tell nothing. Instead the old ops and the
//! new run side by side, and an effect after them records what went in and what came out of both.

use interp::{Difference, Distribution, Effect, Numerics, Outcome, Tolerance};
use ir::ops::Datum;
use ir::tensor::Scalar;
use ir::verify::verify;
use ir::{Elem, Module, NewOp, Op, Point, Value};
use itertools::Itertools;

use crate::fuzz::entry;
use crate::fuzz::executable::PROBE;
use crate::lang::Library;
use crate::rewrite::Plan;

/// Within this range of magnitudes, a few ops on floats of 32 bits or more neither overflow nor underflow.
const MODERATE: std::ops::RangeInclusive<f64> = 1e-4..=16.0;

/// Far above any rounding, since the per-rule check has the finer scale.
const RELATIVE_ERROR: f64 = 0.05;

pub struct SideBySide {
    module: Module,
    /// The effect's operands are this many old values, as many new ones, and then those on the way.
    replaced: usize,
}

impl SideBySide {
    /// Nothing if floats are so narrow that their rounding hides any fault.
    pub fn of(module: &Module, plan: &Plan) -> Option<SideBySide> {
        let pairs =
            plan.replacements.iter().flat_map(|it| module.results(it.op).zip(it.values.iter().flatten().copied()));
        let (old, new): (Vec<Value>, Vec<Value>) = pairs.unzip();
        let inputs = plan.matched.iter().flat_map(|&op| module.operands(op)).copied();
        let operands = old.iter().chain(&new).copied().chain(inputs).collect_vec();
        let is_narrow = |&value: &Value| matches!(module.ty(value).elem(), Some(Elem::Float(kind)) if kind.bits() < 32);
        if operands.iter().any(is_narrow) {
            return None;
        }
        let terminator: Op = module.last_op(module.block(plan.replacements.first()?.op)?)?;
        let mut module = module.clone();
        let probe = module.create_op(NewOp::new(PROBE, &operands, &[]));
        module.insert(Point::Before(terminator), probe);
        Some(SideBySide { module, replaced: old.len() })
    }

    /// A difference counts only if it shows on every draw, since one draw can be ill-conditioned.
    pub fn difference(&self, library: &Library, numerics: Numerics, seed: u64) -> Option<(Difference, Vec<Datum>)> {
        // The new ops of a rewrite with several roots may still wait for others to move.
        verify(&self.module).ok()?;
        let mut found = None;
        for (distribution, salt) in
            [Distribution::UnitInterval, Distribution::AboveOne, Distribution::Weights].into_iter().zip(0..)
        {
            let (arguments, outcome) = entry::run(library, &self.module, distribution, seed ^ salt)?;
            let is_probe = |effect: &&Effect| effect.name == PROBE;
            let seen = &outcome.effects.iter().find(is_probe).filter(|_| outcome.unspecified.is_none())?.operands;
            let (old, rest) = seen.split_at(self.replaced);
            let (new, inputs) = rest.split_at(self.replaced);
            if !old.iter().chain(inputs).all(is_moderate) {
                return None;
            }
            let [old, new] = [old, new].map(|values| Outcome { results: values.to_vec(), ..Outcome::default() });
            let difference = Tolerance { numerics, relative: RELATIVE_ERROR }.first_difference(&old, &new)?;
            found = Some((
                Difference { place: format!("the rewritten op's {}", difference.place), ..difference },
                arguments,
            ));
        }
        found
    }
}

fn is_moderate(datum: &Datum) -> bool {
    let holds = |value: f64| value == 0.0 || MODERATE.contains(&value.abs());
    datum.as_tensor().is_none_or(|tensor| {
        tensor.scalars().all(|scalar| match scalar {
            Scalar::Int(_) => true,
            Scalar::Float(value) => holds(value),
            Scalar::Complex(value) => holds(value.re) && holds(value.im),
        })
    })
}

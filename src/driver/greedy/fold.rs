//! `fold_constants`

use ir::{Attr, Op};

use super::duplicates::Duplicates;
use crate::rewrite::{Evaluator, Fault, Home, Plan, Rewriter, Val};

/// Where `duplicates` has met the constant that `op` gives, that one is used again.
pub(super) fn fold(
    rewriter: &mut Rewriter<'_>,
    op: Op,
    duplicates: &Duplicates,
) -> Result<Option<Box<Plan>>, Box<Fault>> {
    let Some(results) = rewriter.fold(op) else { return Ok(None) };
    if let [only] = &results[..]
        && let Some((name, fields)) =
            Home::constant(Some(rewriter.home(None, op)), rewriter.module, only.ty(), &Attr::Dense(only.clone()))
        && let Some(twin) = duplicates.constant(rewriter.module, op, name, &fields)
    {
        return Ok(Some(rewriter.plan_merge(op, twin)));
    }
    let build = |evaluator: &mut Evaluator<'_>| {
        let mut constants =
            results.into_iter().map(|dense| evaluator.transaction()?.constant(dense.ty(), Attr::Dense(dense)));
        match constants.len() {
            1 => constants.next().transpose().map(Val::from),
            _ => constants.collect::<Result<Vec<_>, _>>().map(Val::list),
        }
    };
    rewriter.plan_with(op, Default::default(), build)
}

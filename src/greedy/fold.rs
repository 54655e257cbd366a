//! `fold_constants`

use ir::{Attr, Dict, Op, name};

use super::duplicates::Duplicates;
use crate::rules::{Engine, Fault, Plan, Val};

/// Where `duplicates` has met the constant that `op` gives, that one is used again.
pub(super) fn fold(engine: &mut Engine<'_>, op: Op, duplicates: &Duplicates) -> Result<Option<Plan>, Box<Fault>> {
    let Some(results) = engine.fold(op) else { return Ok(None) };
    if let [only] = &results[..]
        && let Some(twin) = duplicates.constant(engine.module, op, &Dict::of(name!("value"), Attr::Dense(only.clone())))
    {
        return Ok(Some(engine.plan_merge(op, twin)));
    }
    let build = |engine: &mut Engine<'_>| {
        let mut constants = results.into_iter().map(|dense| engine.build_constant(dense.ty(), Attr::Dense(dense)));
        match constants.len() {
            1 => constants.next().transpose().map(Val::from),
            _ => constants.collect::<Result<Vec<_>, _>>().map(Val::list),
        }
    };
    engine.plan_with(op, Default::default(), build)
}

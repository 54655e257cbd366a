//! Checks that a module is well formed and that each op obeys the op table.

mod dominance;
mod structure;

use itertools::Itertools;

use crate::ir::{Block, Lookalikes, Module, Op, Type};
use crate::ops::constraints::all_compatible;
use crate::ops::{self, Invalid, OpDef, RegionDef, Site, Traits, ensure};

/// An op that is not valid, and why.
#[derive(Clone, Debug)]
pub struct Violation {
    pub op: Op,
    pub reason: Invalid,
}

/// Checks structure, dominance, symbols and every op.
pub fn verify(module: &Module) -> Result<(), Violation> {
    structure::Walk::new(module).visit(module.root())
}

/// The kinds of op that are known to be well typed.
#[derive(Default)]
pub struct Verified(Lookalikes<()>);

impl Verified {
    /// As [`verify_op`], but quick for an op like one that has passed.
    pub fn verify_op(&mut self, module: &Module, op: Op) -> Result<(), Invalid> {
        let Some(def) = ops::lookup(module.name(op)) else { return Ok(()) };
        if !matches!(&module.likeness(op), Some(likeness) if self.0.get(likeness).is_some()) {
            check_types(module, op, def)?;
            // A call is right or wrong by its callee too.
            if def.callee.is_none() {
                self.0.insert(module, op, ());
            }
        }
        def.verify.map_or(Ok(()), |verify| verify(module, op))
    }
}

/// Checks one op against the table, leaving aside what its regions hold. An unknown op passes.
pub fn verify_op(module: &Module, op: Op) -> Result<(), Invalid> {
    let Some(def) = ops::lookup(module.name(op)) else { return Ok(()) };
    check_types(module, op, def)?;
    def.verify.map_or(Ok(()), |verify| verify(module, op))
}

#[inline(never)]
fn check_types(module: &Module, op: Op, def: &'static OpDef) -> Result<(), Invalid> {
    let region_defs = def.regions.iter().chain(def.regions.last().filter(|last| last.variadic).into_iter().cycle());
    for (region, region_def) in module.regions(op).zip(region_defs) {
        check_blocks(module, module.blocks(region), region_def)?;
    }
    let site = Site::of(def, module, op);
    let (inferred, declared) = (site.infer()?, site.declared.as_deref().unwrap_or_default());
    let listed = |types: &[Type]| types.iter().join(", ");
    ensure!(all_compatible(&inferred, declared), "gives ({}), but declares ({})", listed(&inferred), listed(declared));
    Ok(())
}

fn is_terminator(def: &OpDef) -> bool {
    def.traits.contains(Traits::TERMINATOR)
}

/// Checks how many blocks a region has, and what ends them.
fn check_blocks(module: &Module, blocks: &[Block], def: &RegionDef) -> Result<(), Invalid> {
    ensure!(def.may_be_empty || !blocks.is_empty(), "needs a block in `{}`", def.name);
    ensure!(def.many_blocks || blocks.len() <= 1, "takes one block in `{}`, but has {}", def.name, blocks.len());
    let Some(terminator) = def.terminator else { return Ok(()) };
    for &block in blocks {
        let last = module.last_op(block).map(|op| module.name(op));
        let ends = |last| last == terminator || def.many_blocks && ops::lookup(last).is_none_or(is_terminator);
        ensure!(last.is_some_and(ends), "needs `{}` to end with `{terminator}`", def.name);
    }
    Ok(())
}

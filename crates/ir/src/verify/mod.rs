//! Checks that a module is well formed and that each op obeys its entry in the registry.

mod dominance;
mod structure;

use itertools::Itertools;

use crate::data::Type;
use crate::graph::ops::constraints::all_compatible;
use crate::graph::ops::{Invalid, OpDef, RegionDef, Site, ensure};
use crate::graph::{Block, Module, Op, OpMemo};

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
pub struct Verified(OpMemo<()>);

impl Verified {
    /// As [`verify_op`], but quick for an op like one that has passed.
    #[inline]
    pub fn verify_op(&mut self, module: &Module, op: Op) -> Result<(), Invalid> {
        let def = module.def(op);
        if def.is_native() && !matches!(&module.memo_key(op), Some(key) if self.0.get(key).is_some()) {
            check_types(module, op, def)?;
            // A call is right or wrong by its callee too.
            if def.callees.is_empty() {
                self.0.insert(module, op, ());
            }
        }
        def.verify.map_or(Ok(()), |verify| verify(module, op))
    }
}

/// Checks one op against its entry, leaving aside what its regions hold. An unknown op passes.
pub fn verify_op(module: &Module, op: Op) -> Result<(), Invalid> {
    let def = module.def(op);
    if def.is_native() {
        check_types(module, op, def)?;
    }
    def.verify.map_or(Ok(()), |verify| verify(module, op))
}

#[inline(never)]
fn check_types(module: &Module, op: Op, def: &OpDef) -> Result<(), Invalid> {
    let region_defs = def.regions.iter().chain(def.regions.last().filter(|last| last.variadic).into_iter().cycle());
    for (region, region_def) in module.regions(op).zip(region_defs) {
        check_blocks(module, module.blocks(region), region_def)?;
    }
    let site = Site::of(module, op);
    let (inferred, declared) = (site.infer()?, site.declared.as_deref().unwrap_or_default());
    let listed = |types: &[Type]| types.iter().join(", ");
    ensure!(all_compatible(&inferred, declared), "gives ({}), but declares ({})", listed(&inferred), listed(declared));
    Ok(())
}

/// Checks how many blocks a region has, and what ends them.
fn check_blocks(module: &Module, blocks: &[Block], def: &RegionDef) -> Result<(), Invalid> {
    ensure!(def.may_be_empty || !blocks.is_empty(), "needs a block in `{}`", def.name);
    ensure!(def.many_blocks || blocks.len() <= 1, "takes one block in `{}`, but has {}", def.name, blocks.len());
    let Some(terminator) = def.terminator else { return Ok(()) };
    for &block in blocks {
        let may_jump = |last| !module.def(last).is_native() || module.is_terminator(last);
        let ends = |last| module.name(last) == terminator || def.many_blocks && may_jump(last);
        ensure!(module.last_op(block).is_some_and(ends), "needs `{}` to end with `{terminator}`", def.name);
    }
    Ok(())
}

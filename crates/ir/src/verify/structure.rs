//! The walk over a module, which checks each op's place in it: its operands, successors and symbol.

use rustc_hash::FxHashSet;

use super::dominance::Dominance;
use super::{Verified, Violation};
use crate::data::Name;
use crate::graph::ops::{Invalid, OpDef, Traits, ensure};
use crate::graph::{Block, Module, Op, Origin, Region, Value};
use crate::name;

/// A region around the op being checked, and where in it the walk is.
struct Scope {
    region: Region,
    block: Block,
    op: Op,
    is_isolated: bool,
    /// Whether a value may be used before the op that defines it.
    is_graph: bool,
    /// Only for a region of several blocks.
    dominance: Option<Dominance>,
}

pub struct Walk<'m> {
    module: &'m Module,
    scopes: Vec<Scope>,
    symbols: FxHashSet<(Block, Name)>,
    verified: Verified,
}

impl<'m> Walk<'m> {
    pub fn new(module: &'m Module) -> Walk<'m> {
        Walk { module, scopes: Vec::new(), symbols: FxHashSet::default(), verified: Verified::default() }
    }

    #[inline]
    pub fn visit(&mut self, op: Op) -> Result<(), Violation> {
        let def = self.module.def(op);
        let checked = self.verified.verify_op(self.module, op).and_then(|()| self.check_place(op, def));
        checked.map_err(|reason| Violation { op, reason })?;
        for region in self.module.regions(op) {
            stacker::maybe_grow(128 << 10, 2 << 20, || self.visit_region(op, region))?;
        }
        Ok(())
    }

    fn visit_region(&mut self, owner: Op, region: Region) -> Result<(), Violation> {
        let module = self.module;
        let blocks = module.blocks(region);
        let Some(&entry) = blocks.first() else { return Ok(()) };
        let def = module.def(owner);
        let is_table = module.name(owner) == name!("builtin.module");
        let depth = self.scopes.len();
        self.scopes.push(Scope {
            region,
            block: entry,
            op: owner,
            is_isolated: def.has(Traits::ISOLATED),
            is_graph: is_table || !def.is_native() && blocks.len() == 1,
            dominance: (blocks.len() > 1).then(|| Dominance::of(module, blocks)),
        });
        for &block in blocks {
            for op in module.ops(block) {
                (self.scopes[depth].block, self.scopes[depth].op) = (block, op);
                if is_table
                    && let Some(symbol) = module.symbol_name(op)
                    && !self.symbols.insert((block, symbol))
                {
                    return Err(Violation { op, reason: Invalid(format!("defines @{symbol} a second time")) });
                }
                self.visit(op)?;
            }
        }
        self.scopes.pop();
        Ok(())
    }

    #[inline]
    fn check_place(&self, op: Op, def: &OpDef) -> Result<(), Invalid> {
        let module = self.module;
        let block = module.block(op);
        for (index, &operand) in module.operands(op).iter().enumerate() {
            let is_earlier_in_block = match module.origin(operand) {
                Origin::Result(source, _) => module.block(source) == block && module.is_before(source, op),
                Origin::Argument(owner, _) => Some(owner) == block,
            };
            if !is_earlier_in_block || block.is_none() {
                self.check_visible(operand)
                    .map_err(|fault| Invalid(format!("has as operand {index} a value {fault}")))?;
            }
        }
        let successors = module.successors(op);
        if def.has(Traits::TERMINATOR) || !successors.is_empty() {
            ensure!(module.next(op).is_none(), "must be the last op of its block");
        }
        for &successor in successors {
            ensure!(!def.is_native() || def.jump.is_some(), "cannot have successors");
            let region = self.scopes.last().map(|scope| scope.region);
            ensure!(module.block_region(successor) == region, "jumps to a block of another region");
            ensure!(region.and_then(|region| module.entry(region)) != Some(successor), "jumps to an entry block");
        }
        Ok(())
    }

    #[inline(never)]
    fn check_visible(&self, value: Value) -> Result<(), &'static str> {
        let module = self.module;
        let (definition, block) = match module.origin(value) {
            Origin::Result(op, _) => (Some(op), module.block(op)),
            Origin::Argument(block, _) => (None, Some(block)),
        };
        let block = block.ok_or("whose op is in no block")?;
        let region = module.block_region(block);
        for scope in self.scopes.iter().rev() {
            if scope.block == block {
                let in_order = scope.is_graph || definition.is_none_or(|op| module.is_before(op, scope.op));
                return if in_order { Ok(()) } else { Err("that is not defined yet") };
            }
            if Some(scope.region) == region {
                let dominates = scope.dominance.as_ref().is_some_and(|tree| tree.dominates(block, scope.block));
                return if dominates { Ok(()) } else { Err("that is not defined on every path to it") };
            }
            if scope.is_isolated {
                break;
            }
        }
        Err("from a region that it cannot see")
    }
}

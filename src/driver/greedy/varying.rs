//! Rules most ops out of folding without a walk up their operands.

use ir::{Module, Op};

/// Which ops depended on an argument when they were last tried. An op is tried again after one that
/// feeds it changes, so a mark that has gone stale only delays a fold.
#[derive(Default)]
pub(super) struct Varying(Vec<bool>);

impl Varying {
    /// Works out afresh whether `op` depends on an argument.
    pub fn update(&mut self, module: &Module, op: Op) -> bool {
        super::grow(&mut self.0, module.op_bound());
        let varies = |&operand| module.definition(operand).is_none_or(|feeder| self.0[feeder.index()]);
        self.0[op.index()] = module.operands(op).iter().any(varies);
        self.0[op.index()]
    }
}

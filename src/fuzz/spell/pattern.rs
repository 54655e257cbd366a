//! Writes the pattern that matches a program, from its results down.

use ir::{Block, Value};
use itertools::Itertools;

use super::Speller;
use crate::rewrite::Val;

impl Speller<'_> {
    pub(super) fn roots(&mut self, entry: Block) -> Option<(String, Vec<String>)> {
        let (ops, yields) =
            (self.rewriter.module.ops(entry).collect_vec(), self.rewriter.module.yields(entry).to_vec());
        let is_root = |speller: &Self, value| speller.rewriter.module.definition(value).is_some();
        if !ops[..ops.len() - 1].iter().all(|&op| self.rewriter.is_pure(op))
            || !yields.iter().all(|&it| is_root(self, it))
        {
            return None;
        }
        self.guard = Some(Vec::new());
        let roots = self.values(&yields, false)?;
        Some((if yields.len() == 1 { roots } else { format!("({roots})") }, self.guard.take()?))
    }

    /// The first mention of a value in a pattern. `is_shaped` says whether its user decides its type.
    pub(super) fn pattern(&mut self, value: Value, is_shaped: bool) -> Option<String> {
        let module = &*self.rewriter.module;
        let (ir::Origin::Result(op, index), ty) = (module.origin(value), module.ty(value)) else { return None };
        let (is_shared, siblings) = (module.use_count(value) > 1, module.results(op).collect_vec());
        let data = self.rewriter.dataflow();
        let splat = data.splat(value).map(|(elem, scalar)| Val::Scalar(elem, scalar));
        let is_constant = self.rewriter.module.constant(op).is_some();
        let constant = match splat {
            Some(splat) => format!("splat({})", self.val(&splat)?),
            None if is_constant => format!("values({})", self.elements(op)?),
            None => {
                let whole = self.op(op)?;
                if siblings.len() > 1 {
                    let name = self.declare(value, "v");
                    self.names.extend(siblings.iter().enumerate().map(|(at, &it)| (it, format!("{name}[{at}]"))));
                    return Some(format!("({name} @ {whole})[{index}]"));
                }
                return Some(if is_shared { format!("{} @ {whole}", self.declare(value, "v")) } else { whole });
            }
        };
        if is_shaped {
            return Some(constant);
        }
        let (ty, guard) = (self.ty(ty), self.guard.as_mut()?);
        guard.push(format!("let {ty} = c{}.type", guard.len()));
        Some(format!("c{} @ {constant}", guard.len() - 1))
    }
}

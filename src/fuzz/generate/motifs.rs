//! The ops that guards look for: below the names that they inspect, and among users.

use draw::Want;
use ir::{Op, Value};

use super::{Bias, Generator};
use crate::fuzz::syntax::Part;
use crate::lang::tree::{Pattern, PatternKind};
use crate::rewrite::{Coerce, Val};

/// How often a value is a motif, at each depth below an inspected name.
const PERCENT_AT_DEPTH: [u64; 4] = [70, 75, 60, 50];

/// Whether a motif names none of its operands, so that a guard which matches it looks no deeper.
fn is_leaf(motif: &Pattern) -> bool {
    let PatternKind::Op(op) = &motif.kind else { return true };
    op.operand_patterns().into_iter().all(|operand| Part::Pattern(operand).slots().next().is_none())
}

impl<'a> Generator<'a> {
    /// Something that a guard looks for.
    pub(super) fn motif(&mut self, want: &Want) -> Option<Value> {
        match self.draw.pick(&self.setting.bias.motifs) {
            Some(motif) => self.instance(motif, want).and_then(|op| self.rewriter.module.results(op).next()),
            None => self.computed(want),
        }
    }

    /// An op that matches `pattern`, whose names are its own. Its operands are often values in sight.
    pub fn instance(&mut self, pattern: &'a Pattern, want: &Want) -> Option<Op> {
        static UNBIASED: std::sync::LazyLock<Bias<'static>> = std::sync::LazyLock::new(Bias::default);
        let bias = self.setting.bias;
        let nameless = if self.motif_depth > 0 { bias.nameless.as_deref().unwrap_or(bias) } else { &*UNBIASED };
        self.setting.bias = nameless;
        let outer = (std::mem::take(&mut self.slots), std::mem::take(&mut self.bound));
        let made = self.scoped(None, |g| g.op(pattern, want));
        (self.slots, self.bound) = outer;
        self.setting.bias = bias;
        made
    }

    /// Most often a motif, whose operands are motifs in turn, as a function that calls others would find them.
    pub(super) fn tree_of_motifs(&mut self, want: &Want) -> Option<Value> {
        let percent = *PERCENT_AT_DEPTH.get(self.motif_depth)?;
        if self.motif_depth == 0 {
            let bound =
                self.slots.iter().filter_map(|slot| if let Val::Value(value) = slot { Some(*value) } else { None });
            self.anchors = bound.filter(|value| self.visible.contains(value)).collect();
        } else if let Some(anchor) =
            self.scoped(Some(u64::MAX - 3), |g| g.draw.pick(&g.anchors).filter(|_| g.draw.chance(45)))
            && want.admits(self.ty(anchor))
            && self.visible.contains(&anchor)
        {
            return Some(anchor);
        }
        self.motif_depth += 1;
        let made = self.scoped(Some(u64::MAX - 2), |g| {
            g.draw.chance(percent).then_some(())?;
            g.retry(2, |g| {
                let ends_here = g.draw.chance(20 * g.motif_depth as u64);
                let motifs = g.setting.bias.motifs.iter().copied().filter(|motif| !ends_here || is_leaf(motif));
                let motif = g.draw.pick(&motifs.collect::<Vec<_>>())?;
                let op = g.instance(motif, want)?;
                g.rewriter.module.results(op).next().filter(|&value| want.admits(g.ty(value)))
            })
        });
        self.motif_depth -= 1;
        made
    }

    /// Runs `make` with `value` as the first free value that may be of its type.
    pub(super) fn using<T>(&mut self, value: Value, make: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.hole.replace(value);
        let made = make(self);
        self.hole = outer;
        made
    }

    /// Gives names the users that the guard asks for.
    pub(super) fn add_sought_users(&mut self) {
        for &(slot, pattern) in &self.setting.bias.users {
            self.scoped(None, |g| {
                let used = *g.rewriter.values(g.slot(slot)?).ok()?.first().filter(|_| !g.draw.chance(15))?;
                let user = |g: &mut Self| g.retry(2, |g| g.op(pattern, &Want::of(g.ty(used))));
                if Part::Pattern(pattern).slots().any(|named| named == slot) { user(g) } else { g.using(used, user) }
            });
        }
    }
}

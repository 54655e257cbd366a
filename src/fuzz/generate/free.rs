//! Values and ops that no pattern dictates.

use draw::{STAND_IN, Want};
use ir::{Location, Name, NewOp, Op, Point, Value};

use super::node::Pending;
use super::{Generator, MOST_NESTING};

impl<'a> Generator<'a> {
    /// Any value that `want` admits: most often a new input, or else a constant, a value that is
    /// used already, or what some op makes of such values.
    pub fn free(&mut self, want: &Want) -> Option<Value> {
        if let Some(value) = self.hole.filter(|&value| want.admits(self.ty(value))) {
            self.hole = None;
            return Some(value);
        }
        if self.motif_depth > 0
            && let Some(value) = self.tree_of_motifs(want)
        {
            return Some(value);
        }
        if want.contents.is_some() {
            return self.constant(want);
        }
        let is_nested = self.block != self.entry || self.depth > 0 || self.motif_depth > 0 && self.draw.chance(40);
        let has_motifs = !self.setting.bias.motifs.is_empty() || !self.setting.bias.ops.is_empty();
        let motifs = if has_motifs && self.motif_depth == 0 { 25 } else { 0 };
        let ops = if self.depth > 0 { 60 } else { 0 };
        let kind =
            self.draw.weighted(&[if is_nested { 15 } else { 78 }, if is_nested { 70 } else { 10 }, 12, ops, motifs]);
        let made = self.scoped(None, |g| match kind {
            1 => g.in_sight(want),
            2 => g.retry(1, |g| g.constant(want)),
            3 => g.computed(want),
            4 => g.retry(1, |g| g.motif(want).filter(|&value| want.admits(g.ty(value)))),
            _ => None,
        });
        made.or_else(|| self.input(want))
    }

    /// A new argument of `@main` or, where that is out of reach, the next best thing.
    pub fn input(&mut self, want: &Want) -> Option<Value> {
        if self.is_isolated {
            return self.in_sight(want).or_else(|| self.constant(want));
        }
        let ty = self.type_for(want)?;
        let input = self.rewriter.module.add_argument(self.entry, ty, Location::UNKNOWN);
        self.visible.push(input);
        Some(input)
    }

    /// One of the values that may be used here. The latest is the simplest choice.
    pub fn in_sight(&mut self, want: &Want) -> Option<Value> {
        let fitting: Vec<Value> =
            self.visible.iter().rev().copied().filter(|&value| want.admits(self.ty(value))).collect();
        self.draw.pick(&fitting)
    }

    /// Runs `make` with its ops going before the region ops that are being filled, so that any part of
    /// the pattern may use them. In another function they stay there.
    pub(super) fn outside<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        if self.is_isolated || self.block == self.entry {
            return make(self);
        }
        let is_outer = |value: &Value| self.rewriter.module.value_block(*value) == Some(self.entry);
        let outer = self.visible.iter().copied().filter(is_outer).collect();
        let (block, visible) =
            (std::mem::replace(&mut self.block, self.entry), std::mem::replace(&mut self.visible, outer));
        let made = make(self);
        (self.block, self.visible) = (block, visible);
        made
    }

    /// Runs `make` with this many levels of ops allowed in each free value.
    pub fn at_depth<T>(&mut self, depth: usize, make: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.depth, depth);
        let made = make(self);
        self.depth = outer;
        made
    }

    /// The result of some op, as `want` admits.
    pub fn computed(&mut self, want: &Want) -> Option<Value> {
        self.at_depth(self.depth.saturating_sub(1), |g| {
            g.retry(3, |g| {
                let name = g.any_op_name();
                let op = Pending::new(g, name, want, true).generate()?;
                g.sole_result(op).filter(|&value| want.admits(g.ty(value)))
            })
        })
    }

    /// Any op, with any number of results.
    pub fn any_op(&mut self, want: &Want) -> Option<Op> {
        self.retry(3, |g| {
            let name = g.any_op_name();
            g.op_named(name, want)
        })
    }

    /// An op of this name, with operands and fields to suit it.
    pub fn op_named(&mut self, name: Name, want: &Want) -> Option<Op> {
        self.at_depth(self.depth.saturating_sub(1), |g| g.retry(2, |g| Pending::new(g, name, want, false).generate()))
    }

    /// Some op whose first operand is `value`.
    pub fn user_of(&mut self, value: Value) -> Option<Op> {
        let want = Want::default();
        self.retry(3, |g| {
            let name = g.any_op_name();
            let mut node = Pending::new(g, name, &want, false);
            node.start_with(value);
            node.generate()
        })
    }

    pub(super) fn any_op_name(&mut self) -> Name {
        self.scoped(None, |g| {
            let named = g.draw.pick(&g.setting.bias.ops).filter(|_| g.draw.chance(40));
            named.unwrap_or_else(|| g.filler().common_op(g.draw, g.nesting < MOST_NESTING))
        })
    }

    /// An op with an effect, which records some values in sight.
    pub fn effect(&mut self) -> Option<Op> {
        let seen = self.in_sight(&Want::default()).filter(|_| self.draw.chance(70));
        let target = format!("{STAND_IN}{}", self.draw.among([("effect", 1), ("other_effect", 1)]));
        let (name, fields) = (self.filler().effect)(&target);
        let module = &mut *self.rewriter.module;
        let op = module.create_op(NewOp { fields, ..NewOp::new(name, seen.as_slice(), &[]) });
        module.insert(Point::End(self.block), op);
        self.built.push(op);
        Some(op)
    }

    /// Adds an effect, this often.
    pub fn maybe_effect(&mut self, percent: u64) {
        self.scoped(None, |g| g.draw.chance(percent).then(|| g.effect()));
    }
}

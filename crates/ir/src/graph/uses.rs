//! Use lists. Uses are linked within their value, so changing one operand costs O(1).

use super::ids::Run;
use super::{Module, Op, Use, Value};

#[derive(Clone)]
pub(super) struct UseData {
    user: Op,
    previous: Option<Use>,
    next: Option<Use>,
}

impl Module {
    /// Newest first.
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> + '_ {
        std::iter::successors(self.values[value.index()].first_use, |site| self.uses[site.index()].next)
    }

    /// The op of each use, newest first. An op that uses `value` twice comes twice.
    pub fn users(&self, value: Value) -> impl Iterator<Item = Op> + '_ {
        self.uses(value).map(|site| self.user(site))
    }

    #[inline]
    pub fn user(&self, site: Use) -> Op {
        self.uses[site.index()].user
    }

    /// Which of its user's operands a use is.
    pub fn operand_index(&self, site: Use) -> usize {
        site.index() - self.ops[self.user(site).index()].operands.start as usize
    }

    #[inline]
    pub fn use_count(&self, value: Value) -> usize {
        self.values[value.index()].use_count as usize
    }

    /// Whether no result of `op` is used.
    #[inline]
    pub fn is_unused(&self, op: Op) -> bool {
        self.results(op).all(|result| self.use_count(result) == 0)
    }

    pub fn set_use(&mut self, site: Use, value: Value) {
        self.unlink_use(site);
        self.operands[site.index()] = value;
        let (user, next) = (self.user(site), self.put_first(site, value));
        self.uses[site.index()] = UseData { user, previous: None, next };
        self.note_change(user);
    }

    pub fn set_operand(&mut self, op: Op, index: usize, value: Value) {
        self.set_use(Use::from_index(self.ops[op.index()].operands.start as usize + index), value);
    }

    /// Replaces all operands, possibly by more or fewer.
    pub fn set_operands(&mut self, op: Op, operands: &[Value]) {
        self.drop_uses(op);
        self.ops[op.index()].operands = self.add_uses(op, operands);
        self.note_change(op);
    }

    pub fn replace_all_uses(&mut self, old: Value, new: Value) {
        if old != new {
            while let Some(site) = self.values[old.index()].first_use {
                self.set_use(site, new);
            }
        }
    }

    /// Redirects the uses of `old` by the ops that `chosen` accepts.
    pub fn replace_uses_if(&mut self, old: Value, new: Value, mut chosen: impl FnMut(&Module, Op) -> bool) {
        let sites: Vec<Use> = self.uses(old).filter(|&site| chosen(self, self.user(site))).collect();
        for site in sites {
            self.set_use(site, new);
        }
    }

    #[inline]
    pub(super) fn add_uses(&mut self, user: Op, operands: &[Value]) -> Run {
        let run = Run::new(self.uses.len(), operands.len());
        for &operand in operands {
            let site = Use::from_index(self.uses.len());
            let next = self.put_first(site, operand);
            self.operands.push(operand);
            self.uses.push(UseData { user, previous: None, next });
        }
        run
    }

    pub(super) fn drop_uses(&mut self, op: Op) {
        for index in std::mem::take(&mut self.ops[op.index()].operands).range() {
            self.unlink_use(Use::from_index(index));
        }
    }

    /// Makes `site` the first use of `value`, and gives the one that must follow it.
    #[inline]
    fn put_first(&mut self, site: Use, value: Value) -> Option<Use> {
        let value = &mut self.values[value.index()];
        value.use_count += 1;
        value.first_use.replace(site).inspect(|next| self.uses[next.index()].previous = Some(site))
    }

    #[inline]
    fn unlink_use(&mut self, site: Use) {
        let value = self.operands[site.index()];
        let UseData { previous, next, .. } = self.uses[site.index()];
        match previous {
            Some(previous) => self.uses[previous.index()].next = next,
            None => self.values[value.index()].first_use = next,
        }
        if let Some(next) = next {
            self.uses[next.index()].previous = previous;
        }
        self.values[value.index()].use_count -= 1;
        if let Some(journal) = &mut self.journal {
            journal.released.push(value);
        }
    }
}

//! Goes through the matches of a search while the module changes.
//!
//! A matcher borrows the module, so nothing can be built inside its search. It copies out what it has bound and returns. If that
//! match comes to nothing, the search is run again for the next ones, in batches that grow, which keeps the whole linear.

use std::ops::Range;

use smallvec::SmallVec;

use super::Matcher;
use crate::lang::tree::Slot;
use crate::rewrite::val::truncate;
use crate::rewrite::{Accepted, Frames, Matched, State, Val};

const GROWTH: usize = 8;

/// What the solutions of all the searches under way have bound, innermost last.
#[derive(Default)]
pub struct Bindings {
    slots: Vec<(Slot, Val)>,
    /// Those that were not matched before the search.
    matched: Vec<Matched>,
}

/// A match that has been found, with its parts of the [`Bindings`].
struct Solution {
    slots: Range<usize>,
    matched: Range<usize>,
    /// How much work led to it, and how many patterns and clauses held on the way.
    steps: u64,
    progress: usize,
}

/// Calls `next` with the names of each match bound, until it accepts one. `search` must run a matcher, and have it call
/// the closure for each match. It looks for `batch` matches at first.
#[inline]
pub fn each_solution<H: Frames>(
    host: &mut H,
    batch: usize,
    search: impl Fn(&mut H, &mut dyn FnMut(&mut Matcher<'_>) -> Accepted) -> Accepted,
    next: impl FnMut(&mut H) -> Accepted,
) -> Accepted {
    let outer = (host.state().bindings.slots.len(), host.state().bindings.matched.len());
    let accepted = each_batch(host, batch, search, next);
    let Bindings { slots, matched } = &mut host.state_mut().bindings;
    truncate(slots, outer.0, |(_, value)| value);
    matched.truncate(outer.1);
    accepted
}

#[inline]
fn each_batch<H: Frames>(
    host: &mut H,
    mut batch: usize,
    search: impl Fn(&mut H, &mut dyn FnMut(&mut Matcher<'_>) -> Accepted) -> Accepted,
    mut next: impl FnMut(&mut H) -> Accepted,
) -> Accepted {
    let (known, start) = (host.state().matched.len(), host.state().steps);
    // The work of `next` counts once, and so does that of the search, however often it is repeated.
    let (mut tried, mut steps_of_next) = (0, 0);
    loop {
        let (mut found, mut seen) = (SmallVec::<[Solution; 1]>::new(), 0);
        host.state_mut().steps = start;
        let has_more = search(host, &mut |matcher| {
            seen += 1;
            if seen > tried {
                found.push(Solution::of(matcher.state_mut(), known));
            }
            Ok(found.len() == batch)
        });
        let (searched, count) = (host.state().steps, found.len());
        for solution in &found {
            let before = solution.steps + steps_of_next;
            host.state_mut().steps = before;
            if solution.install(host, &mut next)? {
                return Ok(true);
            }
            steps_of_next += host.state().steps.saturating_sub(before);
        }
        host.state_mut().steps = searched + steps_of_next;
        // A fault in the search counts only now, since the matches before it might have been accepted.
        if !has_more? || count < batch {
            return Ok(false);
        }
        (tried, batch) = (tried + count, batch.saturating_mul(GROWTH));
    }
}

impl Solution {
    #[inline]
    fn of(state: &mut State, known: usize) -> Solution {
        let Bindings { slots, matched } = &mut state.bindings;
        let starts = (slots.len(), matched.len());
        for (slot, value) in state.slots[state.base..].iter().enumerate() {
            if !matches!(value, Val::Unset) {
                slots.push((slot, value.copy()));
            }
        }
        state.matched[known..].iter().for_each(|&one| matched.push(one));
        Solution {
            slots: starts.0..slots.len(),
            matched: starts.1..matched.len(),
            steps: state.steps,
            progress: state.probe.as_ref().map_or(0, |probe| probe.progress),
        }
    }

    #[inline]
    fn install<H: Frames>(&self, host: &mut H, next: impl FnOnce(&mut H) -> Accepted) -> Accepted {
        let outer = host.state_mut().probe.as_mut().map(|probe| std::mem::replace(&mut probe.progress, self.progress));
        let accepted = host.briefly(|host| {
            for at in self.slots.clone() {
                let (slot, value) = &mut host.state_mut().bindings.slots[at];
                let (slot, value) = (*slot, std::mem::take(value));
                host.set_slot(slot, value);
            }
            let State { matched, bindings, .. } = host.state_mut();
            bindings.matched[self.matched.clone()].iter().for_each(|&one| matched.push(one));
            next(host)
        });
        host.state_mut().probe.iter_mut().zip(outer).for_each(|(probe, outer)| probe.progress = outer);
        accepted
    }
}

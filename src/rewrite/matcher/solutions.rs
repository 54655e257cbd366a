//! Goes through the matches of a search while the module changes.
//!
//! A matcher borrows the module, so nothing can be built inside its search. It copies out what it has bound and returns. If that
//! match comes to nothing, the search is run again for the next ones, in batches that grow, which keeps the whole linear.

use smallvec::SmallVec;

use super::Matcher;
use crate::lang::tree::Slot;
use crate::rewrite::{Accepted, Frames, Matched, State, Val};

const GROWTH: usize = 8;

/// What a matcher had bound when it found a match.
struct Solution {
    slots: SmallVec<[(Slot, Val); 6]>,
    /// Those that were not matched before the search.
    matched: SmallVec<[Matched; 4]>,
    /// How much work led to it, and how many patterns and clauses held on the way.
    steps: u64,
    progress: usize,
}

/// Calls `next` with the names of each match bound, until it accepts one. `search` must run a matcher, and have it call
/// the closure for each match. It looks for `batch` matches at first.
#[inline]
pub fn each_solution<H: Frames>(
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
                found.push(Solution::of(matcher.state(), known));
            }
            Ok(found.len() == batch)
        });
        let (searched, count) = (host.state().steps, found.len());
        for solution in &mut found {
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
    fn of(state: &State, known: usize) -> Solution {
        let bound = state.slots[state.base..].iter().enumerate().filter(|(_, value)| !matches!(value, Val::Unset));
        Solution {
            slots: bound.map(|(slot, value)| (slot, value.clone())).collect(),
            matched: SmallVec::from_slice(&state.matched[known..]),
            steps: state.steps,
            progress: state.probe.as_ref().map_or(0, |probe| probe.progress),
        }
    }

    #[inline]
    fn install<H: Frames>(&mut self, host: &mut H, next: impl FnOnce(&mut H) -> Accepted) -> Accepted {
        let outer = host.state_mut().probe.as_mut().map(|probe| std::mem::replace(&mut probe.progress, self.progress));
        let accepted = host.briefly(|host| {
            self.slots.drain(..).for_each(|(slot, value)| host.set_slot(slot, value));
            host.state_mut().matched.extend_from_slice(&self.matched);
            next(host)
        });
        host.state_mut().probe.iter_mut().zip(outer).for_each(|(probe, outer)| probe.progress = outer);
        accepted
    }
}

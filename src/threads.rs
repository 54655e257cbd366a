//! Doing several things at once.

use std::collections::BTreeMap;
use std::sync::mpsc;

use std::{panic, thread};

use rayon::prelude::*;

/// Room for the deepest nesting that the limits allow. Only the pages in use cost memory.
pub const STACK_BYTES: usize = 256 << 20;

/// Under a tight cap on address space it runs on this thread, whose stack still serves all but the deepest input.
#[cfg(feature = "cli")]
pub fn with_deep_stack<T: Send>(work: impl Fn() -> T + Sync) -> T {
    alongside(work, || ()).0
}

/// Runs `aside` on another thread while `here` runs on this one.
/// Under a tight cap on threads or address space, they take turns.
pub fn alongside<A: Send, B>(aside: impl Fn() -> A + Sync, here: impl FnOnce() -> B) -> (A, B) {
    thread::scope(|scope| match thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, &aside) {
        Ok(worker) => {
            let second = here();
            (worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload)), second)
        }
        Err(_) => (aside(), here()),
    })
}

/// Does `work` on all cores, and hands each result to `take` as soon as those before it have been. It stops once that fails.
pub fn in_order<T: Sync, R: Send, E>(
    items: &[T],
    work: impl Fn(&T) -> R + Sync,
    mut take: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let ((sender, receiver), work) = (mpsc::channel(), &work);
    thread::scope(|scope| {
        let send = move |sender: &mut mpsc::Sender<_>, (position, item)| sender.send((position, work(item))).ok();
        scope.spawn(move || items.iter().enumerate().par_bridge().try_for_each_with(sender, send));
        let (mut early, mut next) = (BTreeMap::new(), 0);
        for (position, result) in receiver {
            early.insert(position, result);
            while let Some(result) = early.remove(&next) {
                take(result)?;
                next += 1;
            }
        }
        Ok(())
    })
}

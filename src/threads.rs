//! Doing two things at once, where there is a second thread to be had.

use std::{panic, thread};

/// Room for the deepest nesting that the limits allow. Only the pages in use cost memory.
const STACK_BYTES: usize = 256 << 20;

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

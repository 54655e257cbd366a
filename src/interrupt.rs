//! Stopping long work from another thread.

use std::cell::OnceCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use ir::diagnostic::Diagnostic;

use crate::error::Error;
use crate::threads::STACK_BYTES;

thread_local! {
    static WATCHED: OnceCell<Interrupt> = const { OnceCell::new() };
}

/// Ends the work that [`run`](Self::run) is doing. Clones share one state.
///
/// ```
/// let (rules, interrupt) = (rewright::Rules::load("transposes")?, rewright::Interrupt::default());
/// interrupt.raise();
/// assert!(interrupt.run(|| rules.fuzz(0)).is_err());
/// # Ok::<(), rewright::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

struct Interrupted;

impl Interrupt {
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Does `work` on threads of its own, whose stacks hold the deepest input that is allowed. It is an error if the
    /// work was cut short.
    pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> Result<T, Error> {
        let watched = self.clone();
        let watch = move |_| WATCHED.with(|cell| _ = cell.set(watched.clone()));
        let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).start_handler(watch).build();
        let pool = pool.map_err(|error| Diagnostic::error(format!("cannot start a thread: {error}")))?;
        panic::catch_unwind(AssertUnwindSafe(|| pool.install(work))).map_err(|payload| {
            if payload.is::<Interrupted>() {
                Diagnostic::error("interrupted").into()
            } else {
                panic::resume_unwind(payload)
            }
        })
    }
}

/// Unwinds to [`Interrupt::run`] if it has been raised, so that no caller can take work cut short for a result.
pub fn check() {
    if WATCHED.with(|cell| cell.get().is_some_and(|interrupt| interrupt.0.load(Ordering::Relaxed))) {
        panic::resume_unwind(Box::new(Interrupted));
    }
}

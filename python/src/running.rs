//! Doing work without the interpreter's lock, and turning its end into a result or an exception.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{panic, thread};

use pyo3::create_exception;
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use rewright::{ErrorKind, Interrupt};

create_exception!(rewright, Error, PyException, "Bad input. The message is the whole report.");
create_exception!(rewright, CheckFailed, Error, "A counterexample, rules that loop, or a `forbid` that does not hold.");

const BETWEEN_LOOKS_AT_SIGNALS: Duration = Duration::from_millis(50);

fn raise(error: rewright::Error) -> PyErr {
    match error.kind() {
        ErrorKind::FailedCheck => CheckFailed::new_err(error.to_string()),
        ErrorKind::BadInput => Error::new_err(error.to_string()),
    }
}

/// On Ctrl-C this returns at once, and the work ends by itself at its next step.
pub fn interruptibly<T: Send + 'static>(
    python: Python<'_>,
    work: impl FnOnce() -> Result<T, rewright::Error> + Send + 'static,
) -> PyResult<T> {
    let (interrupt, (sender, mut receiver)) = (Interrupt::default(), mpsc::channel());
    let watched = interrupt.clone();
    let worker = thread::Builder::new().spawn(move || _ = sender.send(watched.run(work)))?;
    loop {
        let waiting = &mut receiver;
        match python.detach(move || waiting.recv_timeout(BETWEEN_LOOKS_AT_SIGNALS)) {
            Ok(result) => return result.flatten().map_err(raise),
            Err(RecvTimeoutError::Timeout) => python.check_signals().inspect_err(|_| interrupt.raise())?,
            Err(RecvTimeoutError::Disconnected) => panic::resume_unwind(worker.join().expect_err("it sent nothing")),
        }
    }
}

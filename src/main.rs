use std::process::ExitCode;
use std::{panic, thread};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Room for the deepest nesting that the limits allow. Only the pages in use cost memory.
const STACK_BYTES: usize = 256 << 20;

fn main() -> ExitCode {
    match thread::Builder::new().stack_size(STACK_BYTES).spawn(rewright::cli::main) {
        Ok(worker) => worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload)),
        // Under a tight cap on address space, the main thread's stack still serves all but the deepest input.
        Err(_) => rewright::cli::main(),
    }
}

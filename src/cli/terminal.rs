//! Standard error, where everything but a command's result goes.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use ir::diagnostic::Diagnostic;

/// Whether reports are coloured: only on a terminal, and not under `NO_COLOR`.
pub fn colour() -> bool {
    io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Writes a line. Unlike `eprintln!`, it does not panic when nobody is reading.
pub fn say(line: impl Display) {
    let _ = writeln!(io::stderr().lock(), "{line}");
}

pub fn report<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    for diagnostic in diagnostics {
        say(diagnostic.render(colour()).trim_end());
    }
}

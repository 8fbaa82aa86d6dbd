//! The command's standard output and standard error.

use std::io::{self, Write};

use anstream::eprintln;
use il2cpp_delegates_build::Diagnostics;

/// Writes the diagnostics to standard error, in colour if that is a terminal.
pub fn report(diagnostics: &Diagnostics) {
    if !diagnostics.is_empty() {
        eprintln!("{diagnostics:#}");
    }
}

/// Writes to standard output. It is not an error if the reader stops early, as `head` does.
pub fn print(text: &str) -> anyhow::Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

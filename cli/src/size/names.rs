//! The names of sections and symbols, as a person reads them.

use anyhow::{Result, ensure};

/// What the names of even the smallest library may take.
const ALLOWANCE: usize = 8 << 20;

/// Bounds the names of a file in total. Any number of entries can point into one long string, and a
/// short mangled name can refer back to itself until it spells a megabyte.
pub struct Names {
    bytes: usize,
    limit: usize,
}

impl Names {
    pub fn new(file_bytes: usize) -> Self {
        let limit = 2 * file_bytes + ALLOWANCE;
        Self { bytes: 0, limit }
    }

    /// The name, demangled if it is Rust's.
    pub fn read(&mut self, raw: &[u8]) -> Result<String> {
        let raw = String::from_utf8_lossy(raw);
        let name = format!("{:#}", rustc_demangle::demangle(&raw));
        self.bytes += raw.len().max(name.len());
        ensure!(
            self.bytes <= self.limit,
            "the names up to here take more than {} bytes, the limit for a file of this size",
            self.limit
        );
        Ok(name)
    }
}

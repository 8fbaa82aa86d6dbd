//! Demangles the names of sections and symbols, and limits the memory that they take.

use anyhow::{Result, ensure};

/// The bytes that a file's names may take in addition to twice the file's size.
const ALLOWANCE: usize = 8 << 20;

/// Limits the total length of a file's names, so that a small file cannot exhaust memory. Any
/// number of entries can point into one long string, and back-references let a short mangled name
/// expand to a megabyte.
pub struct Names {
    bytes: usize,
    limit: usize,
}

impl Names {
    pub fn new(file_bytes: usize) -> Self {
        let limit = 2 * file_bytes + ALLOWANCE;
        Self { bytes: 0, limit }
    }

    /// Returns the name, demangled if it is a Rust symbol. Fails once the total passes the limit.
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

//! The bytes and the relocations that one owner accounts for in a library.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

/// These fields are keys of a saved report, so the rules in `report.rs` apply to them.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Cost {
    pub code_bytes: u64,
    pub data_bytes: u64,
    pub unwind_bytes: u64,
    pub relocation_bytes: u64,
    pub relocations: u64,
    /// Zero-initialised memory, such as `.bss`, which takes no room in the file.
    pub zeroed_bytes: u64,
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.code_bytes += other.code_bytes;
        self.data_bytes += other.data_bytes;
        self.unwind_bytes += other.unwind_bytes;
        self.relocation_bytes += other.relocation_bytes;
        self.relocations += other.relocations;
        self.zeroed_bytes += other.zeroed_bytes;
    }
}

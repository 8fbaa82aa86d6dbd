//! Sharing one cell among all delegates of a bound closure that has no Rust captures.
//!
//! Such a closure has size zero, so all its cells would be identical. It is the usual closure of
//! `bind`, and sharing saves an allocation for each delegate. Entries are never freed, but there is
//! only one for each such closure in the mod's source.

use std::ptr;

use crate::record::Record;
use crate::runtime::{GcHandle, RawObject, Vm};
use crate::sync::Chain;

struct Entry {
    key: (*const Record, *const ()),
    cell: RawObject,
    _root: GcHandle,
}

// SAFETY: the key is only compared, and the handle keeps the cell alive for every thread.
unsafe impl Sync for Entry {}

/// A hash table of entries.
static BUCKETS: [Chain<Entry>; 32] = [const { Chain::new() }; _];

/// Returns the cell for this record and shim. The first call gets it from `make`. Threads that race
/// each add an entry, which does no harm.
#[inline]
pub(super) fn cell(
    vm: &Vm,
    record: &Record,
    shim: *const (),
    make: impl FnOnce() -> RawObject,
) -> RawObject {
    let key = (ptr::from_ref(record), shim);
    let bucket = &BUCKETS[shim.addr() / 16 % BUCKETS.len()];
    let entry = bucket.iter().find(|entry| entry.key == key);
    let add = || {
        let cell = make();
        let _root = GcHandle::strong(vm, cell);
        bucket.push(Entry { key, cell, _root })
    };
    entry.unwrap_or_else(add).cell
}

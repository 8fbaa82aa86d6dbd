//! Sharing one cell among all delegates of a bound closure that has no Rust captures.
//!
//! Such a closure has size zero, so all its cells would be identical. It is the usual closure of
//! `bind`, and sharing saves an allocation for each delegate. Entries are never freed, but there is
//! only one for each such closure in the mod's source.

use std::ptr;

use crate::record::Record;
use crate::runtime::{GcHandle, RawObject, Vm};
use crate::sync::{AtomicPtr, Ordering};

struct Entry {
    key: (*const Record, *const ()),
    cell: RawObject,
    _root: GcHandle,
    next: *const Entry,
}

/// A hash table of linked lists. Entries are only ever added, at the front of a list.
static BUCKETS: [AtomicPtr<Entry>; 32] = [const { AtomicPtr::new(ptr::null_mut()) }; _];

/// Returns the cell for this record and shim. The first call gets it from `make`.
#[inline]
pub(super) fn cell(
    vm: &Vm,
    record: &Record,
    shim: *const (),
    make: impl FnOnce() -> RawObject,
) -> RawObject {
    let key = (ptr::from_ref(record), shim);
    let bucket = &BUCKETS[shim.addr() / 16 % BUCKETS.len()];
    let first = bucket.load(Ordering::Acquire);
    let mut next = first.cast_const();
    // SAFETY: an entry is complete before it is published, and is never changed or freed.
    while let Some(entry) = unsafe { next.as_ref() } {
        if entry.key == key {
            return entry.cell;
        }
        next = entry.next;
    }
    let cell = make();
    let entry = Box::into_raw(Box::new(Entry {
        key,
        cell,
        _root: GcHandle::strong(vm, cell),
        next: first,
    }));
    if bucket
        .compare_exchange(first, entry, Ordering::Release, Ordering::Relaxed)
        .is_err()
    {
        // SAFETY: another thread changed the list first, so the entry was never published. The new
        // cell is then used for this one delegate.
        drop(unsafe { Box::from_raw(entry) });
    }
    cell
}

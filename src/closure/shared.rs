//! One cell for all uses of a bound closure that captures nothing itself.
//!
//! That is the usual closure of `bind`, and its cells would all be alike. There is an entry for each
//! such closure in the mod's source, kept for good.

use std::ptr;

use crate::record::Record;
use crate::runtime::{Handle, RawObject, Vm};
use crate::sync::{AtomicPtr, Ordering};

struct Entry {
    key: (*const Record, *const ()),
    cell: RawObject,
    _root: Handle,
    next: *const Entry,
}

/// Lists that only grow, at the front.
static BUCKETS: [AtomicPtr<Entry>; 32] = [const { AtomicPtr::new(ptr::null_mut()) }; _];

/// The cell for this record and shim, which `make` makes the first time.
#[inline]
pub(super) fn cell(
    vm: &Vm,
    record: &Record,
    shim: *const (),
    make: impl FnOnce() -> RawObject,
) -> RawObject {
    let (key, bucket) = (
        (ptr::from_ref(record), shim),
        &BUCKETS[shim.addr() / 16 % BUCKETS.len()],
    );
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
        _root: Handle::strong(vm, cell),
        next: first,
    }));
    if bucket
        .compare_exchange(first, entry, Ordering::Release, Ordering::Relaxed)
        .is_err()
    {
        // SAFETY: another thread was quicker, so the entry is still ours. The cell serves this once.
        drop(unsafe { Box::from_raw(entry) });
    }
    cell
}

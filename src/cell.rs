//! The layout of the managed objects that hold a closure.
//!
//! A closure's *cell* is a `ulong[]`. It holds a [`Header`] and then a *payload*, which is either
//! the closure itself or a reference to the closure on the native heap.
//!
//! The cell is the delegate's target, unless the delegate is *bound*, which means that it has
//! captures for the collector to trace. The target of a bound delegate is an `object[]` that holds
//! the cell and then the captures.
//!
//! ```text
//! plain:  delegate ──▶ ulong[]  { header, payload }
//! bound:  delegate ──▶ object[] { cell, capture, capture, ... }
//! ```

use std::ptr;

use crate::record::Record;
use crate::runtime::{RawObject, Runtime, Vm};

const WORD: usize = size_of::<u64>();
const HEADER_WORDS: usize = size_of::<Header>().div_ceil(WORD);
/// The size of the largest closure that is stored in its cell.
const MAX_INLINE: usize = 128;

#[repr(C)]
struct Header {
    /// The record that the cell was made for. It distinguishes the cell from any other `ulong[]`,
    /// and from a cell of another signature.
    tag: *const Record,
    /// The function that runs this type of closure. It is a `ShimFn` of the record's signature.
    shim: *const (),
}

/// Whether an `F` can be a cell's payload. The collector frees a cell without telling anyone, so a
/// payload cannot have a destructor.
pub(crate) const fn fits<F>() -> bool {
    !std::mem::needs_drop::<F>() && size_of::<F>() <= MAX_INLINE && align_of::<F>() <= WORD
}

/// Makes a cell with room for a payload of `size` bytes.
#[inline]
pub(crate) fn new(vm: &Vm, record: &'static Record, shim: *const (), size: usize) -> RawObject {
    let cell = vm.new_words(HEADER_WORDS + size.div_ceil(WORD));
    let header = Header { tag: record, shim };
    // SAFETY: the array is new, and long enough.
    unsafe { cell.elements::<Header>().write(header) };
    cell
}

/// Returns the address of a cell's payload.
#[inline(always)]
pub(crate) fn payload<T>(cell: RawObject) -> *mut T {
    cell.elements::<u64>().wrapping_add(HEADER_WORDS).cast()
}

/// Returns the cell of a delegate's target.
///
/// # Safety
///
/// [`shim_of`] accepts the target with the same `is_bound`.
#[inline(always)]
pub(crate) unsafe fn of_target(target: RawObject, is_bound: bool) -> RawObject {
    if is_bound {
        // SAFETY: a bound target starts with its cell.
        unsafe { *target.elements() }
    } else {
        target
    }
}

/// Returns the address of a bound target's first capture.
#[inline(always)]
pub(crate) fn captures_of(target: RawObject) -> *const RawObject {
    target.elements::<RawObject>().wrapping_add(1)
}

/// Returns the shim of `target`, or `None` if the target was not made for `record`. Reflection can
/// call a record with any target, so this function trusts nothing about the object.
#[inline(always)]
pub(crate) fn shim_of(target: RawObject, record: &Record, is_bound: bool) -> Option<*const ()> {
    let mut cell = (Some(target.class()) == record.target_class()).then_some(target)?;
    // SAFETY: each array's class and length are checked before its elements are read.
    unsafe {
        if is_bound {
            let first = (cell.len() > 0).then(|| *cell.elements::<Option<RawObject>>())??;
            cell = (first.class() == Runtime::get()?.words_class).then_some(first)?;
        }
        let header = (cell.len() >= HEADER_WORDS).then(|| &*cell.elements::<Header>())?;
        ptr::eq(header.tag, record).then_some(header.shim)
    }
}

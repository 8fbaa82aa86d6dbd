//! The managed object that holds a closure.
//!
//! A closure's *cell* is a `ulong[]`: a [`Header`], then the closure itself or the way to it on the
//! heap. It is the delegate's target unless there are traced captures. Then the target is an
//! `object[]` of the cell and the captures.

use std::ptr;

use super::slot::{Generation, Slot};
use super::table::ANY_THREAD;
use super::wrapper::Wrapper;
use super::{shared, sweep};
use crate::object::required;
use crate::record::{Filled, Record};
use crate::roots::Root;
use crate::runtime::{RawObject, Runtime, Vm, thread};
use crate::{Error, ErrorKind, Result};

const WORD: usize = size_of::<u64>();
const HEADER_WORDS: usize = size_of::<Header>().div_ceil(WORD);
const MAX_INLINE: usize = 128;

#[repr(C)]
struct Header {
    /// Tells a cell from any other array, and from a cell of another signature.
    tag: *const Record,
    /// The function that runs this type of closure. It is a `ShimFn` of the record's signature.
    shim: *const (),
}

/// What a cell holds of a closure on the heap.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Remote {
    slot: &'static Slot,
    generation: Generation,
    /// Dangles once the generation has ended.
    closure: *const (),
    owner: u64,
}

/// Whether a closure can live in its cell, with no native memory and no tracking.
pub(super) const fn fits_inline<F>() -> bool {
    !std::mem::needs_drop::<F>() && size_of::<F>() <= MAX_INLINE && align_of::<F>() <= WORD
}

/// A record, and a shim that fits it.
#[derive(Clone, Copy)]
pub(crate) struct Shell {
    pub(super) record: Filled,
    pub(super) shim: *const (),
}

impl Shell {
    /// Makes a target with `value` in its cell and with that many null captures, and a delegate on
    /// it. Returns the two in that order. Unlike making a closure, it runs no destructors.
    ///
    /// # Safety
    ///
    /// The record is for targets with captures, and the shim expects a `T` and that many of them.
    pub(crate) unsafe fn make<T>(
        self,
        vm: &Vm,
        value: T,
        captures: usize,
    ) -> Result<(RawObject, RawObject)> {
        const { assert!(fits_inline::<T>()) };
        let (cell, target) = (
            self.new_cell(vm, size_of::<T>()),
            vm.new_objects(1 + captures),
        );
        // SAFETY: the cell has room for the value, and the caller vouches for the rest.
        unsafe {
            payload::<T>(cell).write(value);
            vm.store_element(target, 0, cell);
            Ok((target, self.record.new_delegate(vm, Some(target))?))
        }
    }

    #[inline]
    fn new_cell(self, vm: &Vm, size: usize) -> RawObject {
        let cell = vm.new_words(HEADER_WORDS + size.div_ceil(WORD));
        let header = Header {
            tag: self.record.record,
            shim: self.shim,
        };
        // SAFETY: the array is new, and long enough.
        unsafe { cell.elements::<Header>().write(header) };
        cell
    }
}

/// A closure on its way into a delegate.
pub(super) struct Blueprint<'a> {
    pub(super) shell: Shell,
    pub(super) captures: &'a [Option<RawObject>],
}

impl Blueprint<'_> {
    /// # Safety
    ///
    /// The shim fits the record and the captures, and expects these `size` bytes inline.
    pub(super) unsafe fn inline(&self, closure: *const u8, size: usize) -> Result<Root> {
        sweep::tick();
        let vm = Vm::resume();
        let new_cell = || self.shell.new_cell(&vm, size);
        let cell = match size == 0 && !self.captures.is_empty() {
            true => shared::cell(&vm, self.shell.record.record, self.shell.shim, new_cell),
            false => new_cell(),
        };
        // SAFETY: the cell has room for the closure, and the caller vouches for the rest.
        unsafe {
            closure.copy_to_nonoverlapping(payload(cell), size);
            self.finish(&vm, cell)
        }
    }

    /// # Safety
    ///
    /// The shim fits the record and the captures, and expects a [`Remote`] of this closure. Unless
    /// `owner` is this thread, the closure is `Send` and `Sync`.
    pub(super) unsafe fn on_heap(&self, wrapper: Wrapper, owner: u64) -> Result<Root> {
        let vm = Vm::resume();
        let cell = self.shell.new_cell(&vm, size_of::<Remote>());
        let closure = wrapper.closure();
        let (slot, generation, debt) = sweep::watch(&vm, cell, wrapper, owner);
        // SAFETY: the cell has room for a `Remote`, and the caller vouches for the rest.
        let delegate = unsafe {
            payload::<Remote>(cell).write(Remote {
                slot,
                generation,
                closure,
                owner,
            });
            self.finish(&vm, cell)
        };
        drop(vm);
        debt.pay();
        delegate
    }

    /// # Safety
    ///
    /// `cell` is complete, and its shim fits the record and the captures.
    #[inline]
    unsafe fn finish(&self, vm: &Vm, cell: RawObject) -> Result<Root> {
        let mut target = cell;
        if !self.captures.is_empty() {
            target = vm.new_objects(1 + self.captures.len());
            for (index, &object) in [Some(cell)].iter().chain(self.captures).enumerate() {
                let object = required(object, "an object passed to `bind`")?;
                // SAFETY: the array has a slot for each.
                unsafe { vm.store_element(target, index, object) };
            }
        }
        // SAFETY: a closure's record is an instance record.
        Ok(Root::new(vm, unsafe {
            self.shell.record.new_delegate(vm, Some(target))
        }?))
    }
}

#[inline(always)]
pub(crate) fn payload<T>(cell: RawObject) -> *mut T {
    cell.elements::<u64>().wrapping_add(HEADER_WORDS).cast()
}

/// # Safety
///
/// [`shim_of`] has accepted the target.
#[inline(always)]
pub(crate) unsafe fn cell_of(target: RawObject, is_bound: bool) -> RawObject {
    if is_bound {
        // SAFETY: a bound target starts with its cell.
        unsafe { *target.elements() }
    } else {
        target
    }
}

/// Where a bound target's captures start.
#[inline(always)]
pub(crate) fn captures_of(target: RawObject) -> *const RawObject {
    target.elements::<RawObject>().wrapping_add(1)
}

/// The shim of `target`, if that is a target which was made for `record`.
#[inline(always)]
pub(crate) fn shim_of(
    target: Option<RawObject>,
    record: &Record,
    is_bound: bool,
) -> Option<*const ()> {
    let mut cell = target.filter(|target| Some(target.class()) == record.target_class())?;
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

impl Remote {
    /// Runs `call` on the closure, which is not destroyed meanwhile.
    ///
    /// # Safety
    ///
    /// The closure is an `F`, and `IS_LOCAL` is true if it has an owner.
    #[inline(always)]
    pub(super) unsafe fn with<F, X, const IS_LOCAL: bool>(
        self,
        call: impl FnOnce(&F) -> X,
    ) -> Result<X> {
        debug_assert_eq!(IS_LOCAL, self.owner != ANY_THREAD);
        if IS_LOCAL && self.owner != thread::id() {
            return Err(wrong_thread());
        }
        let _call = self.slot.enter(self.generation).ok_or_else(disposed)?;
        // SAFETY: the closure exists while its generation lasts, and may be used on this thread.
        Ok(call(unsafe { &*self.closure.cast() }))
    }
}

#[cold]
fn wrong_thread() -> Error {
    let message = format_args!("a closure made by `new_local` was called on another thread");
    Error::of(ErrorKind::Refused, message)
}

#[cold]
fn disposed() -> Error {
    let message =
        format_args!("the Rust closure was destroyed after its delegate became unreachable");
    Error::of(ErrorKind::Refused, message).raised_as(c"ObjectDisposedException")
}

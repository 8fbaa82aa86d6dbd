//! Building a closure's cell, its target and its delegate. This code is shared by all closures.

use super::remote::Remote;
use super::wrapper::Wrapper;
use super::{shared, sweep};
use crate::cell;
use crate::object::required;
use crate::record::Filled;
use crate::runtime::roots::Root;
use crate::runtime::{RawObject, Result, Vm};

/// Makes delegates that call one shim. It holds that shim, and a record of the shim's signature.
#[derive(Clone, Copy)]
pub(crate) struct Factory {
    pub(super) record: Filled,
    pub(super) shim: *const (),
}

impl Factory {
    /// Makes a bound target with `payload` in its cell and with `captures` null captures. Returns
    /// that target and a delegate on it. Unlike making a closure, this runs no sweep.
    ///
    /// # Safety
    ///
    /// The record is for bound targets, and the shim expects a `T` and that many captures.
    pub(crate) unsafe fn make<T>(
        self,
        vm: &Vm,
        payload: T,
        captures: usize,
    ) -> Result<(RawObject, RawObject)> {
        const { assert!(cell::fits::<T>()) };
        let cell = self.new_cell(vm, size_of::<T>());
        let target = vm.new_objects(1 + captures);
        // SAFETY: the cell has room for the payload, and the caller's contract covers the rest.
        unsafe {
            cell::payload::<T>(cell).write(payload);
            vm.store_element(target, 0, cell);
            Ok((target, self.record.new_delegate(vm, Some(target))?))
        }
    }

    #[inline]
    fn new_cell(self, vm: &Vm, size: usize) -> RawObject {
        cell::new(vm, self.record.record, self.shim, size)
    }
}

/// Everything that goes into a closure's delegate, apart from the closure itself.
pub(super) struct Blueprint<'a> {
    pub(super) factory: Factory,
    pub(super) captures: &'a [Option<RawObject>],
}

impl Blueprint<'_> {
    /// Makes a delegate whose cell holds a copy of the closure's bytes.
    ///
    /// # Safety
    ///
    /// The shim fits the record and the captures, and expects these `size` bytes as its payload.
    pub(super) unsafe fn inline(&self, closure: *const u8, size: usize) -> Result<Root> {
        sweep::tick();
        let vm = Vm::resume();
        let Factory { record, shim } = self.factory;
        let new_cell = || self.factory.new_cell(&vm, size);
        let cell = match size == 0 && !self.captures.is_empty() {
            true => shared::cell(&vm, record.record, shim, new_cell),
            false => new_cell(),
        };
        // SAFETY: the cell has room for the closure, and the caller's contract covers the rest.
        unsafe {
            closure.copy_to_nonoverlapping(cell::payload(cell), size);
            self.finish(&vm, cell)
        }
    }

    /// Makes a delegate whose cell refers to a closure on the native heap, and has the sweep destroy
    /// the closure once the cell has been collected.
    ///
    /// # Safety
    ///
    /// The shim fits the record and the captures, and expects a [`Remote`] of this closure. Unless
    /// `owner` is this thread, the closure is `Send` and `Sync`.
    pub(super) unsafe fn on_heap(&self, wrapper: Wrapper, owner: u64) -> Result<Root> {
        let vm = Vm::resume();
        let cell = self.factory.new_cell(&vm, size_of::<Remote>());
        let (remote, debt) = sweep::watch(&vm, cell, wrapper, owner);
        // SAFETY: the cell has room for a `Remote`, and the caller's contract covers the rest.
        let delegate = unsafe {
            cell::payload::<Remote>(cell).write(remote);
            self.finish(&vm, cell)
        };
        drop(vm);
        debt.pay();
        delegate
    }

    /// Makes the target and the delegate around `cell`, and roots the delegate.
    ///
    /// # Safety
    ///
    /// `cell` is complete, and its shim fits the record and the captures.
    #[cfg_attr(not(for_size), inline(always))]
    unsafe fn finish(&self, vm: &Vm, cell: RawObject) -> Result<Root> {
        let mut target = cell;
        if !self.captures.is_empty() {
            target = vm.new_objects(1 + self.captures.len());
            for (index, &object) in [Some(cell)].iter().chain(self.captures).enumerate() {
                let object = required(object, "an object passed to `bind`")?;
                // SAFETY: the array has an element for the cell and for each capture.
                unsafe { vm.store_element(target, index, object) };
            }
        }
        // SAFETY: a closure's record is an instance record.
        let delegate = unsafe { self.factory.record.new_delegate(vm, Some(target)) }?;
        Ok(Root::new(vm, delegate))
    }
}

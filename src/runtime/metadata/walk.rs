//! Running the runtime's iterators over the members of a class.

use std::ptr;

use crate::runtime::error::Result;
use crate::runtime::exports::{ClassRef, Cursor, Throwing};
use crate::runtime::thread::Vm;

/// An export that returns the next member of a class.
#[allow(improper_ctypes_definitions, reason = "`T` is always a handle")]
type Step<T> = Throwing<unsafe extern "C-unwind" fn(ClassRef, *mut Cursor) -> Option<T>>;

/// One of the runtime's iterators, partway through one class. A function that uses it instead of a
/// `Vec` needs no landing pad, and so adds less to a mod.
pub(crate) struct Walk<T> {
    class: ClassRef,
    cursor: Cursor,
    step: Step<T>,
}

impl<T: Copy> Walk<T> {
    pub(super) fn new(class: ClassRef, step: Step<T>) -> Self {
        Self {
            class,
            cursor: ptr::null_mut(),
            step,
        }
    }

    /// Returns the next member, or `None` at the end.
    pub(crate) fn next(&mut self, vm: &Vm) -> Result<Option<T>> {
        // SAFETY: the cursor starts null, and is used with one class and one export.
        unsafe { self.step.call(vm, self.class, &raw mut self.cursor) }
    }

    /// Returns all the remaining members.
    pub(super) fn collect(mut self, vm: &Vm) -> Result<Vec<T>> {
        let mut members = Vec::new();
        while let Some(member) = self.next(vm)? {
            members.push(member);
        }
        Ok(members)
    }
}

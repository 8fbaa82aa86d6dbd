//! Choosing the method that a call on an object reaches, as C#'s virtual and interface calls do.

use std::ptr::NonNull;

use crate::runtime::error::{Result, bail};
use crate::runtime::exports::{MethodRef, RawObject};
use crate::runtime::heap::OBJECT_HEADER;
use crate::runtime::thread::Vm;

/// The method that a call reaches on the objects of one class.
#[derive(Clone, Copy)]
pub(crate) struct Dispatched {
    pub(crate) method: MethodRef,
    /// Where the method's `this` lies within an object. A struct's method takes the value in the box.
    this_offset: usize,
}

impl Dispatched {
    /// Returns the `this` for a call on `object`. It may point into a box, so it serves for nothing
    /// but [`MethodRef::call`].
    #[inline]
    pub(crate) fn this(self, object: RawObject) -> Option<RawObject> {
        RawObject::from_ptr(object.at(self.this_offset))
    }
}

impl MethodRef {
    /// Finds the method that a call of this one reaches on `receiver`, or checks that this one can be
    /// called if there is no receiver. The result takes and returns the same values as this method.
    pub(crate) fn dispatch(self, vm: &Vm, receiver: Option<RawObject>) -> Result<Dispatched> {
        let found = match receiver {
            Some(receiver) if receiver.class().is_a(vm, self.owner())? => {
                // SAFETY: the receiver has the method's class.
                unsafe { self.override_in(vm, receiver) }?
            }
            Some(_) => None,
            None => Some(self),
        };
        let class = || {
            receiver
                .map_or(self.owner(), RawObject::class)
                .full_name(vm)
        };
        let name = self.name();
        let Some(method) = found.filter(|&method| vm.layout.is_invocable(method)) else {
            bail!(NotFound, "the game has no code for `{}.{name}`", class());
        };
        // The runtime lets an `int?[]` be an `IList<int>`, and variance is as loose.
        if method != self && !method.agrees_with(vm, self, 0)? {
            bail!(
                InvalidCast,
                "`{}.{name}` takes or returns other types than `{}.{name}`",
                class(),
                self.owner().full_name(vm)
            );
        }
        let is_boxed = method.owner().is_value_type();
        Ok(Dispatched {
            method,
            this_offset: if is_boxed { OBJECT_HEADER } else { 0 },
        })
    }

    /// Reads the vtable of `receiver`.
    ///
    /// Up to Unity 2021, the export takes any method of a generic class for a generic method, and
    /// then ignores the override. So it is given a key that does not show where the method is from.
    ///
    /// # Safety
    ///
    /// `receiver` is an instance of the method's class.
    unsafe fn override_in(self, vm: &Vm, receiver: RawObject) -> Result<Option<Self>> {
        let bytes = vm.layout.vtable_key(self);
        let key = Self(NonNull::from(&bytes).cast());
        // SAFETY: the receiver has the key's class, and the export reads no field that the key lacks.
        let found = unsafe { (vm.exports.object_get_virtual_method).call(vm, receiver, key) }?;
        // The export returns a method that is not virtual as it is.
        Ok(found.map(|method| if method == key { self } else { method }))
    }
}

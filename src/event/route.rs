//! The two ways to add a delegate to a C# event, or to remove one.

use crate::delegate::{Operation, apply};
use crate::object::{Local, Object};
use crate::runtime::{FieldRef, MethodRef, Result, Vm};
use crate::value::load;

/// How an event's `+=` or `-=` is carried out.
#[derive(Clone, Copy)]
pub(super) enum Route {
    /// By calling the event's `add_` or `remove_` accessor.
    Accessor(MethodRef),
    /// By updating the event's field, because the game has stripped the accessor.
    Field(FieldRef),
}

impl Route {
    /// Looks up everything that [`Self::run`] needs from the game, so that a subscription is not
    /// made if it could never be removed.
    pub(super) fn prepare(self, vm: &Vm) -> Result<()> {
        if let Self::Field(field) = self {
            if field.is_static() {
                field.static_address(vm)?;
            }
            vm.compare_exchange_method()?;
        }
        Ok(())
    }

    /// Adds or removes `delegate`.
    ///
    /// # Safety
    ///
    /// The event belongs to `publisher`, or is static if there is no publisher. `delegate` has the
    /// event's type, and an accessor is the one for `operation`.
    #[cfg_attr(not(for_size), inline)]
    pub(super) unsafe fn run(
        self,
        vm: &Vm,
        operation: Operation,
        publisher: Option<Local<'_>>,
        delegate: Local<'_>,
    ) -> Result<()> {
        let owner = publisher.map(Local::raw);
        // SAFETY: the caller's contract, and `publisher` keeps the field's owner alive.
        unsafe {
            match self {
                Self::Accessor(accessor) => {
                    accessor.call(vm, owner, &mut [delegate.as_ptr()]).map(drop)
                }
                Self::Field(field) => update(vm, field.address(vm, owner)?, operation, delegate),
            }
        }
    }
}

/// Updates an event's field with the compare-and-swap loop that the C# compiler writes into an
/// event's accessors, so that it is safe against the game's own `+=` on another thread.
///
/// # Safety
///
/// `field` is a live field of the type of `delegate`.
unsafe fn update(vm: &Vm, field: *mut u8, operation: Operation, delegate: Local<'_>) -> Result<()> {
    loop {
        // SAFETY: the field holds a delegate or null.
        let old = unsafe { load::<Object>(field) };
        let new = apply(operation, old.get(), delegate)?;
        // SAFETY: `new` is null or a rooted delegate of the field's type.
        if unsafe { vm.compare_exchange(field, old.as_ptr(), new.as_ptr()) }? {
            return Ok(());
        }
    }
}

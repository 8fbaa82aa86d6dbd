//! Adding a delegate to a C# event, and taking it out again.

use super::Subscription;
use super::gate::{Gates, Latch, Removal};
use super::handlers::Fields;
use super::member::address_of;
use crate::delegate::{Operation, apply};
use crate::error::bail;
use crate::runtime::{RawField, RawMethod, RawObject, Vm};
use crate::sync::Once;
use crate::value::load;
use crate::{Local, Object, Result, SafePtr};

/// How one of an event's two operations is done. Its delegate type has been checked.
#[derive(Clone, Copy)]
pub(super) enum Route {
    Accessor(RawMethod),
    Field(RawField),
}

#[derive(Clone, Copy)]
pub(super) struct Event {
    pub(super) add: Route,
    pub(super) remove: Route,
}

impl Event {
    /// Adds a gate for each single delegate, so that the event counts its subscribers as in C#. A
    /// one-shot subscription has one gate for them all.
    ///
    /// # Safety
    ///
    /// The event is the publisher's own, or static. It has the type of `delegate` and of `gates`.
    pub(super) unsafe fn subscribe(
        self,
        vm: &Vm,
        publisher: Option<Local<'_>>,
        gates: Gates,
        delegate: Local<'_>,
    ) -> Result<Subscription> {
        let parts = match gates.is_once() {
            true => vec![SafePtr::new(delegate)],
            // SAFETY: the caller passes a delegate.
            false => unsafe { Fields::get(vm)?.handlers(delegate) },
        };
        // If an accessor throws, dropping this undoes what has been done.
        let mut subscription = Subscription(Vec::with_capacity(parts.len()));
        for part in parts.iter().filter_map(SafePtr::get) {
            // SAFETY: the caller's contract. The gate's target keeps its delegate alive, and is
            // used afterwards.
            unsafe {
                let (gate, own) = gates.make(vm, part, publisher, Removal::CSharp(self.remove))?;
                subscription.0.push(Latch::new(gate, None));
                self.add
                    .run(vm, Operation::Combine, publisher, Local::new(own))?;
                gate.added()?;
            }
        }
        Ok(subscription)
    }
}

impl Route {
    /// # Safety
    ///
    /// The route is of the publisher's own event, or of a static one, and `delegate` has its type.
    pub(super) unsafe fn run(
        self,
        vm: &Vm,
        operation: Operation,
        publisher: Option<Local<'_>>,
        delegate: Local<'_>,
    ) -> Result<()> {
        match self {
            // SAFETY: the caller's contract.
            Self::Accessor(accessor) => unsafe {
                vm.call(
                    accessor,
                    publisher.map(Local::raw),
                    &mut [delegate.as_ptr()],
                )
                .map(drop)
            },
            Self::Field(field) => {
                update(vm, address_of(vm, field, publisher)?, operation, delegate)
            }
        }
    }
}

/// The loop that the C# compiler writes into an event's accessors.
fn update(vm: &Vm, field: *mut RawObject, operation: Operation, delegate: Local<'_>) -> Result<()> {
    let exchange = compare_exchange(vm)?;
    loop {
        // SAFETY: the field holds a delegate or null, and its owner is kept alive by the caller.
        let old = unsafe { load::<Object>(field.cast()) };
        let new = apply(operation, old.get(), delegate)?;
        // SAFETY: the method is `CompareExchange(ref object, object, object)`.
        let seen = unsafe {
            vm.call(
                exchange,
                None,
                &mut [field.cast(), new.as_ptr(), old.as_ptr()],
            )
        }?;
        if seen == old.as_ptr() {
            return Ok(());
        }
    }
}

/// The managed exchange, because no export gives an atomic store its write barrier.
fn compare_exchange(vm: &Vm) -> Result<RawMethod> {
    static METHOD: Once<RawMethod> = Once::new();
    let is_object = |ty| {
        vm.class_of(ty)
            .is_ok_and(|class| class == Some(vm.object_class))
    };
    let is_for_objects = |&method: &RawMethod| {
        (vm.api.method_get_name)(method).as_str() == "CompareExchange"
            && (vm.api.method_get_param_count)(method) == 3
            && vm.parameters(method).all(is_object)
    };
    let find = || {
        let methods = vm.methods(vm.core_class(c"System.Threading", c"Interlocked")?)?;
        match methods.into_iter().find(is_for_objects) {
            Some(method) => Ok(method),
            None => bail!(
                NotFound,
                "the game has stripped `Interlocked.CompareExchange` for objects"
            ),
        }
    };
    METHOD.get_or_try(find).copied()
}

//! Adding a delegate to a C# event, and taking it out again.

use super::handlers::Fields;
use super::member::address_of;
use crate::delegate::{Operation, apply};
use crate::error::bail;
use crate::record::DelegateClass;
use crate::runtime::{RawField, RawMethod, RawObject, Vm};
use crate::sync::Once;
use crate::value::load;
use crate::{Local, Object, Result, SafePtr, WeakPtr};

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

/// What it takes to undo a subscription, all held weakly.
pub(super) struct Added {
    route: Route,
    /// `None` for a static event.
    publisher: Option<WeakPtr>,
    class: &'static DelegateClass,
    handlers: Vec<Handler>,
}

/// One single delegate. An event keeps these, but not the multicast that brought them.
///
/// Nor need it keep this very object: removing one of two equal delegates takes out the later.
/// So the target and method are kept too, to make an equal one from.
struct Handler {
    delegate: WeakPtr,
    /// `None` for a static method.
    target: Option<WeakPtr>,
    method: Option<RawMethod>,
}

impl Added {
    pub(super) fn new(
        vm: &Vm,
        event: Event,
        publisher: Option<Local<'_>>,
        class: &'static DelegateClass,
        delegate: Local<'_>,
    ) -> Result<Self> {
        let fields = Fields::get(vm)?;
        let mut added = Self {
            route: event.remove,
            publisher: publisher.map(WeakPtr::new),
            class,
            handlers: Vec::new(),
        };
        // SAFETY: the caller passes a delegate.
        for single in unsafe { fields.handlers(delegate) } {
            let Some(single) = single.get() else { continue };
            if let Err(error) = event.add.run(vm, Operation::Combine, publisher, single) {
                let _ = added.remove(vm);
                return Err(error);
            }
            // SAFETY: a multicast's list holds delegates.
            let (target, method) = unsafe { (fields.target(single), fields.method(single)) };
            let target = target.get().map(WeakPtr::new);
            added.handlers.push(Handler {
                delegate: WeakPtr::new(single),
                target,
                method,
            });
        }
        Ok(added)
    }

    /// Removes all that it can, and reports the first failure.
    pub(super) fn remove(self, vm: &Vm) -> Result<()> {
        let Some(publisher) = upgrade(&self.publisher) else {
            return Ok(());
        };
        let remove = |handler: &Handler| match handler.recover(vm, self.class)?.get() {
            Some(single) => self
                .route
                .run(vm, Operation::Remove, publisher.get(), single),
            None => Ok(()),
        };
        self.handlers
            .iter()
            .rev()
            .map(remove)
            .fold(Ok(()), Result::and)
    }
}

/// Null for what never was an object, and `None` for one that has been collected.
fn upgrade(object: &Option<WeakPtr>) -> Option<SafePtr> {
    object
        .as_ref()
        .map_or(Some(SafePtr::null()), WeakPtr::upgrade)
}

impl Handler {
    /// The delegate or an equal one, or null if the event can hold neither.
    fn recover(&self, vm: &Vm, class: &DelegateClass) -> Result<SafePtr> {
        if let Some(delegate) = self.delegate.upgrade() {
            return Ok(delegate);
        }
        let (Some(target), Some(method)) = (upgrade(&self.target), self.method) else {
            return Ok(SafePtr::null());
        };
        // SAFETY: the pair came from a delegate of this class. A throw is caught.
        let equal =
            vm.catch(|| unsafe { class.construct(vm, target.get().map(Local::raw), method) })??;
        Ok(SafePtr::root(vm, Some(equal)))
    }
}

impl Route {
    fn run(
        self,
        vm: &Vm,
        operation: Operation,
        publisher: Option<Local<'_>>,
        delegate: Local<'_>,
    ) -> Result<()> {
        match self {
            // SAFETY: the accessor is the publisher's own, or static, and takes this delegate type.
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
    let api = &vm.api;
    let is_for_objects = |&method: &RawMethod| {
        (api.method_get_name)(method).as_str() == "CompareExchange"
            && (api.method_get_param_count)(method) == 3
            && api
                .parameters(method)
                .all(|ty| (api.class_from_type)(ty) == Some(vm.object_class))
    };
    let find = || match api
        .methods(api.core_class(c"System.Threading", c"Interlocked")?)
        .find(is_for_objects)
    {
        Some(method) => Ok(method),
        None => bail!(
            NotFound,
            "the game has stripped `Interlocked.CompareExchange` for objects"
        ),
    };
    METHOD.get_or_try(find).copied()
}

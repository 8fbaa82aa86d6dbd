//! Listening to a `UnityEvent`.
//!
//! The event is never given the author's delegate, but a *gate*: a delegate that forwards to it
//! until its target is cleared. So a listener can be stopped where `RemoveListener` is stripped,
//! and two subscriptions of one handler end separately, which `RemoveListener` would not allow.

use std::ffi::c_void;
use std::marker::PhantomData;

use super::handlers::Fields;
use crate::closure::{self, captures_of};
use crate::error::bail;
use crate::object::is_destroyed;
use crate::record::trampoline;
use crate::runtime::{RawClass, RawMethod, RawObject, Vm, thread};
use crate::signature::{Body, Declaration, Signature};
use crate::sync::{AtomicPtr, Ordering};
use crate::value::{Abi, load};
use crate::{Delegate, Local, Object, Result, SafePtr, WeakPtr};

const EVENT: &str = "UnityEngine.Events.UnityEvent";
const ACTION: &str = "UnityEngine.Events.UnityAction";

/// The class directly below `UnityEventBase`, such as `UnityEvent<int>`, and that base.
fn event_classes(vm: &Vm, class: RawClass) -> Option<(RawClass, RawClass)> {
    let lineage = || vm.api.lineage(class);
    lineage()
        .zip(lineage().skip(1))
        .find(|&(_, base)| (vm.api.class_get_name)(base).as_str() == "UnityEventBase")
}

pub(super) fn is_event(vm: &Vm, class: Option<RawClass>) -> bool {
    class.is_some_and(|class| event_classes(vm, class).is_some())
}

pub(super) struct Listener {
    event: WeakPtr,
    /// The gate's target, which holds the author's delegate.
    target: WeakPtr,
    /// `UnityEventBase.RemoveListener(object, MethodInfo)` and its second argument.
    removal: Option<(RawMethod, WeakPtr)>,
    /// A `UnityEvent` is not thread-safe, so any other thread only shuts the gate.
    thread: u64,
}

impl Listener {
    pub(super) fn add<D: Declaration>(delegate: &Delegate<D>, event: Local<'_>) -> Result<Self> {
        let captures = [Some(delegate.local().raw())];
        // SAFETY: the gate expects a delegate of its own type as its one capture.
        let gate = unsafe { closure::make_with_body::<D, Gate<D>>(&captures) }?;
        Self::add_gate(&Vm::resume(), Delegate::<D>::from_root(gate).local(), event)
    }

    /// Does what `AddListener` does, with the methods that Unity's own code keeps from stripping.
    fn add_gate(vm: &Vm, gate: Local<'_>, event: Local<'_>) -> Result<Self> {
        let api = &vm.api;
        let Some((class, base)) = event_classes(vm, event.raw().class()) else {
            bail!(
                InvalidCast,
                "an object of class `{}` is not a `UnityEvent`",
                api.class_name(event.raw().class())
            );
        };
        let (event_name, action_name) = (api.class_name(class), api.class_name(gate.raw().class()));
        let arguments = event_name.strip_prefix(EVENT);
        if arguments.is_none() || arguments != action_name.strip_prefix(ACTION) {
            bail!(Mismatch, "a `{event_name}` does not take a `{action_name}`");
        }
        let get_method =
            api.needed_method(api.core_class(c"System", c"Delegate")?, c"get_Method", 0)?;
        let get_delegate = api.needed_method(class, c"GetDelegate", 2)?;
        let add_call = api.needed_method(base, c"AddCall", 1)?;
        // SAFETY: `gate` is a delegate, and each method is called on an object of its class with
        // the arguments that it has in every version: `(object, MethodInfo)`, then the call.
        let (target, method) = unsafe {
            let target = Fields::get(vm)?.target(gate);
            let method = vm.call(get_method, Some(gate.raw()), &mut [])?;
            let call = vm.call(
                get_delegate,
                Some(event.raw()),
                &mut [target.as_ptr(), method],
            )?;
            vm.call(add_call, Some(event.raw()), &mut [call])?;
            (target, SafePtr::root(vm, RawObject::from_ptr(method)))
        };
        Ok(Self {
            thread: thread::id(),
            event: WeakPtr::new(event),
            target: target.downgrade(),
            removal: api
                .method(base, c"RemoveListener", 2)
                .map(|remove| (remove, method.downgrade())),
        })
    }

    pub(super) fn remove(self, vm: &Vm) -> Result<()> {
        let Some(target) = self.target.upgrade() else {
            return Ok(());
        };
        if let Some(target) = target.get() {
            let delegate = captures_of(target.raw()).cast::<*mut c_void>().cast_mut();
            // SAFETY: the gate's one capture is there. Clearing needs no write barrier.
            unsafe { AtomicPtr::from_ptr(delegate) }.store(std::ptr::null_mut(), Ordering::Relaxed);
        }
        if self.thread == thread::id()
            && let (Some(event), Some((remove, method))) = (self.event.upgrade(), self.removal)
            && let Some(method) = method.upgrade()
        {
            // SAFETY: the event has this method, which takes `(object, MethodInfo)`.
            unsafe {
                vm.call(
                    remove,
                    event.get().map(Local::raw),
                    &mut [target.as_ptr(), method.as_ptr()],
                )
            }?;
        }
        Ok(())
    }
}

struct Gate<D>(PhantomData<D>);

type Arguments<D> = <<D as Declaration>::Signature as Signature>::Arguments;

impl<D: Declaration> Gate<D> {
    /// # Safety
    ///
    /// As for [`Body::run`].
    unsafe fn forward(target: RawObject, arguments: Arguments<D>) -> Result<()> {
        let vm = Vm::resume();
        // SAFETY: the capture is a delegate of this type, or null once the gate is shut.
        unsafe {
            let delegate = load::<Object>(captures_of(target).cast());
            let Some(delegate) = delegate.get() else {
                return Ok(());
            };
            // Unity skips a listener whose target has been destroyed.
            if Fields::get(&vm)?
                .target(delegate)
                .get()
                .is_some_and(|owner| is_destroyed(owner.raw()))
            {
                return Ok(());
            }
            D::Signature::forward(
                Delegate::<D>::ty().resolve(&vm)?.invoke,
                delegate.raw(),
                arguments,
            )
        }
    }
}

impl<D: Declaration> Body<D::Signature> for Gate<D> {
    unsafe fn run(
        target: RawObject,
        arguments: Arguments<D>,
    ) -> Abi<<D::Signature as Signature>::Return> {
        // SAFETY: the same contract. No code of the author's runs in these frames, so none panics.
        match unsafe { Self::forward(target, arguments) } {
            // Only a `UnityAction`, which returns nothing, is ever added to an event.
            Ok(()) => Abi::zeroed(),
            Err(error) => trampoline::fail(error),
        }
    }
}

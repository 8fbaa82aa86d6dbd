//! Gates, which are the delegates that events are really given.
//!
//! An event never gets the author's delegate. It gets a *gate*: a delegate that forwards each call
//! to the author's until it is *shut*. This has two benefits:
//!
//! - A callback stops when its subscription ends, even if the gate cannot be removed. The game may
//!   have stripped `RemoveListener`, an accessor may throw or ignore the request, or the game may
//!   hold a copy of the event's delegate.
//! - Two subscriptions of one handler end separately. Their delegates are equal, so C#'s `-=` could
//!   not tell them apart.
//!
//! A gate's target holds everything that is needed to remove the gate from its event, including the
//! publisher. The collector traces that target like any other object. So a subscription does not
//! keep an ordinary publisher alive. But if a publisher passes its subscribers on to another object,
//! it stays alive for as long as that object holds them, and can still be asked to remove them.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::atomic::AtomicU8;

use super::delegate_fields::DelegateFields;
use super::route::Route;
use crate::cell;
use crate::closure::Factory;
use crate::delegate::{Delegate, Operation};
use crate::failure::{self, exception};
use crate::object::{Local, is_destroyed};
use crate::record::trampoline::Outcome;
use crate::runtime::{GcHandle, MethodRef, RawObject, Result, Runtime, Vm, keep_alive};
use crate::signature::{Declaration, Shim, Signature};
use crate::sync::{AtomicPtr, Ordering};
use crate::value::Abi;

/// How a gate is removed from its event.
#[derive(Clone, Copy)]
pub(super) enum Removal {
    CSharp(Route),
    /// `UnityEventBase.RemoveListener(object, MethodInfo)`, unless the game has stripped it.
    Unity(Option<MethodRef>),
}

/// The objects in a gate's target.
#[derive(Clone, Copy)]
enum Capture {
    /// The author's delegate, until the gate is shut.
    Delegate,
    /// The owner of a C# event, which is null for a static one, or the `UnityEvent`.
    Publisher,
    /// The object that identifies the gate to its event. For a C# event that is the gate's own
    /// delegate, and for a `UnityEvent` it is that delegate's `System.Reflection.MethodInfo`.
    Key,
}

const CAPTURES: usize = 3;

/// The flag that says that the gate forwards no more calls.
const SHUT: u8 = 1;
/// The flag that says that the event holds the gate, and that no thread has begun to remove it.
const IN_EVENT: u8 = 2;

/// The payload of a gate's cell.
struct State {
    flags: AtomicU8,
    /// Whether the first call shuts the gate.
    is_once: bool,
    invoke: MethodRef,
    removal: Removal,
}

/// Makes the gates of one delegate type.
#[derive(Clone, Copy)]
pub(crate) struct Gates {
    factory: Factory,
    invoke: MethodRef,
    is_once: bool,
}

impl Gates {
    pub(crate) fn of<D: Declaration>(vm: &Vm, is_once: bool) -> Result<Self> {
        Ok(Self {
            factory: Factory::bound::<D, Forward<D>>()?,
            invoke: Delegate::<D>::ty().resolve(vm)?.invoke,
            is_once,
        })
    }

    pub(super) fn is_once(self) -> bool {
        self.is_once
    }

    /// Makes an open gate that forwards to `delegate`. Returns the gate and the delegate to give to
    /// the event, which is also the gate's key.
    ///
    /// # Safety
    ///
    /// `delegate` is of this type, and `removal` fits the publisher and this type.
    pub(super) unsafe fn make<'vm>(
        self,
        vm: &'vm Vm,
        delegate: Local<'_>,
        publisher: Option<Local<'_>>,
        removal: Removal,
    ) -> Result<(Gate<'vm>, RawObject)> {
        let state = State {
            flags: AtomicU8::new(0),
            is_once: self.is_once,
            invoke: self.invoke,
            removal,
        };
        // SAFETY: `Forward` expects this payload and this many captures.
        let (target, gate_delegate) = unsafe { self.factory.make(vm, state, CAPTURES) }?;
        let gate = Gate { vm, target };
        gate.set(Capture::Delegate, Some(delegate.raw()));
        gate.set(Capture::Publisher, publisher.map(Local::raw));
        gate.set(Capture::Key, Some(gate_delegate));
        Ok((gate, gate_delegate))
    }
}

/// A gate that is in use. Its target is on the stack of an attached thread, which keeps it alive.
#[derive(Clone, Copy)]
pub(super) struct Gate<'vm> {
    vm: &'vm Vm,
    target: RawObject,
}

impl<'vm> Gate<'vm> {
    pub(super) fn target(self) -> RawObject {
        self.target
    }

    pub(super) fn publisher(self) -> Option<RawObject> {
        self.get(Capture::Publisher)
    }

    /// # Safety
    ///
    /// `key` is what the gate's [`Removal`] expects.
    pub(super) unsafe fn set_key(self, key: Option<RawObject>) {
        self.set(Capture::Key, key);
    }

    /// Records that the event now holds the gate. The accessor or another thread may have called
    /// the gate already. If that has shut a one-shot gate, it is removed again here.
    pub(super) fn added(self) -> Result<()> {
        self.state().flags.fetch_or(IN_EVENT, Ordering::AcqRel);
        self.remove()
    }

    /// Drops the gate's reference to the author's delegate. The gate must be shut already.
    pub(super) fn release(self) {
        self.set(Capture::Delegate, None);
    }

    /// Returns a way to shut the gate that does not keep the gate alive.
    pub(super) fn latch(self) -> Latch {
        Latch {
            flags: NonNull::from(&self.state().flags),
            _cell: GcHandle::strong(self.vm, self.cell()),
        }
    }

    pub(super) fn downgrade(self) -> WeakGate {
        WeakGate(GcHandle::weak(self.vm, self.target))
    }

    /// Removes the gate from its event, if it is shut and still there. However many threads call
    /// this, the removal is attempted only once.
    pub(super) fn remove(self) -> Result<()> {
        let vm = self.vm;
        let state = self.state();
        let is_ours_to_remove = state
            .flags
            .compare_exchange(SHUT | IN_EVENT, SHUT, Ordering::AcqRel, Ordering::Acquire)
            .is_ok();
        if !is_ours_to_remove {
            return Ok(());
        }
        let publisher = self.publisher();
        let key = self.get(Capture::Key);
        // SAFETY: the contracts of `make` and `set_key`. The target keeps both objects alive, and
        // stays on this stack until the `set` below.
        let result = unsafe {
            match (state.removal, key) {
                (Removal::CSharp(route), Some(key)) => {
                    let publisher = publisher.map(|publisher| Local::new(publisher));
                    route.run(vm, Operation::Remove, publisher, Local::new(key))
                }
                (Removal::Unity(Some(remove)), Some(key)) => {
                    let arguments = &mut [self.target.as_ptr(), key.as_ptr()];
                    remove.call(vm, publisher, arguments).map(drop)
                }
                _ => Ok(()),
            }
        };
        self.set(Capture::Publisher, None);
        result
    }

    /// Starts a call through the gate, and returns the delegate to forward it to, if any.
    ///
    /// A gate that is shut uses the call as a chance to remove itself from its event. That is safe
    /// even in a `UnityEvent`: raising one modifies it too, so this thread must have the event to
    /// itself.
    fn enter(self) -> Option<RawObject> {
        let state = self.state();
        // The delegate is read before the flags, and is released only after the gate is shut. So a
        // call that finds the gate open always has the delegate.
        let delegate = self.get(Capture::Delegate);
        let flags = match state.is_once {
            true => state.flags.fetch_or(SHUT, Ordering::AcqRel),
            false => state.flags.load(Ordering::Acquire),
        };
        if state.is_once || flags & SHUT != 0 {
            self.release();
            if let Err(error) = self.remove() {
                failure::report(&error);
            }
        }
        delegate.filter(|&delegate| flags & SHUT == 0 && !self.skips(delegate))
    }

    /// Whether Unity would skip `delegate` as a listener, which it does if the delegate's target
    /// has been destroyed. Unity itself sees only the gate's target, so the gate has to do this
    /// check.
    fn skips(self, delegate: RawObject) -> bool {
        matches!(self.state().removal, Removal::Unity(_))
            && DelegateFields::get(self.vm).is_ok_and(|fields| {
                // SAFETY: it is a delegate, on this attached thread's stack.
                unsafe { fields.target(delegate) }.is_some_and(is_destroyed)
            })
    }

    fn cell(self) -> RawObject {
        // SAFETY: `Gates::make` made the target, and made it bound.
        unsafe { cell::of_target(self.target, true) }
    }

    fn state(&self) -> &State {
        // SAFETY: the cell's payload is a `State`, and the target keeps the cell alive.
        unsafe { &*cell::payload(self.cell()) }
    }

    fn place(self, capture: Capture) -> *mut *mut c_void {
        cell::captures_of(self.target)
            .wrapping_add(capture as usize)
            .cast_mut()
            .cast()
    }

    fn get(self, capture: Capture) -> Option<RawObject> {
        // SAFETY: the target has an element for each capture.
        let place = unsafe { AtomicPtr::from_ptr(self.place(capture)) };
        RawObject::from_ptr(place.load(Ordering::Acquire))
    }

    fn set(self, capture: Capture, object: Option<RawObject>) {
        // SAFETY: the target is an `object[]` with an element for each capture. Clearing needs no
        // write barrier, and is the only store that may race with a call.
        unsafe {
            match object {
                Some(object) => self.vm.store(self.place(capture), object.as_ptr()),
                None => AtomicPtr::from_ptr(self.place(capture))
                    .store(std::ptr::null_mut(), Ordering::Release),
            }
        }
    }
}

/// A gate that may have been collected.
pub(super) struct WeakGate(GcHandle);

impl WeakGate {
    pub(super) fn upgrade<'vm>(&self, vm: &'vm Vm) -> Option<Gate<'vm>> {
        vm.object_of(&self.0).map(|target| Gate { vm, target })
    }

    pub(super) fn is_collected(&self) -> bool {
        self.0.is_cleared(Runtime::found())
    }
}

/// A way to shut a gate. It keeps only the gate's cell alive, and the cell refers to no object.
///
/// A [`WeakGate`] is not enough for this. It is cleared before the publisher's finalizer runs, and
/// that finalizer may still raise the event.
pub(super) struct Latch {
    /// The flags in the gate's cell.
    flags: NonNull<AtomicU8>,
    _cell: GcHandle,
}

// SAFETY: the flags are atomic, and GC handles work on any thread.
unsafe impl Send for Latch {}
// SAFETY: as for `Send`.
unsafe impl Sync for Latch {}

impl Latch {
    pub(super) fn shut(&self) {
        // SAFETY: the strong handle keeps the cell alive, and objects never move.
        unsafe { self.flags.as_ref() }.fetch_or(SHUT, Ordering::AcqRel);
    }
}

/// The shim of every gate of the delegate type `D`.
struct Forward<D>(PhantomData<D>);

type Arguments<D> = <<D as Declaration>::Signature as Signature>::Arguments;
type Returned<D> = Abi<<<D as Declaration>::Signature as Signature>::Return>;

impl<D: Declaration> Shim<D::Signature> for Forward<D> {
    /// This shim needs no panic guard. The author's code that can run in these frames is the error
    /// handler and a resolver, and each of those has a guard of its own.
    #[inline(never)]
    unsafe fn run(target: RawObject, arguments: Arguments<D>) -> Outcome<Returned<D>> {
        let vm = Vm::resume();
        let gate = Gate { vm: &vm, target };
        let invoke = gate.state().invoke;
        let delegate = gate.enter();
        keep_alive(&target);
        let Some(delegate) = delegate else {
            return Outcome::raising(None);
        };
        // SAFETY: the delegate is of this type, and the game passed the arguments.
        match unsafe { D::Signature::forward(&vm, invoke, delegate, arguments) } {
            Ok(result) => Outcome::returning(result),
            // The error handler is not told. If the exception comes from one of the mod's
            // callbacks, the error handler has seen it already, and chose to raise it.
            Err(thrown) => Outcome::raising(exception::for_error(&vm, &thrown)),
        }
    }
}

//! The delegate that an event is really given.
//!
//! An event never gets the author's delegate, but a *gate*: a delegate that forwards to it until it
//! is shut. So a handler stops when its subscription ends, whatever the game does. The event may
//! have lost its `RemoveListener` to stripping, its accessor may throw or ignore the request, or the
//! game may hold a copy of its delegate. Two subscriptions of one handler also end separately, which
//! equal delegates would not allow.
//!
//! A gate's target holds everything that is needed to take the gate out of its event again. The
//! collector traces it, so a publisher that only forwards its subscribers to another object lives as
//! long as they stay there, and an ordinary publisher is not kept alive at all.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::atomic::AtomicU8;

use super::csharp::Route;
use super::handlers::Fields;
use super::unity;
use crate::closure::{self, Shell};
use crate::delegate::Operation;
use crate::object::is_destroyed;
use crate::record::exception;
use crate::record::trampoline::Outcome;
use crate::runtime::{Handle, RawMethod, RawObject, Runtime, Vm, keep_alive, thread};
use crate::signature::{Body, Declaration, Signature};
use crate::sync::{AtomicPtr, Ordering};
use crate::value::Abi;
use crate::{Delegate, Local, Result, failure};

/// How a gate leaves its event.
#[derive(Clone, Copy)]
pub(super) enum Removal {
    CSharp(Route),
    /// `UnityEventBase.RemoveListener(object, MethodInfo)`, unless the game has stripped it.
    Unity(Option<RawMethod>),
}

/// The objects in a gate's target.
#[derive(Clone, Copy)]
enum Capture {
    /// The author's delegate, until the gate is shut.
    Delegate,
    /// The owner of a C# event, which is null for a static one, or the `UnityEvent`.
    Publisher,
    /// What the event knows the gate by: its delegate or, in a `UnityEvent`, its `MethodInfo`.
    Key,
}

const CAPTURES: usize = 3;

/// The gate forwards no more calls.
const SHUT: u8 = 1;
/// The event has the gate, and nobody has begun to remove it.
const IN_EVENT: u8 = 2;

/// The payload of a gate's cell.
struct State {
    flags: AtomicU8,
    /// Whether the first call shuts the gate.
    is_once: bool,
    invoke: RawMethod,
    removal: Removal,
}

/// What it takes to make gates of one delegate type.
#[derive(Clone, Copy)]
pub(super) struct Gates {
    shell: Shell,
    invoke: RawMethod,
    is_once: bool,
}

impl Gates {
    pub(super) fn of<D: Declaration>(vm: &Vm, is_once: bool) -> Result<Self> {
        Ok(Self {
            shell: Shell::of::<D, Forward<D>>()?,
            invoke: Delegate::<D>::ty().resolve(vm)?.invoke,
            is_once,
        })
    }

    pub(super) fn is_once(self) -> bool {
        self.is_once
    }

    /// An open gate, and its delegate, which is also its key.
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
        let (target, own) = unsafe { self.shell.make(vm, state, CAPTURES) }?;
        let gate = Gate { vm, target };
        gate.set(Capture::Delegate, Some(delegate.raw()));
        gate.set(Capture::Publisher, publisher.map(Local::raw));
        gate.set(Capture::Key, Some(own));
        Ok((gate, own))
    }
}

/// A gate's target, on the stack of an attached thread.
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
    /// The gate's removal takes `key`.
    pub(super) unsafe fn set_key(self, key: Option<RawObject>) {
        self.set(Capture::Key, key);
    }

    /// Records that the event has the gate. An accessor or another thread may have called it
    /// already, in which case a one-shot gate leaves again now.
    pub(super) fn added(self) -> Result<()> {
        self.state().flags.fetch_or(IN_EVENT, Ordering::AcqRel);
        self.remove()
    }

    /// Lets go of the author's delegate. The gate is shut.
    pub(super) fn release(self) {
        self.set(Capture::Delegate, None);
    }

    /// Takes the gate out of its event, if it is shut and still there. Only one caller gets to try.
    pub(super) fn remove(self) -> Result<()> {
        let (vm, state) = (self.vm, self.state());
        let (stuck, order) = (SHUT | IN_EVENT, Ordering::AcqRel);
        if state
            .flags
            .compare_exchange(stuck, SHUT, order, Ordering::Acquire)
            .is_err()
        {
            return Ok(());
        }
        let (publisher, key) = (self.publisher(), self.get(Capture::Key));
        // SAFETY: the contracts of `make` and `set_key`. The target keeps both objects alive, and
        // is itself used afterwards.
        let result = unsafe {
            match (state.removal, key) {
                (Removal::CSharp(route), Some(key)) => {
                    let publisher = publisher.map(|publisher| Local::new(publisher));
                    route.run(vm, Operation::Remove, publisher, Local::new(key))
                }
                (Removal::Unity(Some(remove)), Some(key)) => {
                    let arguments = &mut [self.target.as_ptr(), key.as_ptr()];
                    vm.call(remove, publisher, arguments).map(drop)
                }
                _ => Ok(()),
            }
        };
        self.set(Capture::Publisher, None);
        result
    }

    /// Starts a call, and returns the delegate that it is to reach, if any.
    ///
    /// A gate that is shut takes this chance to leave its event. That is safe also in a
    /// `UnityEvent`, because raising one changes it too, so this thread has it to itself.
    fn enter(self) -> Option<RawObject> {
        let state = self.state();
        // It is released only after the gate is shut, so a call that finds the gate open has it.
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

    /// Unity skips a listener whose target has been destroyed.
    fn skips(self, delegate: RawObject) -> bool {
        matches!(self.state().removal, Removal::Unity(_))
            && Fields::get(self.vm).is_ok_and(|fields| {
                // SAFETY: it is a delegate, on this attached thread's stack.
                unsafe { fields.target(delegate) }.is_some_and(is_destroyed)
            })
    }

    fn state(&self) -> &State {
        // SAFETY: the target was made by `Gates::make`, and keeps its cell alive.
        unsafe { &*closure::payload(closure::cell_of(self.target, true)) }
    }

    fn place(self, capture: Capture) -> *mut *mut c_void {
        closure::captures_of(self.target)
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
pub(super) struct WeakGate(Handle);

impl WeakGate {
    pub(super) fn upgrade<'vm>(&self, vm: &'vm Vm) -> Option<Gate<'vm>> {
        self.0.target(vm).map(|target| Gate { vm, target })
    }

    pub(super) fn is_collected(&self) -> bool {
        self.0.is_cleared(Runtime::found())
    }
}

/// A subscription's hold on one gate. It keeps alive only the gate's cell, which refers to nothing.
pub(super) struct Latch {
    /// In the cell. The weak handle would not do for shutting the gate, because it clears before
    /// the publisher's finalizer runs, and that may still raise the event.
    flags: NonNull<AtomicU8>,
    _cell: Handle,
    gate: WeakGate,
    /// The only thread that may remove the gate, if the event is not thread-safe.
    thread: Option<u64>,
}

// SAFETY: the flags are atomic, and handles work on any thread.
unsafe impl Send for Latch {}
// SAFETY: as for `Send`.
unsafe impl Sync for Latch {}

impl Latch {
    pub(super) fn new(gate: Gate<'_>, thread: Option<u64>) -> Self {
        // SAFETY: a gate's target starts with its cell, which holds a `State`.
        unsafe {
            let cell = closure::cell_of(gate.target, true);
            Self {
                flags: NonNull::from(&(*closure::payload::<State>(cell)).flags),
                _cell: Handle::strong(gate.vm, cell),
                gate: WeakGate(Handle::weak(gate.vm, gate.target)),
                thread,
            }
        }
    }

    /// Shuts the gate, and takes it out of its event now or at the next chance.
    pub(super) fn shut(self, vm: &Vm) -> Result<()> {
        // SAFETY: the strong handle keeps the cell alive.
        unsafe { self.flags.as_ref() }.fetch_or(SHUT, Ordering::AcqRel);
        let Some(gate) = self.gate.upgrade(vm) else {
            return Ok(());
        };
        gate.release();
        match self.thread {
            Some(owner) if owner != thread::id() => {
                unity::remove_later(gate, self.gate, owner);
                Ok(())
            }
            _ => gate.remove(),
        }
    }
}

/// The body of the gates of the delegate type `D`.
struct Forward<D>(PhantomData<D>);

type Arguments<D> = <<D as Declaration>::Signature as Signature>::Arguments;
type Returned<D> = Abi<<<D as Declaration>::Signature as Signature>::Return>;

impl<D: Declaration> Body<D::Signature> for Forward<D> {
    /// It needs no panic guard: the only code of the author's that runs in these frames is the
    /// error handler, which has its own.
    #[inline(never)]
    unsafe fn run(target: RawObject, arguments: Arguments<D>) -> Outcome<Returned<D>> {
        let vm = Vm::resume();
        let gate = Gate { vm: &vm, target };
        let (invoke, delegate) = (gate.state().invoke, gate.enter());
        keep_alive(&target);
        let Some(delegate) = delegate else {
            return Outcome::raising(None);
        };
        // SAFETY: the delegate is of this type, and the game passed the arguments.
        match unsafe { D::Signature::forward(&vm, invoke, delegate, arguments) } {
            Ok(result) => Outcome::returning(result),
            // If it is a callback's failure, the error handler has chosen to raise it already.
            Err(thrown) => Outcome::raising(exception::for_error(&vm, &thrown)),
        }
    }
}

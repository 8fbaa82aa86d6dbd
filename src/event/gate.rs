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
use std::sync::atomic::AtomicU8;

use super::delegate_fields::UnityTarget;
use super::route::Route;
use crate::cell;
use crate::closure::Factory;
use crate::delegate::Operation;
use crate::failure;
use crate::object::Local;
use crate::runtime::roots::Root;
use crate::runtime::{GcHandle, MethodRef, RawObject, Result, Runtime, Vm, keep_alive};
use crate::sync::{AtomicPtr, Ordering};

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

impl Capture {
    #[inline(always)]
    fn place(self, target: RawObject) -> *mut *mut c_void {
        cell::captures_of(target)
            .wrapping_add(self as usize)
            .cast_mut()
            .cast()
    }

    /// # Safety
    ///
    /// `target` is a gate's target.
    #[inline(always)]
    unsafe fn load(self, target: RawObject) -> Option<RawObject> {
        // SAFETY: the target has an element for each capture.
        let place = unsafe { AtomicPtr::from_ptr(self.place(target)) };
        RawObject::from_ptr(place.load(Ordering::Acquire))
    }
}

/// The flag that says that the gate forwards no more calls.
const SHUT: u8 = 1;
/// The flag that says that the event holds the gate, and that no thread has begun to remove it.
const IN_EVENT: u8 = 2;
/// The flag that says that the first call shuts the gate.
const ONCE: u8 = 4;

/// The payload of a gate's cell. It is kept to two words, because the time that a subscription takes
/// grows with the bytes that it allocates.
struct State {
    flags: AtomicU8,
    /// This is set if the gate must skip the author's delegate once that delegate's target has been
    /// destroyed. A `UnityEvent` does so with its listeners, but it sees only the gate's target.
    unity_target: Option<UnityTarget>,
    removal: &'static Removal,
}

impl State {
    /// # Safety
    ///
    /// `delegate` is the gate's.
    #[inline(always)]
    unsafe fn skips(&self, delegate: RawObject) -> bool {
        // SAFETY: the caller's contract, and that of `Gates::make`.
        matches!(self.unity_target, Some(target) if unsafe { target.is_destroyed(delegate) })
    }
}

/// Makes the gates of one delegate type.
pub(crate) struct Gates {
    pub(super) factory: Factory,
    pub(super) is_once: bool,
}

impl Gates {
    /// Makes an open gate that forwards to `delegate`. Returns the gate and the delegate to give to
    /// the event, which is also the gate's key.
    ///
    /// # Safety
    ///
    /// `delegate` is of this type, and `removal` fits the publisher and this type. `unity_target` was found
    /// for `delegate`.
    #[cfg_attr(not(for_size), inline)]
    pub(super) unsafe fn make<'vm>(
        &self,
        vm: &'vm Vm,
        delegate: Local<'_>,
        publisher: Option<Local<'_>>,
        removal: &'static Removal,
        unity_target: Option<UnityTarget>,
    ) -> Result<(Gate<'vm>, RawObject)> {
        let state = State {
            flags: AtomicU8::new(if self.is_once { ONCE } else { 0 }),
            unity_target,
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
    /// # Safety
    ///
    /// `target` is a gate's target.
    pub(super) unsafe fn new(vm: &'vm Vm, target: RawObject) -> Self {
        Self { vm, target }
    }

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
        let flags = &self.state().flags;
        // No flag is set, so this is not a one-shot gate. Only its `Subscription` can shut it, and this
        // thread has not handed that out yet. So a plain store is enough.
        if flags.load(Ordering::Relaxed) == 0 {
            flags.store(IN_EVENT, Ordering::Release);
        } else if flags.fetch_or(IN_EVENT, Ordering::AcqRel) & SHUT != 0 {
            return self.remove();
        }
        Ok(())
    }

    /// Drops the gate's reference to the author's delegate. The gate must be shut already.
    pub(super) fn release(self) {
        self.set(Capture::Delegate, None);
    }

    /// Returns a way to shut the gate that does not keep the gate alive.
    pub(super) fn latch(self) -> Latch {
        // SAFETY: `Gates::make` made the target.
        Latch(Root::new(self.vm, unsafe {
            cell::of_target(self.target, true)
        }))
    }

    pub(super) fn downgrade(self) -> WeakGate {
        WeakGate(GcHandle::weak(self.vm, self.target))
    }

    /// Shuts the gate, and removes it from its event if it is still there. However many threads call
    /// this, the removal is attempted only once.
    pub(super) fn remove(self) -> Result<()> {
        self.remove_after(self.state().flags.swap(SHUT, Ordering::AcqRel))
    }

    /// Does the rest of [`Self::remove`], once this thread has replaced `flags` with [`SHUT`].
    #[cfg_attr(not(for_size), inline)]
    fn remove_after(self, flags: u8) -> Result<()> {
        let vm = self.vm;
        let state = self.state();
        self.release();
        if flags & IN_EVENT == 0 {
            return Ok(());
        }
        let publisher = self.publisher();
        let key = self.get(Capture::Key);
        // SAFETY: the contracts of `make` and `set_key`. The target keeps both objects alive, and
        // stays on this stack until the `set` below.
        let result = unsafe {
            match (*state.removal, key) {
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

    /// Starts a call through the gate. Returns the delegate to forward it to, if any.
    ///
    /// A gate that is shut, or that this call shuts, uses the chance to remove itself from its event.
    /// That is safe even in a `UnityEvent`: raising one modifies it too, so this thread must have the
    /// event to itself.
    pub(super) fn enter(self) -> Option<RawObject> {
        let state = self.state();
        // The delegate is read before the flags, and is released only after the gate is shut. So a
        // call that finds the gate open always has the delegate.
        let delegate = self.get(Capture::Delegate);
        let mut flags = state.flags.load(Ordering::Acquire);
        if flags & (SHUT | ONCE) != 0 {
            flags = state.flags.swap(SHUT, Ordering::AcqRel);
            failure::report_if_failed(self.remove_after(flags));
        }
        // SAFETY: the delegate is the gate's.
        let delegate = delegate.filter(|&it| flags & SHUT == 0 && !unsafe { state.skips(it) });
        keep_alive(&self.target);
        delegate
    }

    fn state(&self) -> &State {
        // SAFETY: `Gates::make` made the target, which is alive.
        unsafe { state_of(self.target) }
    }

    fn get(self, capture: Capture) -> Option<RawObject> {
        // SAFETY: as in `state`.
        unsafe { capture.load(self.target) }
    }

    fn set(self, capture: Capture, object: Option<RawObject>) {
        // SAFETY: the target is an `object[]` with an element for each capture. Clearing needs no
        // write barrier, and is the only store that may race with a call.
        unsafe {
            match object {
                Some(object) => self.vm.store(capture.place(self.target), object.as_ptr()),
                None => AtomicPtr::from_ptr(capture.place(self.target))
                    .store(std::ptr::null_mut(), Ordering::Release),
            }
        }
    }
}

/// # Safety
///
/// `target` is a gate's target, and stays alive for `'a`.
#[inline(always)]
unsafe fn state_of<'a>(target: RawObject) -> &'a State {
    // SAFETY: the target is bound, and keeps its cell alive. The cell's payload is a `State`.
    unsafe { &*cell::payload(cell::of_target(target, true)) }
}

/// Returns the delegate that a call through a gate goes to, unless the call needs
/// [`Gate::enter`]. This function is inlined where there must be no landing pad.
///
/// # Safety
///
/// `target` is a gate's target.
#[inline(always)]
pub(super) unsafe fn forwards_to(target: RawObject) -> Option<RawObject> {
    // As in `enter`, the delegate is read before the flags.
    // SAFETY: the caller's contract. The target stays alive up to the `keep_alive` below.
    let (state, delegate) = unsafe { (state_of(target), Capture::Delegate.load(target)?) };
    let flags = state.flags.load(Ordering::Acquire);
    // SAFETY: the delegate is the gate's.
    let is_plain = flags & (SHUT | ONCE) == 0 && !unsafe { state.skips(delegate) };
    keep_alive(&target);
    if is_plain { Some(delegate) } else { None }
}

/// A gate that may have been collected.
pub(super) struct WeakGate(GcHandle);

impl WeakGate {
    pub(super) fn upgrade<'vm>(&self, vm: &'vm Vm) -> Option<Gate<'vm>> {
        vm.object_of(&self.0).map(|target| Gate { vm, target })
    }

    /// # Safety
    ///
    /// The runtime has not shut down.
    #[inline]
    pub(super) unsafe fn into_gate(self, vm: &Vm) -> Option<Gate<'_>> {
        let gate = self.upgrade(vm);
        // SAFETY: the same contract.
        unsafe { self.0.free(vm) };
        gate
    }

    pub(super) fn is_collected(&self) -> bool {
        self.0.is_cleared(Runtime::found())
    }
}

/// A way to shut a gate. It keeps only the gate's cell alive, and the cell refers to no object.
///
/// A [`WeakGate`] is not enough for this. It is cleared before the publisher's finalizer runs, and
/// that finalizer may still raise the event.
pub(super) struct Latch(Root);

impl Latch {
    pub(super) fn shut(&self) {
        if let Some(cell) = self.0.get() {
            // SAFETY: the root keeps the cell alive, and its payload is a `State`.
            let state = unsafe { &*cell::payload::<State>(cell) };
            state.flags.fetch_or(SHUT, Ordering::AcqRel);
        }
    }
}

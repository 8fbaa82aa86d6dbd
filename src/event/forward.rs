//! The shim through which a call of a gate reaches the author's delegate.
//!
//! An ordinary call goes straight to the invoker of the delegate's `Invoke`, and an exception reaches the
//! event's caller just as it would without a gate. The functions that such an exception crosses hold
//! nothing with a destructor, and so have [no landing pad](crate::record::trampoline). Like the game's own
//! code, they assume that the thread is attached.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr;

use super::gate::{self, Gate, Gates};
use crate::call::{Aligned, call_with_entries};
use crate::closure::Factory;
use crate::failure::exception;
use crate::record::DelegateType;
use crate::record::trampoline::{Arguments, Outcome};
use crate::runtime::{RawObject, Result, Runtime, Vm};
use crate::signature::{Declaration, Shim, Signature};
use crate::value::{Abi, Type};

impl Gates {
    /// Returns the maker of gates of the delegate type `D`.
    #[inline]
    pub(crate) fn of<D: Declaration>(vm: &Vm, is_once: bool) -> Result<Self> {
        Ok(Self {
            factory: Factory::bound::<D, Forward<D::Signature>>()?,
            invoke: DelegateType::of::<D>().resolve(vm)?.invoke,
            is_once,
        })
    }
}

/// The shim of every gate of the signature `S`.
struct Forward<S>(PhantomData<S>);

impl<S: Signature> Shim<S> for Forward<S> {
    #[inline(never)]
    unsafe fn run(target: RawObject, mut arguments: S::Arguments) -> Outcome<Abi<S::Return>> {
        let mut entries = arguments.entries();
        // SAFETY: the target is a gate of this signature, and the game passed the arguments.
        unsafe { forward::<S::Return>(target, entries.as_mut()) }
    }
}

/// # Safety
///
/// `target` is the target of a gate that returns an `R`, and `entries` are arguments for it.
unsafe fn forward<R: Type>(target: RawObject, entries: &mut [*mut c_void]) -> Outcome<Abi<R>> {
    // SAFETY: the caller's contract. The gate holds a delegate of its own type, and the `Invoke` of
    // that type.
    unsafe {
        // Under `panic = "abort"`, an exception that reached any Rust frame would abort the game.
        let (Some((invoke, delegate)), true) = (gate::forwards_to(target), cfg!(panic = "unwind"))
        else {
            return forward_catching(target, entries);
        };
        let (Some(invoker), false) = (invoke.invoker(), invoke.code().is_null()) else {
            return forward_catching(target, entries);
        };
        let is_void = size_of::<Abi<R>>() == 0;
        let mut result = Aligned(Abi::<R>::zeroed());
        let room = match is_void {
            true => ptr::null_mut(),
            false => (&raw mut result).cast(),
        };
        let (this, entries) = (delegate.as_ptr(), entries.as_mut_ptr());
        let returned = invoker(invoke.code(), invoke, this, entries, MaybeUninit::new(room));
        Outcome::returning(match !is_void && Runtime::found().invokers_box {
            true => unbox::<R>(returned),
            false => result.0,
        })
    }
}

/// Converts the result of an invoker of Unity 2020 or older.
///
/// # Safety
///
/// The invoker's method returns an `R`.
#[inline(never)]
unsafe fn unbox<R: Type>(returned: *mut c_void) -> Abi<R> {
    // SAFETY: the caller's contract, and the game calls only on an attached thread.
    let result = unsafe { R::from_result(returned) };
    // From here on, the stack keeps the result alive.
    Abi::export(R::lend(&result))
}

/// Forwards any call that is not an ordinary one.
///
/// This needs no panic guard. The author's code that can run in these frames is the error handler and a
/// resolver, and each of those has a guard of its own.
///
/// # Safety
///
/// As for [`forward`].
#[cold]
#[inline(never)]
unsafe fn forward_catching<R: Type>(
    target: RawObject,
    entries: &mut [*mut c_void],
) -> Outcome<Abi<R>> {
    let vm = Vm::resume();
    // SAFETY: the caller's contract.
    let Some((invoke, delegate)) = unsafe { Gate::new(&vm, target) }.enter() else {
        return Outcome::raising(None);
    };
    // SAFETY: as in `forward`.
    match unsafe { call_with_entries::<R>(&vm, invoke, Some(delegate), entries) } {
        Ok(result) => Outcome::returning(Abi::export(R::lend(&result))),
        // The error handler is not told. If the exception comes from one of the mod's callbacks, the
        // error handler has seen it already, and chose to raise it.
        Err(thrown) => Outcome::raising(exception::for_error(&vm, &thrown)),
    }
}

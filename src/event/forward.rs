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
use crate::record::trampoline::{Arguments, Outcome};
use crate::runtime::{MethodRef, RawObject, Result, Runtime, Vm};
use crate::signature::{Declaration, Shim, Signature};
use crate::value::{Abi, Type};

impl Gates {
    /// Returns the maker of gates of the delegate type `D`.
    #[inline]
    pub(crate) fn of<D: Declaration>(is_once: bool) -> Result<Self> {
        Ok(Self {
            factory: Factory::bound::<D, Forward<D>>()?,
            is_once,
        })
    }
}

/// The shim of every gate of the delegate type `D`.
struct Forward<D>(PhantomData<D>);

type ArgumentsOf<D> = <<D as Declaration>::Signature as Signature>::Arguments;
type ReturnOf<D> = <<D as Declaration>::Signature as Signature>::Return;

impl<D: Declaration> Shim<D::Signature> for Forward<D> {
    #[inline(never)]
    unsafe fn run(target: RawObject, mut arguments: ArgumentsOf<D>) -> Outcome<Abi<ReturnOf<D>>> {
        let mut entries = arguments.entries();
        // SAFETY: the target is a gate of this type, and the game passed the arguments. The gate has
        // one of this type's records.
        unsafe { forward(D::records().invoke_unchecked(), target, entries.as_mut()) }
    }
}

/// # Safety
///
/// `target` is the target of a gate whose type has the method `invoke`, which returns an `R`. `entries` are
/// arguments for it. If an `R` holds references, the calling thread is attached.
unsafe fn forward<R: Type>(
    invoke: MethodRef,
    target: RawObject,
    entries: &mut [*mut c_void],
) -> Outcome<Abi<R>> {
    // SAFETY: the caller's contract. The gate holds a delegate of its own type.
    unsafe {
        // Under `panic = "abort"`, an exception that reached any Rust frame would abort the game.
        let (Some(delegate), true) = (gate::forwards_to(target), cfg!(panic = "unwind")) else {
            return forward_catching(invoke, target, entries);
        };
        let (Some(invoker), false) = (invoke.invoker(), invoke.code().is_null()) else {
            return forward_catching(invoke, target, entries);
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
    Abi::export_owned(unsafe { R::from_result(returned) })
}

/// Forwards a call through `il2cpp_runtime_invoke`, if the gate lets it pass. This serves a gate that is
/// one-shot or shut, a destroyed target, an `Invoke` without code, and a mod with `panic = "abort"`.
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
    invoke: MethodRef,
    target: RawObject,
    entries: &mut [*mut c_void],
) -> Outcome<Abi<R>> {
    let vm = Vm::resume();
    // SAFETY: the caller's contract.
    let Some(delegate) = unsafe { Gate::new(&vm, target) }.enter() else {
        return Outcome::raising(None);
    };
    // SAFETY: as in `forward`.
    match unsafe { call_with_entries::<R>(&vm, invoke, Some(delegate), entries) } {
        Ok(result) => {
            // Once the result's roots are released, a further call could move it to a register that the
            // collector does not scan. Dropping `vm` can make a call, so that comes first.
            drop(vm);
            Outcome::returning(Abi::export_owned(result))
        }
        // The error handler is not told. If the exception comes from one of the mod's callbacks, the
        // error handler has seen it already, and chose to raise it.
        Err(thrown) => Outcome::raising(exception::for_error(&vm, &thrown)),
    }
}

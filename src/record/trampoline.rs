//! The code that every call from the game goes through.
//!
//! A managed exception must not cross a Rust frame that has a landing pad, because the game may use
//! [another unwinder](crate::catch) than the mod. So each call has two parts:
//!
//! - A function that is never inlined runs the callback. It catches panics, runs destructors, and
//!   *returns* an [`Outcome`].
//! - The trampoline or invoker that the game called then raises the outcome's exception, if there
//!   is one. Those functions, and all that is inlined into them, hold nothing with a destructor.
//!   So they have no landing pad at any optimisation level, which `tests/two-mods` checks.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::Record;
use crate::failure::{self, exception};
use crate::runtime::{Error, ErrorKind, MethodRef, RawObject, Result, Runtime, Vm, keep_alive};
use crate::value::{self, Abi, Returns, Type};

/// The parameters of a signature, as a tuple of [`Abi`]s.
pub trait Arguments: Copy {
    /// The tuple that a callback receives.
    type Imported<'call>;

    /// # Safety
    ///
    /// The game passed these, and what they refer to stays alive for `'call`.
    unsafe fn import<'call>(self) -> Self::Imported<'call>;

    /// Returns the array of arguments that an invoker takes. It points into `self`.
    fn entries(&mut self) -> impl AsMut<[*mut c_void]> + Copy + use<Self>;

    /// Keeps the references among the arguments on the stack up to this point.
    fn keep_alive(&self);
}

/// The end of a call from the game: an exception to raise if there is one, and otherwise a value to
/// return.
#[derive(Clone, Copy)]
#[must_use]
pub struct Outcome<T: Copy> {
    value: T,
    exception: Option<RawObject>,
}

impl<R: Type> Outcome<Abi<R>> {
    #[inline(always)]
    pub(crate) fn returning(value: Abi<R>) -> Self {
        Self {
            value,
            exception: None,
        }
    }

    /// Makes the outcome of a failed call. If there is no exception, the game gets C#'s `default`.
    #[inline(always)]
    pub(crate) fn raising(exception: Option<RawObject>) -> Self {
        Self {
            value: Abi::zeroed(),
            exception,
        }
    }
}

impl<T: Copy> Outcome<T> {
    /// Returns the value, or raises the exception.
    ///
    /// # Safety
    ///
    /// Every frame between this one and the game's is `C-unwind`, and has no landing pad.
    #[inline(always)]
    pub(crate) unsafe fn finish(self) -> T {
        match self.exception {
            // SAFETY: the caller's contract. The object came from the module `exception`, which
            // also left the thread attached.
            Some(exception) => unsafe { exception.raise() },
            None => self.value,
        }
    }
}

/// Runs a callback, and turns its error or panic into an outcome. Meanwhile it keeps `target` and
/// the arguments alive on this stack, because the callback may move its own copies to the heap.
///
/// This function has landing pads, so the function that calls it must never be inlined.
///
/// # Safety
///
/// The game passed `arguments`.
#[inline(always)]
pub(crate) unsafe fn guard<A: Arguments, R: Type, X: Returns<R>>(
    target: Option<RawObject>,
    arguments: A,
    callback: impl for<'call> FnOnce(A::Imported<'call>) -> X,
) -> Outcome<Abi<R>> {
    const {
        assert!(
            !R::HOLDS_POINTERS || X::IS_TRUSTED,
            "this callback returns a raw pointer to the game: wrap it in `Trusted::new`"
        );
    }
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        // SAFETY: the arguments are kept alive below, and the callback cannot keep them longer.
        let owned = callback(unsafe { arguments.import() }).into_owned()?;
        Ok(Abi::<R>::export_owned(owned))
    }));
    arguments.keep_alive();
    if let Some(target) = target {
        keep_alive(&target);
    }
    match outcome {
        Ok(Ok(result)) => Outcome::returning(result),
        Ok(Err(error)) => Outcome::raising(exception::for_failure(error)),
        Err(payload) => Outcome::raising(panicked(payload)),
    }
}

#[cold]
#[inline(never)]
fn panicked(payload: Box<dyn std::any::Any + Send>) -> Option<RawObject> {
    exception::for_failure(failure::panic_error("a Rust callback", payload))
}

/// Runs a static handler. Its landing pads stay here, out of the trampoline.
///
/// # Safety
///
/// As for [`guard`].
#[inline(never)]
pub(crate) unsafe fn call_handler<A: Arguments, R: Type, X: Returns<R>>(
    arguments: A,
    handler: impl for<'call> FnOnce(A::Imported<'call>) -> X + Copy,
) -> Outcome<Abi<R>> {
    // SAFETY: the same contract.
    unsafe { guard(None, arguments, handler) }
}

/// Runs an instance handler, if `record` admits the target. Its landing pads stay here, out of the
/// trampoline.
///
/// # Safety
///
/// `record` has been filled. If there is a target, the game passed `arguments`.
#[inline(never)]
pub(crate) unsafe fn call_handler_on<A: Arguments, R: Type, X: Returns<R>>(
    record: &Record,
    target: Option<RawObject>,
    arguments: A,
    handler: impl for<'call> FnOnce(RawObject, A::Imported<'call>) -> X + Copy,
) -> Outcome<Abi<R>> {
    match target.filter(|&target| record.admits(target)) {
        // SAFETY: the same contract.
        Some(target) => unsafe {
            guard(Some(target), arguments, |arguments| {
                handler(target, arguments)
            })
        },
        // SAFETY: the same contract.
        None => Outcome::raising(unsafe { refuse(record) }),
    }
}

/// Fails a call whose target does not belong to the record. Reflection can call a record with any
/// target, including null.
///
/// # Safety
///
/// `record` has been filled.
#[cold]
#[inline(never)]
pub(crate) unsafe fn refuse(record: &Record) -> Option<RawObject> {
    // SAFETY: the caller's contract.
    let name = unsafe { record.as_method() }.name();
    let message =
        format_args!("the Rust callback `{name}` was called on a target that is not its own");
    exception::for_failure(Error::of(ErrorKind::Refused, message).raised_as(c"ArgumentException"))
}

/// Returns `value` from an invoker, in the way that this runtime expects.
///
/// # Safety
///
/// As for [`Outcome::finish`]. `record` and `result` are the invoker's arguments, and the record
/// returns an `R`.
#[inline(always)]
pub(crate) unsafe fn deliver<R: Type>(
    value: Abi<R>,
    record: MethodRef,
    result: MaybeUninit<*mut c_void>,
) -> *mut c_void {
    #[inline(never)]
    unsafe fn hand_over<R: Type>(
        value: Abi<R>,
        record: MethodRef,
        result: MaybeUninit<*mut c_void>,
    ) -> Outcome<*mut c_void> {
        let address = (&raw const value).cast::<c_void>();
        // SAFETY: a runtime whose invokers do not box passes room for an `R` at `result`. In any
        // other runtime, an invoker returns a reference or a pointer as it is.
        let value = unsafe {
            if !Runtime::found().invokers_box {
                value::store::<R>(result.assume_init().cast(), value.bytes());
                std::ptr::null_mut()
            } else if R::IS_ADDRESS {
                *address.cast()
            } else {
                return box_result(record, address);
            }
        };
        Outcome {
            value,
            exception: None,
        }
    }

    // For `void`, `result` is the address of the last argument, so nothing may be written to it.
    if size_of::<Abi<R>>() == 0 {
        return std::ptr::null_mut();
    }
    // SAFETY: the caller's contract.
    unsafe { hand_over(value, record, result).finish() }
}

/// Boxes an invoker's result. Boxing runs the type's static constructor, and if that throws, the
/// caller gets the exception, as it would from one of the game's own invokers.
///
/// # Safety
///
/// `value` is a value of the record's return type.
unsafe fn box_result(record: MethodRef, value: *const c_void) -> Outcome<*mut c_void> {
    let vm = Vm::resume();
    let boxed = || -> Result<Option<RawObject>> {
        let class = record.return_type().class(&vm)?;
        // SAFETY: the caller's contract.
        class.map_or(Ok(None), |class| unsafe { class.box_value(&vm, value) })
    };
    match boxed() {
        Ok(boxed) => Outcome {
            value: RawObject::to_ptr(boxed),
            exception: None,
        },
        Err(error) => Outcome {
            value: std::ptr::null_mut(),
            exception: exception::for_error(&vm, &error),
        },
    }
}

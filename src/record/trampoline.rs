//! What every call from the game goes through.
//!
//! A managed exception must not cross a Rust frame that has a landing pad, because the game may use
//! [another unwinder](crate::runtime) than the mod. So each call has two parts:
//!
//! - A function that is never inlined does the work. It catches panics, runs destructors, and
//!   *returns* an [`Outcome`].
//! - The trampoline or invoker that the game called then raises the outcome's exception. Those
//!   functions hold only `Copy` values and inline nothing that holds any other, so they have no
//!   landing pad at any optimisation level. `tests/two-mods` checks that.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Record, exception};
use crate::runtime::{RawMethod, RawObject, Runtime, Vm, keep_alive};
use crate::value::{self, Abi, Returns, Type};
use crate::{Error, ErrorKind, Result, failure};

/// The parameters of a signature, as a tuple of [`Abi`]s.
pub trait Arguments: Copy {
    /// The tuple that a callback receives.
    type Imported<'call>;

    /// # Safety
    ///
    /// The game passed these, and what they refer to stays alive for `'call`.
    unsafe fn import<'call>(self) -> Self::Imported<'call>;

    /// Keeps the references among the arguments on the stack up to this point.
    fn keep_alive(&self);
}

/// What the game is to get from a call: an exception if there is one, and otherwise the value.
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

    /// With no exception, the game gets C#'s `default`.
    #[inline(always)]
    pub(crate) fn raising(exception: Option<RawObject>) -> Self {
        Self {
            value: Abi::zeroed(),
            exception,
        }
    }
}

impl<T: Copy> Outcome<T> {
    /// # Safety
    ///
    /// Every frame between this one and the game's is `C-unwind`, and has no landing pad.
    #[inline(always)]
    pub(crate) unsafe fn finish(self) -> T {
        match self.exception {
            // SAFETY: the caller's contract, and the object was made ready by `exception`.
            Some(exception) => unsafe { raise(exception) },
            None => self.value,
        }
    }
}

/// # Safety
///
/// As for [`Outcome::finish`], and the object is an exception.
#[cold]
#[inline(never)]
unsafe fn raise(exception: RawObject) -> ! {
    // SAFETY: the caller's contract.
    unsafe { (Runtime::found().api.raise_exception)(exception) }
}

/// Runs a callback inside the panic guard. It keeps `target` and the arguments alive meanwhile,
/// wherever safe code may move its copies of them.
///
/// This has landing pads, so its caller is a function that is never inlined.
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
        // From here the stack keeps the result alive.
        Ok(Abi::<R>::export(R::lend(&owned)))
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

/// The part of a static handler's call that does the work.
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

/// The part of an instance handler's call that does the work. `handler` gets a target that
/// `record` admits.
///
/// # Safety
///
/// As for [`guard`], unless `target` is `None`.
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
        None => Outcome::raising(refuse(record)),
    }
}

/// Fails a call whose target is not the record's own. Reflection can pair a record with any
/// target, null included.
#[cold]
#[inline(never)]
pub(crate) fn refuse(record: &Record) -> Option<RawObject> {
    let name = (Runtime::found().api.method_get_name)(record.as_method()).as_str();
    let message =
        format_args!("the Rust callback `{name}` was called on a target that is not its own");
    exception::for_failure(Error::of(ErrorKind::Refused, message).raised_as(c"ArgumentException"))
}

/// Ends an invoker: hands `value` back in the way that this runtime expects.
///
/// # Safety
///
/// As for [`Outcome::finish`]. `record` and `result` are the invoker's arguments, and the record
/// returns an `R`.
#[inline(always)]
pub(crate) unsafe fn deliver<R: Type>(
    value: Abi<R>,
    record: RawMethod,
    result: MaybeUninit<*mut c_void>,
) -> *mut c_void {
    #[inline(never)]
    unsafe fn hand_over<R: Type>(
        value: Abi<R>,
        record: RawMethod,
        result: MaybeUninit<*mut c_void>,
    ) -> Outcome<*mut c_void> {
        let address = (&raw const value).cast::<c_void>();
        // SAFETY: an invoker that does not box has room for an `R` at `result`. One that does
        // returns an address as it is.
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

    // For `void`, `result` is the address of the last argument.
    if size_of::<Abi<R>>() == 0 {
        return std::ptr::null_mut();
    }
    // SAFETY: the caller's contract.
    unsafe { hand_over(value, record, result).finish() }
}

/// Boxing runs the type's static constructor. The caller gets what that throws, as it would from
/// one of the game's own invokers.
///
/// # Safety
///
/// `value` is a value of the record's return type.
unsafe fn box_result(record: RawMethod, value: *const c_void) -> Outcome<*mut c_void> {
    let vm = Vm::resume();
    let boxed = || -> Result<Option<RawObject>> {
        let class = vm.class_of((vm.api.method_get_return_type)(record))?;
        // SAFETY: the caller's contract.
        class.map_or(Ok(None), |class| unsafe { vm.box_value(class, value) })
    };
    let (boxed, exception) = match boxed() {
        Ok(boxed) => (boxed, None),
        Err(error) => (None, exception::for_error(&vm, &error)),
    };
    Outcome {
        value: RawObject::to_ptr(boxed),
        exception,
    }
}

//! What every call from the game goes through.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::{Record, exception};
use crate::runtime::{Layout, RawMethod, RawObject, Runtime, Vm, keep_alive};
use crate::value::{self, Abi, Returns, Type};
use crate::{Error, ErrorKind};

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

/// Runs a callback. It raises what the callback returns as an error or panics with, and keeps
/// `target` and the arguments alive meanwhile, wherever safe code may move its copies of them.
///
/// # Safety
///
/// The game passed `arguments`, and the frames between it and this one are `C-unwind`.
#[inline(always)]
pub(crate) unsafe fn run<A: Arguments, R: Type, X: Returns<R>>(
    target: Option<RawObject>,
    arguments: A,
    callback: impl for<'call> FnOnce(A::Imported<'call>) -> X,
) -> Abi<R> {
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
        Ok(Ok(result)) => result,
        Ok(Err(error)) => fail(error),
        Err(payload) => exception::raise_panic(payload),
    }
}

/// Raises `error`. Under `panic = "abort"` an exception would abort the game, so the error is
/// printed instead, and the caller gets C#'s `default`.
#[inline(always)]
pub(crate) fn fail<R: Type>(error: Error) -> Abi<R> {
    #[cold]
    fn print(error: Error) {
        use std::io::Write;
        let _ = writeln!(
            std::io::stderr(),
            "il2cpp-delegates: a callback failed: {error}"
        );
    }
    if cfg!(panic = "unwind") {
        exception::raise(error)
    }
    print(error);
    Abi::zeroed()
}

/// Fails a call whose target is not the record's own. Out of line, so that its caller needs no frame.
#[cold]
#[inline(never)]
pub(crate) extern "C-unwind" fn refuse<R: Type>(record: &Record) -> Abi<R> {
    fail(wrong_target(record))
}

/// Reflection can pair a record with any target, null included.
#[cold]
#[inline(never)]
fn wrong_target(record: &Record) -> Error {
    let name = (Runtime::found().api.method_get_name)(record.as_method()).as_str();
    let message =
        format_args!("the Rust callback `{name}` was called on a target that is not its own");
    Error::of(ErrorKind::Other, message).raised_as(c"ArgumentException")
}

/// Ends an invoker: hands `value` back in the way that this runtime expects.
///
/// # Safety
///
/// `record` and `result` are the invoker's arguments, and the record returns an `R`.
#[inline(always)]
pub(crate) unsafe fn deliver<R: Type>(
    value: Abi<R>,
    record: RawMethod,
    result: MaybeUninit<*mut c_void>,
) -> *mut c_void {
    // For `void`, `result` is the address of the last argument.
    if size_of::<Abi<R>>() == 0 {
        return std::ptr::null_mut();
    }
    let value_address = (&raw const value).cast::<c_void>();
    // SAFETY: from Unity 2021 `result` has room for an `R`. Before, an address is returned as it
    // is, and any other value boxed.
    unsafe {
        if Runtime::found().layout == Layout::ThreePointers {
            value::store::<R>(result.assume_init().cast(), value.bytes());
            std::ptr::null_mut()
        } else if R::IS_ADDRESS {
            *value_address.cast()
        } else {
            box_result(record, value_address)
        }
    }
}

unsafe fn box_result(record: RawMethod, value: *const c_void) -> *mut c_void {
    let vm = Vm::resume();
    let class = (vm.api.class_from_type)((vm.api.method_get_return_type)(record));
    // SAFETY: the caller passes a value of the record's return type.
    RawObject::to_ptr(class.and_then(|class| unsafe { (vm.api.value_box)(class, value) }))
}

//! The types that the functions in assembly share with the rest of the crate.

#![allow(dead_code, reason = "not every system has every function")]

use std::ffi::c_void;
use std::mem::MaybeUninit;

use crate::runtime::exports::MethodRef;
use crate::runtime::method_info::MethodBytes;

/// The contents of a register.
pub(crate) type Word = MaybeUninit<*mut c_void>;

/// What `invoker` takes in place of an array of arguments.
#[repr(C)]
pub(crate) struct Call {
    pub(crate) function: *const (),
    pub(crate) arguments: [Word; 4],
    /// What the function returned or, if `invoker` stopped its panic, the panic for `resume_panic`.
    pub(crate) result: Word,
}

/// A copy of a method's `MethodInfo` that returns `void`, and whose invoker is `detour`.
///
/// `il2cpp_runtime_invoke` boxes a result of a value type. Given this copy, it does everything else
/// that it would do for the method. `detour` then jumps to the method's own invoker, with `method` and
/// `result` in place of the second and the fifth argument.
#[repr(C)]
pub(crate) struct Detour {
    pub(crate) info: MethodBytes,
    pub(crate) method: MethodRef,
    pub(crate) result: *mut c_void,
}

impl Detour {
    /// The offset of the invoker in `method`.
    pub(crate) const INVOKER: usize = 16;
}

/// The body of `probe`.
pub(crate) trait Observer {
    /// # Safety
    ///
    /// `words` points to a copy of the probe's integer argument registers, which is followed by the
    /// caller's stack. The implementation may have further conditions for the probe's caller.
    unsafe extern "C" fn observe(words: *const usize) -> Answer;
}

/// What `probe` returns.
#[repr(C)]
pub(crate) struct Answer {
    /// The value for the first integer result register. The second one is set to zero.
    pub(crate) integer: usize,
    /// The value for each four bytes of the floating-point result registers.
    pub(crate) mark: usize,
}

//! The stack frame that lies between `il2cpp_runtime_invoke` and a function that may throw. See
//! [`catch`](crate::runtime::catch) for how it is used.
//!
//! The frame is written in assembly, because Rust gives no control over a function's personality
//! routine. Its routine lets a managed exception pass without looking at the game's unwind context,
//! even under `panic = "abort"`. It stops a Rust panic, so that the panic does not cross the game's
//! frames.

use std::arch::naked_asm;
use std::ffi::{c_int, c_void};
use std::mem::offset_of;
use std::ptr::NonNull;

use crate::runtime::exports::MethodRef;
use crate::runtime::os::call::{Call, Detour, Word};

// From the Itanium C++ ABI, "Exception Handling", which both unwinders implement.
const SEARCH_PHASE: c_int = 1;
const HANDLER_FOUND: c_int = 6;
const INSTALL_CONTEXT: c_int = 7;
const CONTINUE_UNWIND: c_int = 8;
/// The DWARF number of `rax` and of `x0`.
const RESULT_REGISTER: c_int = 0;
const RUST_PANIC: u64 = u64::from_ne_bytes(*b"MOZ\0RUST");

unsafe extern "C" {
    fn _Unwind_SetGR(context: *mut c_void, register: c_int, value: *mut c_void);
}

unsafe extern "C-unwind" {
    fn _Unwind_RaiseException(exception: NonNull<c_void>) -> c_int;
}

/// Makes a panic look as if the called function had returned it.
unsafe extern "C" fn personality(
    _version: c_int,
    actions: c_int,
    class: u64,
    exception: *mut c_void,
    context: *mut c_void,
) -> c_int {
    if class != RUST_PANIC {
        return CONTINUE_UNWIND;
    }
    if actions & SEARCH_PHASE != 0 {
        return HANDLER_FOUND;
    }
    // SAFETY: a panic is unwound by the mod's own unwinder, so the context belongs to the
    // unwinder that this call goes to. The frame resumes at its return address, which the
    // context already holds.
    unsafe { _Unwind_SetGR(context, RESULT_REGISTER, exception) };
    INSTALL_CONTEXT
}

/// An invoker whose fourth argument is a [`Call`]. It makes that call, and returns null.
#[unsafe(naked)]
pub(crate) unsafe extern "C-unwind" fn invoker(
    _: *const (),
    _: MethodRef,
    _: *mut c_void,
    _call: *mut *mut c_void,
    _: Word,
) -> *mut c_void {
    // The encoding 0x1b is a 32-bit offset, which needs no relocation when the mod is loaded.
    #[cfg(target_arch = "x86_64")]
    naked_asm!(
        ".cfi_startproc",
        ".cfi_personality 0x1b, {personality}",
        "endbr64",
        "push rcx",
        ".cfi_def_cfa_offset 16",
        "mov rax, rcx",
        "mov rdi, [rax + {arguments}]",
        "mov rsi, [rax + {arguments} + 8]",
        "mov rdx, [rax + {arguments} + 16]",
        "mov rcx, [rax + {arguments} + 24]",
        "call [rax + {function}]",
        "pop rcx",
        ".cfi_def_cfa_offset 8",
        "mov [rcx + {result}], rax",
        "xor eax, eax",
        "ret",
        ".cfi_endproc",
        personality = sym personality,
        function = const offset_of!(Call, function),
        arguments = const offset_of!(Call, arguments),
        result = const offset_of!(Call, result),
    );
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        ".cfi_startproc",
        ".cfi_personality 0x1b, {personality}",
        "hint #34", // `bti c`, which older processors ignore
        "stp x29, x30, [sp, #-32]!",
        ".cfi_def_cfa_offset 32",
        ".cfi_offset x29, -32",
        ".cfi_offset x30, -24",
        "mov x29, sp",
        "str x3, [sp, #16]",
        "ldr x9, [x3, #{function}]",
        "ldp x0, x1, [x3, #{arguments}]",
        "ldp x2, x3, [x3, #{arguments} + 16]",
        "blr x9",
        "ldr x9, [sp, #16]",
        "str x0, [x9, #{result}]",
        "mov x0, #0",
        "ldp x29, x30, [sp], #32",
        ".cfi_def_cfa_offset 0",
        ".cfi_restore x29",
        ".cfi_restore x30",
        "ret",
        ".cfi_endproc",
        personality = sym personality,
        function = const offset_of!(Call, function),
        arguments = const offset_of!(Call, arguments),
        result = const offset_of!(Call, result),
    );
}

/// The invoker of a [`Detour`]. It leaves no frame on the stack.
#[unsafe(naked)]
pub(crate) unsafe extern "C-unwind" fn detour() {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(
        "endbr64",
        "mov r8, [rsi + {result}]",
        "mov rsi, [rsi + {method}]",
        "jmp [rsi + {invoker}]",
        method = const offset_of!(Detour, method),
        result = const offset_of!(Detour, result),
        invoker = const Detour::INVOKER,
    );
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        "hint #34",
        "ldr x4, [x1, #{result}]",
        "ldr x1, [x1, #{method}]",
        "ldr x16, [x1, #{invoker}]",
        "br x16",
        method = const offset_of!(Detour, method),
        result = const offset_of!(Detour, result),
        invoker = const Detour::INVOKER,
    );
}

/// Resumes a stopped panic, as C++'s `throw;` rethrows an exception.
///
/// # Safety
///
/// [`invoker`] stopped `panic` on this thread, and it has not been resumed yet.
pub(crate) unsafe fn resume_panic(panic: NonNull<c_void>) -> ! {
    // SAFETY: the caller's contract. Rust has not seen the panic stop, so it is still in flight.
    unsafe { _Unwind_RaiseException(panic) };
    // The call returns only if no frame catches the panic. `panic!` aborts in that case too.
    std::process::abort()
}

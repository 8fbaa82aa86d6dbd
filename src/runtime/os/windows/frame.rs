//! The stack frame that lies between `il2cpp_runtime_invoke` and a function that may throw. See
//! [`catch`](crate::runtime::catch) for how it is used.
//!
//! The frame is written in assembly so that it has no exception handler. A Rust frame would have one
//! under `panic = "abort"`, and would end the game when a managed exception reached it.
//!
//! A panic passes this frame too, and then those of `il2cpp_runtime_invoke`, which catches only
//! managed exceptions. That is safe, because Windows has a single unwinder, which gives each frame to
//! the handler of its own module.

use std::arch::naked_asm;
use std::ffi::c_void;
use std::mem::offset_of;

use crate::runtime::exports::MethodRef;
use crate::runtime::os::call::{Call, Detour, Word};

/// An invoker whose fourth argument is a [`Call`]. It makes that call, and returns null.
#[unsafe(naked)]
pub(crate) unsafe extern "C-unwind" fn invoker(
    _: *const (),
    _: MethodRef,
    _: *mut c_void,
    _call: *mut *mut c_void,
    _: Word,
) -> *mut c_void {
    naked_asm!(
        ".seh_proc {this}",
        "push rbx",
        ".seh_pushreg rbx",
        "sub rsp, 32", // the room in which a callee may store its four register arguments
        ".seh_stackalloc 32",
        ".seh_endprologue",
        "mov rbx, r9",
        "mov rcx, [rbx + {arguments}]",
        "mov rdx, [rbx + {arguments} + 8]",
        "mov r8, [rbx + {arguments} + 16]",
        "mov r9, [rbx + {arguments} + 24]",
        "call [rbx + {function}]",
        "mov [rbx + {result}], rax",
        "xor eax, eax",
        "add rsp, 32",
        "pop rbx",
        "ret",
        ".seh_endproc",
        this = sym invoker,
        function = const offset_of!(Call, function),
        arguments = const offset_of!(Call, arguments),
        result = const offset_of!(Call, result),
    );
}

/// The invoker of a [`Detour`]. It leaves no frame on the stack.
#[unsafe(naked)]
pub(crate) unsafe extern "C-unwind" fn detour() {
    naked_asm!(
        "mov rax, [rdx + {result}]",
        "mov [rsp + 40], rax", // above the return address and the room for four arguments
        "mov rdx, [rdx + {method}]",
        "jmp [rdx + {invoker}]",
        method = const offset_of!(Detour, method),
        result = const offset_of!(Detour, result),
        invoker = const Detour::INVOKER,
    );
}

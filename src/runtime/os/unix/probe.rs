//! The *probe*: a function that can be called with any signature, and observes how it was called.
//!
//! It is written in assembly because a Rust function has a fixed signature. If that were not the
//! caller's, the function could dereference a register that holds no address.

use std::arch::naked_asm;

use crate::runtime::os::call::Observer;

/// Reports its arguments to `O`. It dereferences none of them, and writes no result to memory.
#[unsafe(naked)]
pub(crate) unsafe extern "C" fn probe<O: Observer>() {
    #[cfg(target_arch = "x86_64")]
    naked_asm!(
        ".cfi_startproc",
        "endbr64",
        "sub rsp, 56",
        ".cfi_def_cfa_offset 64",
        "mov [rsp + 8], rdi",
        "mov [rsp + 16], rsi",
        "mov [rsp + 24], rdx",
        "mov [rsp + 32], rcx",
        "mov [rsp + 40], r8",
        "mov [rsp + 48], r9",
        "lea rdi, [rsp + 8]",
        "call {observe}",
        "movd xmm0, edx",
        "pshufd xmm0, xmm0, 0",
        "movaps xmm1, xmm0",
        "xor edx, edx",
        "add rsp, 56",
        ".cfi_def_cfa_offset 8",
        "ret",
        ".cfi_endproc",
        observe = sym O::observe,
    );
    #[cfg(target_arch = "aarch64")]
    naked_asm!(
        ".cfi_startproc",
        "hint #34", // `bti c`, which older processors ignore
        "stp x29, x30, [sp, #-80]!",
        ".cfi_def_cfa_offset 80",
        ".cfi_offset x29, -80",
        ".cfi_offset x30, -72",
        "mov x29, sp",
        "stp x0, x1, [sp, #16]",
        "stp x2, x3, [sp, #32]",
        "stp x4, x5, [sp, #48]",
        "stp x6, x7, [sp, #64]",
        "add x0, sp, #16",
        "bl {observe}",
        "dup v0.4s, w1",
        "dup v1.4s, w1",
        "dup v2.4s, w1",
        "dup v3.4s, w1",
        "mov x1, #0",
        "ldp x29, x30, [sp], #80",
        ".cfi_def_cfa_offset 0",
        ".cfi_restore x29",
        ".cfi_restore x30",
        "ret",
        ".cfi_endproc",
        observe = sym O::observe,
    );
}

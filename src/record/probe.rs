//! The *probe*: a function that can be called with any signature, and observes how it was called.
//! The check of [`registers`](super::registers) uses it.
//!
//! It is written in assembly because a Rust function has a fixed signature. If that were not the
//! caller's, the function could dereference a register that holds no address.

use std::cell::Cell;
use std::ptr;

use crate::per_thread;
use crate::runtime::{MethodRef, RawObject};
use crate::sync::{AtomicUsize, Ordering};

pub(super) use platform::probe;

/// One call of [`probe`].
pub(crate) struct ProbeCall {
    /// The record, which is the call's last argument. No other argument has the same value.
    pub(super) record: MethodRef,
    pub(super) target: Option<RawObject>,
    /// Whether the caller expects a value rather than an address.
    pub(super) returns_value: bool,
    /// The probe sets this when it is called.
    pub(super) seen: Cell<Option<Seen>>,
}

/// What the probe observed.
#[derive(Clone, Copy)]
pub(super) struct Seen {
    /// Where the record arrived, counted in words: first the integer registers, then the stack.
    pub(super) position: usize,
    /// What the probe returned in every part of every floating-point register.
    pub(super) mark: u32,
}

impl ProbeCall {
    /// Runs `call`, which makes the game call [`probe`] on this thread and must not unwind. Returns
    /// `None` if the thread is ending.
    pub(super) fn during<T>(&self, call: impl FnOnce() -> T) -> Option<T> {
        per_thread::with(|state| {
            let outer = state.probe_call.replace(self);
            let result = call();
            state.probe_call.set(outer);
            result
        })
    }
}

/// What [`probe`] returns.
#[repr(C)]
struct Answer {
    /// The value for the first integer result register. The second one is set to zero.
    integer: usize,
    mark: usize,
}

/// The body of the probe. It searches the arguments for the record, and chooses what to return.
///
/// # Safety
///
/// A call is in progress under [`ProbeCall::during`]. `words` points to a copy of that call's
/// integer argument registers, which is followed by the caller's stack.
#[allow(dead_code, reason = "unsupported platforms have no probe")]
unsafe extern "C" fn observe(words: *const usize) -> Answer {
    // Each call gets a different mark, because the marks of earlier calls may still lie on the
    // stack.
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let mark = 0x4B1D_0000 + CALLS.fetch_add(1, Ordering::Relaxed) % 0x1_0000;
    let call = per_thread::with(|state| state.probe_call.get()).unwrap_or(ptr::null());
    // SAFETY: `during` borrows the call for as long as the thread points to it.
    let Some(call) = (unsafe { call.as_ref() }) else {
        std::process::abort()
    };
    // SAFETY: the search ends at the record, which is the call's last argument. The reads are
    // volatile because the words before it include padding.
    let word = |position| unsafe { words.add(position).read_volatile() };
    let mut position = 0;
    while word(position) != call.record.as_ptr().addr() {
        position += 1;
    }
    call.seen.set(Some(Seen {
        position,
        mark: mark as u32,
    }));
    let integer = if !call.returns_value {
        0
    } else if word(0) == RawObject::to_ptr(call.target).addr() {
        // The first argument is the target, so the result travels in registers. If that result is a
        // `Nullable`, 1 sets its flag, and then it is boxed like any other value.
        1
    } else {
        // On x86-64 the first argument may be the address for a large result, and the caller then
        // expects to get that address back.
        word(0)
    };
    Answer { integer, mark }
}

#[cfg(all(
    any(target_os = "android", all(target_os = "linux", target_env = "gnu")),
    any(target_arch = "x86_64", target_arch = "aarch64"),
))]
mod platform {
    use std::arch::naked_asm;

    /// Reports to this thread's [`ProbeCall`](super::ProbeCall). It dereferences none of its
    /// arguments, and writes no result to memory.
    #[unsafe(naked)]
    pub(in crate::record) unsafe extern "C" fn probe() {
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
            observe = sym super::observe,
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
            observe = sym super::observe,
        );
    }
}

/// The runtime is never found on these platforms, so nothing calls this.
#[cfg(not(all(
    any(target_os = "android", all(target_os = "linux", target_env = "gnu")),
    any(target_arch = "x86_64", target_arch = "aarch64"),
)))]
mod platform {
    pub(in crate::record) unsafe extern "C" fn probe() {
        std::process::abort()
    }
}

//! Reading and writing values in memory that is not a Rust variable.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use super::{Type, export, import};
use crate::runtime::{Vm, keep_alive};
use crate::sync::{AtomicPtr, Ordering};

const WORD: usize = size_of::<usize>();

/// A `T` that lies `OFFSET` bytes from the start. IL2CPP compiles a struct with explicit offsets to
/// a union with one such member for each field, and generated code does the same.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct At<T: Copy, const OFFSET: usize>([u8; OFFSET], MaybeUninit<T>);

/// Copies a value out of memory that the game's threads may be writing to. As in C#, a race may
/// give a mix of two structs, but never half of a reference.
///
/// # Safety
///
/// `place` holds a `T`, aligned if it holds references.
#[inline]
pub(crate) unsafe fn load<T: Type + ?Sized>(place: *const u8) -> T::Owned {
    // Until the references are rooted, this stack may be all that keeps them alive, so the thread
    // must be attached.
    let _vm = T::HOLDS_REFERENCES.then(Vm::resume);
    let mut bytes = MaybeUninit::<T::Arg<'_>>::uninit();
    // SAFETY: the caller's contract. A value with references is a whole number of words.
    unsafe {
        if T::HOLDS_REFERENCES {
            for index in 0..size_of_val(&bytes) / WORD {
                let word = AtomicPtr::from_ptr(place.cast::<*mut c_void>().cast_mut().add(index));
                let copy = bytes.as_mut_ptr().cast::<*mut c_void>().add(index);
                copy.write(word.load(Ordering::Relaxed));
            }
        } else if size_of_val(&bytes) != 0 {
            bytes = place.cast::<At<T::Arg<'_>, 0>>().read_volatile().1;
        }
        T::own(import::<T>(bytes))
    }
}

/// Copies a value into the game's memory, with the write barrier if it holds references.
///
/// # Safety
///
/// `place` is a writable `T`, aligned if it holds references, and `bytes` is an exported `T`.
#[inline]
pub(crate) unsafe fn store<T: Type>(place: *mut u8, mut bytes: MaybeUninit<T::Arg<'_>>) {
    // SAFETY: the caller's contract. A value with references is a whole number of words.
    unsafe {
        if T::HOLDS_REFERENCES {
            let vm = Vm::resume();
            let words = bytes.as_mut_ptr().cast::<*mut c_void>();
            freeze(words.cast());
            for index in 0..size_of_val(&bytes) / WORD {
                vm.store(place.cast::<*mut c_void>().add(index), *words.add(index));
            }
        } else if size_of_val(&bytes) != 0 {
            place
                .cast::<At<T::Arg<'_>, 0>>()
                .write_volatile(At([], bytes));
        }
    }
}

/// Makes any padding behind `bytes` safe to read. The compiler must assume that the assembly in
/// `keep_alive` has written to it.
#[inline(always)]
fn freeze(bytes: *mut u8) {
    keep_alive(&bytes);
}

/// Reads a field of a struct with explicit offsets.
///
/// # Safety
///
/// The struct at `base` has a `T` at `offset`, whose references stay alive for `'a`.
#[inline]
pub unsafe fn read_field<'a, T: Type>(base: *const u8, offset: usize) -> T::Arg<'a> {
    let mut bytes = MaybeUninit::<T::Arg<'a>>::uninit();
    // SAFETY: the caller's contract. The bytes are frozen because they may be the padding of an
    // overlapping field.
    unsafe {
        base.add(offset)
            .copy_to_nonoverlapping(bytes.as_mut_ptr().cast(), size_of_val(&bytes));
        freeze(bytes.as_mut_ptr().cast());
        import::<T>(bytes)
    }
}

/// Writes a field of a struct with explicit offsets.
///
/// # Safety
///
/// The struct at `base` is the caller's own, and has a `T` at `offset`.
#[inline]
pub unsafe fn write_field<T: Type>(base: *mut u8, offset: usize, value: T::Arg<'_>) {
    // SAFETY: the caller's contract.
    unsafe {
        base.add(offset)
            .cast::<MaybeUninit<T::Arg<'_>>>()
            .write_unaligned(export::<T>(value))
    }
}

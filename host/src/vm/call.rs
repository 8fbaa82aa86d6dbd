//! Calls a method through its invoker, with the invoker's signature for the era.

use std::ptr;

use super::class::{Cls, Type};
use super::crash;
use super::method::{AT, Code, Method};
use super::object::{self, Obj};
use crate::settings::invokers_box;

/// The arguments of an invoker. An entry points to its argument if that is a value type passed by
/// value. Any other entry is the argument itself.
pub type Args = *mut *mut u8;
/// An invoker from Unity 2021 on. It writes the result through its last parameter.
pub type Invoker = unsafe extern "C-unwind" fn(Code, Method, Option<Obj>, Args, *mut u8);
/// An invoker up to Unity 2020. It returns the result as an object.
type BoxingInvoker = unsafe extern "C-unwind" fn(Code, Method, Option<Obj>, Args) -> Option<Obj>;

impl Method {
    /// Calls the invoker, and leaves the result in `result`.
    ///
    /// # Safety
    ///
    /// `this` and `args` must match the method's signature, and `result` must have room for its
    /// return type.
    pub unsafe fn call(self, this: Option<Obj>, args: Args, result: *mut u8) {
        // SAFETY: the caller guarantees the arguments, and `invokers_box` tells which signature the
        // invoker has.
        unsafe {
            if !invokers_box() {
                return self.required::<Invoker>(AT.invoker, "invoker")(
                    self.code(),
                    self,
                    this,
                    args,
                    result,
                );
            }
            let boxed = self.call_boxed(this, args);
            if !self.return_type().is_void() {
                object::unbox(self.return_type().class(), boxed, result);
            }
        }
    }

    /// Calls the invoker, and returns the result as an object.
    ///
    /// # Safety
    ///
    /// `this` and `args` must match the method's signature.
    pub unsafe fn call_boxed(self, this: Option<Obj>, args: Args) -> Option<Obj> {
        // SAFETY: the caller guarantees the arguments, and `invokers_box` tells which signature the
        // invoker has.
        unsafe {
            match invokers_box() {
                true => self.required::<BoxingInvoker>(AT.invoker, "invoker")(
                    self.code(),
                    self,
                    this,
                    args,
                ),
                false => box_result(self.return_type(), |result| self.call(this, args, result)),
            }
        }
    }
}

/// Passes `call` a buffer on the stack for a result of the type `result`, and boxes what `call`
/// writes there. For `void` the buffer is null.
///
/// # Safety
///
/// `call` must write a valid value of that type.
pub(super) unsafe fn box_result(result: Type, call: impl FnOnce(*mut u8)) -> Option<Obj> {
    #[inline(never)]
    unsafe fn with_room<const WORDS: usize>(class: Cls, call: impl FnOnce(*mut u8)) -> Option<Obj> {
        let mut room = [0_usize; WORDS];
        call(room.as_mut_ptr().cast());
        // SAFETY: `call` has left a value of the class there.
        unsafe { object::boxed(class, room.as_ptr().cast()) }
    }

    if result.is_void() {
        call(ptr::null_mut());
        return None;
    }
    // SAFETY: each buffer is large enough for the type, and the caller guarantees that `call` fills
    // it.
    unsafe {
        match result.class().size() {
            ..=64 => with_room::<8>(result.class(), call),
            65..=16384 => with_room::<2048>(result.class(), call),
            _ => crash("the host cannot return a struct of over 16 KiB"),
        }
    }
}

//! Calling a managed method with Rust values.
//!
//! The call itself belongs to the metadata layer ([`MethodRef::call`]). This module converts the
//! arguments and the result, for any method whose signature has been checked.

use std::ffi::c_void;
use std::marker::PhantomData;

use crate::arity::for_each_arity;
use crate::failure::exception;
use crate::runtime::{MethodRef, RawObject, Result, Vm};
use crate::value::{Abi, Param, Type};

/// A managed method whose signature is `S`, such as `fn(i32, Str) -> bool`.
pub(crate) struct TypedMethod<S>(MethodRef, PhantomData<S>);

impl<S> TypedMethod<S> {
    /// # Safety
    ///
    /// `S` has been checked against the method's signature.
    #[inline(always)]
    pub(crate) unsafe fn new(method: MethodRef) -> Self {
        Self(method, PhantomData)
    }
}

/// A value at the strictest alignment that a C# value has. The check at first use compares sizes
/// and offsets, so the game's type may be aligned more strictly than the declared one.
#[repr(align(8))]
pub(crate) struct Aligned<T>(pub(crate) T);

/// The part of a call that is the same for every signature.
///
/// # Safety
///
/// `this` and `entries` fit the method.
unsafe fn call_with_entries(
    vm: &Vm,
    method: MethodRef,
    this: Option<RawObject>,
    entries: &mut [*mut c_void],
) -> Result<*mut c_void> {
    // SAFETY: the caller's contract.
    unsafe { method.call(vm, this, entries) }.inspect_err(exception::landed)
}

macro_rules! typed_method {
    ($($A:ident $a:ident $index:tt,)*) => {
        #[allow(clippy::too_many_arguments, reason = "as many as the method has")]
        impl<$($A: Param,)* R: Type> TypedMethod<fn($($A),*) -> R> {
            /// Calls the method with the author's values. What the method wrote to its `ref` and
            /// `out` parameters is copied back, even if it then threw.
            ///
            /// # Safety
            ///
            /// `this` is an object that has the method, or `None` if the method is static. Any raw
            /// pointers among the arguments are valid for whatever the method does with them.
            #[inline]
            pub(crate) unsafe fn call(
                self,
                vm: &Vm,
                this: Option<RawObject>,
                $($a: $A::Input<'_>),*
            ) -> Result<R::Owned> {
                #[allow(unused_mut, unused_variables, reason = "with no parameters")]
                let mut staged = ($(Aligned($A::stage(&$a)),)*);
                // SAFETY: the contracts of `new` and of this function. `staged` stays on this
                // attached thread's stack.
                unsafe {
                    let entries = &mut [$($A::entry(&mut staged.$index.0)),*];
                    let result = call_with_entries(vm, self.0, this, entries);
                    $($A::finish(staged.$index.0, $a);)*
                    Ok(R::from_result(result?))
                }
            }

            /// Calls the method with arguments that the game passed to the mod, and returns the
            /// result in the form that the game expects.
            ///
            /// # Safety
            ///
            /// `this` is as for [`Self::call`], and the game passed the arguments.
            #[inline]
            pub(crate) unsafe fn forward(
                self,
                vm: &Vm,
                this: Option<RawObject>,
                $(mut $a: Abi<$A>),*
            ) -> Result<Abi<R>> {
                let entries = &mut [$($a.entry()),*];
                // SAFETY: the contracts of `new` and of this function.
                let result = unsafe { R::from_result(call_with_entries(vm, self.0, this, entries)?) };
                // From here on, the stack keeps the result alive.
                Ok(Abi::export(R::lend(&result)))
            }
        }
    };
}

for_each_arity!(typed_method);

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

/// The part of a call that is the same for every list of parameters.
///
/// # Safety
///
/// `this` and `entries` fit the method, which returns an `R`.
#[cfg_attr(for_size, inline(never))]
#[cfg_attr(not(for_size), inline)]
pub(crate) unsafe fn call_with_entries<R: Type>(
    vm: &Vm,
    method: MethodRef,
    this: Option<RawObject>,
    entries: &mut [*mut c_void],
) -> Result<R::Owned> {
    let would_be_boxed = !R::IS_ADDRESS && size_of::<Abi<R>>() != 0;
    // SAFETY: the caller's contract. `result` stays on this attached thread's stack.
    unsafe {
        if would_be_boxed && vm.can_skip_boxing() {
            let mut result = Aligned(Abi::<R>::zeroed());
            (method.call_into(vm, this, entries, (&raw mut result).cast()))
                .map_err(exception::landed)?;
            Ok(result.0.own())
        } else {
            let result = method.call(vm, this, entries).map_err(exception::landed)?;
            Ok(R::from_result(result))
        }
    }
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
                    let result = call_with_entries::<R>(vm, self.0, this, entries);
                    $($A::finish(staged.$index.0, $a);)*
                    result
                }
            }
        }
    };
}

for_each_arity!(typed_method);

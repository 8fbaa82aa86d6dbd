//! The functions of [`Delegate`] whose signatures list the delegate's parameters.
//!
//! Rust infers the types of a closure's parameters only from an `Fn` bound that lists them. So a
//! macro repeats these functions for every number of parameters. Each is a thin adapter to code
//! that takes a tuple.

use std::cell::{RefCell, RefMut};
use std::sync::Mutex;

use super::Delegate;
use super::handler::{Instance, Target};
use crate::arity::for_each_arity;
use crate::call::TypedMethod;
use crate::closure::{self, Captures};
use crate::record::{Record, trampoline};
use crate::runtime::{Error, ErrorKind, Result, Vm};
use crate::signature::Declaration;
use crate::sync::lock;
use crate::value::{Abi, Param, Returns, Type};

/// Takes the closure of `once` for its one call.
fn take_once<F>(closure: &Mutex<Option<F>>) -> Result<F> {
    let message = format_args!("a closure made by `once` was called a second time");
    lock(closure)
        .take()
        .ok_or_else(|| Error::of(ErrorKind::Refused, message))
}

/// Borrows the closure of `new_local_mut` for one call.
fn borrow_for_call<F>(closure: &RefCell<F>) -> Result<RefMut<'_, F>> {
    let message = format_args!("a closure made by `new_local_mut` was called while it was running");
    closure
        .try_borrow_mut()
        .map_err(|_| Error::of(ErrorKind::Refused, message))
}

// Rustdoc shows the block for two parameters, and hides the others. `cfg_attr(doc, ...)` hides them
// from this crate's own documentation alone, so editors still offer them, and the page of an alias
// in a mod's documentation shows the block that applies to it.
macro_rules! functions {
    (A1 a1 0, A2 a2 1,) => {
        functions! {
            @both [
                /// # Making and calling
                ///
                /// These functions are shown for a delegate with two parameters. They exist in the
                /// same form for any number of parameters from 0 to 16.
                ///
                /// `A1::Arg` is what a callback receives for the first parameter, and `A1::Input` is
                /// what `invoke` takes for it. For a `string`, both are `Option<Local<Str>>`.
            ];
            A1 a1 A2 a2
        }
    };
    ($($A:ident $a:ident $index:tt,)*) => {
        functions!(@both [#[cfg_attr(doc, doc(hidden))]]; $($A $a)*);
    };
    (@both [$($attributes:tt)*]; $($A:ident $a:ident)*) => {
        functions!(@impl [$($attributes)*] fn($($A),*) -> R; []; []; $($A $a)*);
        functions! {
            @impl [#[cfg_attr(doc, doc(hidden))]] unsafe fn($($A),*) -> R; [unsafe];
            [
                ///
                /// # Safety
                ///
                /// The raw pointers among the arguments are valid for whatever the callee does.
            ];
            $($A $a)*
        }
    };
    (@impl [$($attributes:tt)*] $signature:ty; [$($unsafe:tt)?]; [$($safety:tt)*]; $($A:ident $a:ident)*) => {
        $($attributes)*
        #[allow(clippy::too_many_arguments, reason = "as many as the delegate has")]
        impl<D, $($A,)* R> Delegate<D, $signature>
        where
            D: Declaration<Signature = $signature>,
            $($A: Param + 'static,)*
            R: Type + 'static,
        {
            /// Makes a delegate of a closure. The closure is dropped some time after the delegate
            /// has been collected.
            pub fn new<F, X>(closure: F) -> Result<Self>
            where
                F: for<'call> Fn($($A::Arg<'call>),*) -> X + Send + Sync + 'static,
                X: Returns<R>,
            {
                Self::bind((), move |(), $($a),*| closure($($a),*))
            }

            /// Makes a delegate of a closure that receives the managed objects `captures` before
            /// its arguments. The collector traces those objects, so it can free them and the
            /// delegate even if they refer to each other.
            pub fn bind<C, F, X>(captures: C, closure: F) -> Result<Self>
            where
                C: Captures,
                F: for<'call> Fn(C::Locals<'call>, $($A::Arg<'call>),*) -> X + Send + Sync + 'static,
                X: Returns<R>,
            {
                // SAFETY: the signature is the declaration's, and the closure is `Send` and `Sync`.
                unsafe {
                    closure::make::<D, C, _, X, false>(&captures, move |locals, ($($a,)*)| {
                        closure(locals, $($a),*)
                    })
                }
                .map(Self::from_root)
            }

            /// Makes a delegate of a closure that runs once, and is dropped by that call. A second
            /// call is refused, so use [`subscribe_once`](Self::subscribe_once) to give it to an
            /// event.
            pub fn once<F, X>(closure: F) -> Result<Self>
            where
                F: for<'call> FnOnce($($A::Arg<'call>),*) -> X + Send + 'static,
                X: Returns<R>,
            {
                let closure = Mutex::new(Some(closure));
                Self::new(move |$($a),*| take_once(&closure).map(|closure| closure($($a),*)))
            }

            /// Makes a delegate of a closure that only this thread may call and drop. A call on
            /// another thread is refused.
            pub fn new_local<F, X>(closure: F) -> Result<Self>
            where
                F: for<'call> Fn($($A::Arg<'call>),*) -> X + 'static,
                X: Returns<R>,
            {
                // SAFETY: the signature is the declaration's, and the closure is marked as local.
                unsafe {
                    closure::make::<D, (), _, X, true>(&(), move |(), ($($a,)*)| {
                        closure($($a),*)
                    })
                }
                .map(Self::from_root)
            }

            /// Like [`new_local`](Self::new_local), for a closure that changes what it captures. If
            /// the closure causes another call of itself, that call is refused.
            pub fn new_local_mut<F, X>(closure: F) -> Result<Self>
            where
                F: for<'call> FnMut($($A::Arg<'call>),*) -> X + 'static,
                X: Returns<R>,
            {
                let closure = RefCell::new(closure);
                Self::new_local(move |$($a),*| borrow_for_call(&closure).map(|mut closure| closure($($a),*)))
            }

            /// Calls the delegate, as C# would. A managed exception comes back as an `Err`.
            $($safety)*
            pub $($unsafe)? fn invoke(&self, $($a: $A::Input<'_>),*) -> Result<R::Owned> {
                let vm = Vm::resume();
                let invoke = Self::ty().resolve(&vm)?.invoke;
                // SAFETY: `resolve` has checked the signature. If an argument can hold a raw pointer,
                // this function is `unsafe` and its caller answers for that pointer.
                unsafe {
                    TypedMethod::<fn($($A),*) -> R>::new(invoke).call(&vm, Some(self.local().raw()), $($a),*)
                }
            }

            /// The body of a static handler's trampoline.
            ///
            /// # Safety
            ///
            /// The game passed `arguments` to the `C-unwind` function that calls this, and that
            /// function has no landing pad.
            #[doc(hidden)]
            #[inline(always)]
            pub unsafe fn __call<X: Returns<R>>(
                handler: impl for<'call> Fn($($A::Arg<'call>),*) -> X + Copy,
                arguments: ($(Abi<$A>,)*),
            ) -> Abi<R> {
                // SAFETY: the same contract.
                unsafe { trampoline::call_handler(arguments, move |($($a,)*)| handler($($a),*)).finish() }
            }

            /// The body of an instance handler's trampoline.
            ///
            /// # Safety
            ///
            /// As for `__call`, and `record` was filled for a `T`.
            #[doc(hidden)]
            #[inline(always)]
            pub unsafe fn __call_on<T: Instance, X: Returns<R>>(
                handler: impl for<'call> Fn(T::This<'call>, $($A::Arg<'call>),*) -> X + Copy,
                record: &Record,
                passed: *const Record,
                target: Target<T>,
                arguments: impl FnOnce() -> ($(Abi<$A>,)*) + Copy,
            ) -> Abi<R> {
                // Up to Unity 2020 the game leaves a null target out, which shifts every argument.
                // The record is then not where it should be, and the call is refused. No argument may
                // be read before that, because a large struct is passed by address.
                let is_shifted = !std::ptr::eq(passed, record);
                // SAFETY: the same contract. The target has been checked when the closure runs, and
                // is kept alive meanwhile.
                unsafe {
                    match is_shifted {
                        true => trampoline::Outcome::raising(trampoline::refuse(record)),
                        false => trampoline::call_handler_on(record, target.0, arguments(), move |target, ($($a,)*)| {
                            handler(T::this(target), $($a),*)
                        }),
                    }
                    .finish()
                }
            }
        }
    };
}

for_each_arity!(functions);

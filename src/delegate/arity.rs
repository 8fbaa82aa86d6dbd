//! The functions of [`Delegate`] that spell out its parameters.
//!
//! A closure's parameter types are inferred only from an `Fn` bound that lists them, so these are
//! stamped out for every number of parameters. Each is a thin adapter to code that takes a tuple.

use std::sync::Mutex;

use super::{Delegate, Instance, Target};
use crate::closure::{self, Captures};
use crate::record::{Record, trampoline};
use crate::runtime::Vm;
use crate::signature::{self, Declaration, for_each_arity};
use crate::sync::lock;
use crate::value::{Abi, Param, Returns, Type};
use crate::{Error, ErrorKind, Result};

/// Takes the closure of `once` for its one call.
fn take_once<F>(closure: &Mutex<Option<F>>) -> Result<F> {
    let message = format_args!("a closure made by `once` was called a second time");
    lock(closure)
        .take()
        .ok_or_else(|| Error::of(ErrorKind::Refused, message))
}

macro_rules! arity {
    ($($A:ident $a:ident $index:tt,)*) => {
        arity!(@impl fn($($A),*) -> R; []; []; $($A $a $index)*);
        arity! {
            @impl unsafe fn($($A),*) -> R; [unsafe];
            [
                ///
                /// # Safety
                ///
                /// The raw pointers among the arguments are valid for whatever the callee does.
            ];
            $($A $a $index)*
        }
    };
    (@impl $signature:ty; [$($unsafe:tt)?]; [$($safety:tt)*]; $($A:ident $a:ident $index:tt)*) => {
        #[allow(clippy::too_many_arguments, reason = "as many as the delegate has")]
        impl<D, $($A,)* R> Delegate<D, $signature>
        where
            D: Declaration<Signature = $signature>,
            $($A: Param + 'static,)*
            R: Type + 'static,
        {
            /// Makes a delegate of a closure, which is dropped after the delegate is collected.
            pub fn new<F, X>(closure: F) -> Result<Self>
            where
                F: for<'call> Fn($($A::Arg<'call>),*) -> X + Send + Sync + 'static,
                X: Returns<R>,
            {
                Self::bind((), move |(), $($a),*| closure($($a),*))
            }

            /// Makes a delegate of a closure that gets `captures` before its arguments. The
            /// collector traces them, so it can free a cycle through the delegate.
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

            /// Makes a delegate of a closure that runs once, and drops its captures then. A second
            /// call is refused, so give it to an event with [`subscribe_once`](Self::subscribe_once).
            pub fn once<F, X>(closure: F) -> Result<Self>
            where
                F: for<'call> FnOnce($($A::Arg<'call>),*) -> X + Send + 'static,
                X: Returns<R>,
            {
                let closure = Mutex::new(Some(closure));
                Self::new(move |$($a),*| take_once(&closure).map(|closure| closure($($a),*)))
            }

            /// Makes a delegate of a closure that only this thread may call and drop. A call on
            /// another is refused.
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

            /// Calls the delegate, as C# would. A managed exception comes back as an `Err`.
            $($safety)*
            pub $($unsafe)? fn invoke(&self, $($a: $A::Input<'_>),*) -> Result<R::Owned> {
                let vm = Vm::resume();
                let method = Self::ty().resolve(&vm)?.invoke;
                #[allow(unused_mut, unused_variables, reason = "with no parameters")]
                let mut staged = ($($A::stage(&$a),)*);
                // SAFETY: the declaration has been checked against `method`, and `staged` stays on
                // this attached thread's stack.
                unsafe {
                    let entries = &mut [$($A::entry(&mut staged.$index)),*];
                    let result = signature::invoke(&vm, method, self.local().raw(), entries);
                    $($A::finish(staged.$index, $a);)*
                    Ok(R::from_result(result?))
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
                arguments: ($(Abi<$A>,)*),
            ) -> Abi<R> {
                // Up to Unity 2020 a null target is left out, which shifts every argument.
                let target = if std::ptr::eq(passed, record) { target.0 } else { None };
                // SAFETY: the same contract. The target has been checked when the closure runs, and
                // is kept alive meanwhile.
                unsafe {
                    trampoline::call_handler_on(record, target, arguments, move |target, ($($a,)*)| {
                        handler(T::this(target), $($a),*)
                    })
                    .finish()
                }
            }
        }
    };
}

for_each_arity!(arity);

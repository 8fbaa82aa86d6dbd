//! The functions that the game calls, for every number of parameters.
//!
//! A signature is written as a function pointer type, such as `fn(i32, f32) -> bool`. The game
//! calls a static record as `(arguments..., record)` and an instance record as
//! `(target, arguments..., record)`, in the C convention.
//!
//! Managed exceptions cross these functions, so they must have [no landing pad](trampoline).

use std::ffi::{CStr, c_void};
use std::mem::{MaybeUninit, transmute};

use crate::Result;
use crate::classes::Description;
use crate::closure::shim_of;
use crate::record::trampoline::{self, Arguments, Outcome};
use crate::record::{DelegateType, Record, Records, exception};
use crate::runtime::{Invoker, RawMethod, RawObject, Vm, entry_of, keep_alive};
use crate::value::{Abi, Param, Type};

/// The parameters and the return type of a delegate.
///
/// # Safety
///
/// The functions that it gives have this signature.
pub unsafe trait Signature: Sized + 'static {
    /// The arguments as the game passes them.
    type Arguments: Arguments;
    /// The return type.
    type Return: Type;

    /// Calls a static record's trampoline with arguments from an array.
    const STATIC_INVOKER: Invoker;
    /// Calls an instance record's trampoline with arguments from an array.
    const INSTANCE_INVOKER: Invoker;

    /// The trampoline that the closures of `D` share.
    fn closure_trampoline<D: Declaration<Signature = Self>>(is_bound: bool) -> *const ();

    /// Calls `invoke` on `delegate` with arguments that the game passed to us.
    ///
    /// # Safety
    ///
    /// `invoke` is the delegate's `Invoke`, and has this signature.
    unsafe fn forward(
        vm: &Vm,
        invoke: RawMethod,
        delegate: RawObject,
        arguments: Self::Arguments,
    ) -> Result<Abi<Self::Return>>;
}

/// One entry of `[delegates]`.
///
/// # Safety
///
/// The constants describe `Signature`, and `records` gives a static that nothing else uses.
pub unsafe trait Declaration: 'static {
    /// The delegate's `Invoke`, as a function pointer type.
    type Signature: Signature;
    /// What is checked against the game at first use.
    const DESCRIPTION: &'static CStr;
    /// Whether a struct that holds floats is passed by value, and is small enough for registers.
    const PASSES_FLOAT_STRUCTS: bool = false;

    /// This type's own statics.
    fn records() -> &'static Records;
}

impl DelegateType {
    #[inline(always)]
    pub(crate) fn of<D: Declaration>() -> Self {
        Self {
            records: D::records(),
            description: Description::new(D::DESCRIPTION),
        }
    }
}

/// What a closure's shim does.
pub trait Body<S: Signature> {
    /// It does not unwind, and is never inlined into the trampoline that raises its outcome.
    ///
    /// # Safety
    ///
    /// The game passed `arguments`, and `target` was made for this body.
    unsafe fn run(target: RawObject, arguments: S::Arguments) -> Outcome<Abi<S::Return>>;
}

/// The type of [`Body::run`].
pub(crate) type ShimFn<S> =
    unsafe fn(RawObject, <S as Signature>::Arguments) -> Outcome<Abi<<S as Signature>::Return>>;

/// `il2cpp_runtime_invoke` is the one way that works on every delegate class.
///
/// # Safety
///
/// `invoke` is the delegate's `Invoke`, and `entries` fits it.
pub(crate) unsafe fn invoke(
    vm: &Vm,
    invoke: RawMethod,
    delegate: RawObject,
    entries: &mut [*mut c_void],
) -> Result<*mut c_void> {
    // SAFETY: the caller's contract.
    unsafe { vm.call(invoke, Some(delegate), entries) }.inspect_err(exception::landed)
}

/// Applies `$macro` to the parameter list of every length.
macro_rules! for_each_arity {
    ($macro:ident) => {
        $crate::signature::for_each_arity! {
            $macro [] A1 a1 0, A2 a2 1, A3 a3 2, A4 a4 3, A5 a5 4, A6 a6 5, A7 a7 6, A8 a8 7,
            A9 a9 8, A10 a10 9, A11 a11 10, A12 a12 11, A13 a13 12, A14 a14 13, A15 a15 14,
            A16 a16 15,
        }
    };
    ($macro:ident [$($done:tt)*]) => {
        $macro!($($done)*);
    };
    ($macro:ident [$($done:tt)*] $A:ident $a:ident $index:tt, $($rest:tt)*) => {
        $macro!($($done)*);
        $crate::signature::for_each_arity!($macro [$($done)* $A $a $index,] $($rest)*);
    };
}
pub(crate) use for_each_arity;

macro_rules! signature {
    ($($A:ident $a:ident $index:tt,)*) => {
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit, reason = "with no parameters")]
        const _: () = {
            type Static<$($A,)* R> = unsafe extern "C-unwind" fn($(Abi<$A>,)* RawMethod) -> Abi<R>;
            type Instance<$($A,)* R> =
                unsafe extern "C-unwind" fn(*mut c_void, $(Abi<$A>,)* RawMethod) -> Abi<R>;

            unsafe extern "C-unwind" fn invoker<$($A: Param,)* R: Type, const IS_STATIC: bool>(
                _: *const (),
                record: RawMethod,
                target: *mut c_void,
                entries: *mut *mut c_void,
                result: MaybeUninit<*mut c_void>,
            ) -> *mut c_void {
                // SAFETY: the runtime passes the record that this invoker is in, whose trampoline
                // has this signature, and an entry for each parameter.
                unsafe {
                    $(let $a = Abi::<$A>::from_entry(entries.add($index));)*
                    let entry = entry_of(record);
                    let value = if IS_STATIC {
                        transmute::<*const (), Static<$($A,)* R>>(entry)($($a,)* record)
                    } else {
                        transmute::<*const (), Instance<$($A,)* R>>(entry)(target, $($a,)* record)
                    };
                    trampoline::deliver(value, record, result)
                }
            }

            unsafe extern "C-unwind" fn closure_trampoline<D: Declaration, $($A: Param,)* R: Type, const IS_BOUND: bool>(
                target: Option<RawObject>,
                $($a: Abi<$A>,)*
                passed: *const Record,
            ) -> Abi<R>
            where
                D::Signature: Signature<Arguments = ($(Abi<$A>,)*), Return = R>,
            {
                // Up to Unity 2020 a null target is left out, which shifts every argument.
                let record = D::records().for_closures(IS_BOUND);
                let target = if std::ptr::eq(passed, record) { target } else { None };
                // SAFETY: a target that was made for this record has a shim of its signature. Only
                // an invoker can lie between the game and this function.
                unsafe {
                    match (target, shim_of(target, record, IS_BOUND)) {
                        (Some(target), Some(shim)) => {
                            transmute::<*const (), ShimFn<D::Signature>>(shim)(target, ($($a,)*))
                        }
                        _ => Outcome::raising(trampoline::refuse(record)),
                    }
                    .finish()
                }
            }

            impl<$($A: Param),*> Arguments for ($(Abi<$A>,)*) {
                type Imported<'call> = ($($A::Arg<'call>,)*);

                #[inline(always)]
                unsafe fn import<'call>(self) -> Self::Imported<'call> {
                    // SAFETY: the same contract.
                    unsafe { ($(self.$index.import(),)*) }
                }

                #[inline(always)]
                fn keep_alive(&self) {
                    $(if $A::IS_TRACED {
                        keep_alive(&self.$index);
                    })*
                }
            }

            signature!(@impl fn($($A),*) -> R; $($A $a)*);
            signature!(@impl unsafe fn($($A),*) -> R; $($A $a)*);
        };
    };
    (@impl $signature:ty; $($A:ident $a:ident)*) => {
        // SAFETY: each function is instantiated with this signature's own types.
        unsafe impl<$($A: Param + 'static,)* R: Type + 'static> Signature for $signature {
            type Arguments = ($(Abi<$A>,)*);
            type Return = R;

            const STATIC_INVOKER: Invoker = invoker::<$($A,)* R, true>;
            const INSTANCE_INVOKER: Invoker = invoker::<$($A,)* R, false>;

            #[inline(always)]
            fn closure_trampoline<D: Declaration<Signature = Self>>(is_bound: bool) -> *const () {
                match is_bound {
                    true => closure_trampoline::<D, $($A,)* R, true> as *const (),
                    false => closure_trampoline::<D, $($A,)* R, false> as *const (),
                }
            }

            unsafe fn forward(vm: &Vm, method: RawMethod, delegate: RawObject, arguments: Self::Arguments) -> Result<Abi<R>> {
                let ($(mut $a,)*) = arguments;
                // SAFETY: the caller's contract.
                let result = unsafe { R::from_result(invoke(vm, method, delegate, &mut [$($a.entry()),*])?) };
                // From here the stack keeps the result alive.
                Ok(Abi::export(R::lend(&result)))
            }
        }
    };
}

for_each_arity!(signature);

//! The invokers and the closures' trampolines, which are instantiated for each signature.
//!
//! A signature is written as a function pointer type, such as `fn(i32, f32) -> bool`. The game
//! calls a static record as `(arguments..., record)` and an instance record as
//! `(target, arguments..., record)`, in the C convention.
//!
//! Managed exceptions cross these functions, so they must have [no landing pad](trampoline).

use std::ffi::{CStr, c_void};
use std::mem::{MaybeUninit, transmute};

use il2cpp_delegates_abi::convention::Platform;

use crate::arity::for_each_arity;
use crate::call::TypedMethod;
use crate::cell;
use crate::classes::Described;
use crate::record::trampoline::{self, Arguments, Outcome};
use crate::record::{DelegateType, Record, Records};
use crate::runtime::{Invoker, MethodRef, RawObject, Result, Vm, keep_alive};
use crate::value::{Abi, Param, Type};

/// The parameters and the return type of a delegate or a method.
///
/// # Safety
///
/// The invokers and the trampolines have this signature, and `TAKES_POINTERS` is true if a
/// parameter holds a raw pointer.
pub unsafe trait Signature: Sized + 'static {
    /// The arguments as the game passes them.
    type Arguments: Arguments;
    /// The arguments as `invoke` takes them, as a tuple.
    type Inputs<'a>;
    /// The return type.
    type Return: Type;

    /// Whether a parameter holds a raw pointer. The generator writes such a signature as `unsafe fn`.
    const TAKES_POINTERS: bool;

    /// Calls a static record's trampoline with arguments from an array.
    const STATIC_INVOKER: Invoker;
    /// Calls an instance record's trampoline with arguments from an array.
    const INSTANCE_INVOKER: Invoker;

    /// Returns the trampoline that the closures of `D` share.
    fn closure_trampoline<D: Declaration<Signature = Self>>(is_bound: bool) -> *const ();

    /// Calls `method` with the author's values.
    ///
    /// # Safety
    ///
    /// `method` has this signature, and takes `this`. Any raw pointers in `inputs` are valid for
    /// whatever the method does with them.
    unsafe fn call(
        vm: &Vm,
        method: MethodRef,
        this: Option<RawObject>,
        inputs: Self::Inputs<'_>,
    ) -> Result<<Self::Return as Type>::Owned>;
}

/// One entry of `[delegates]`.
///
/// # Safety
///
/// The constants describe `Signature`, and `records` returns a static that nothing else uses.
pub unsafe trait Declaration: 'static {
    /// The delegate's `Invoke`, as a function pointer type.
    type Signature: Signature;
    /// The description, which is checked against the game at first use.
    const DESCRIPTION: &'static CStr;
    /// Whether a struct that holds floats is passed by value, and is small enough for registers.
    const PASSES_FLOAT_STRUCTS: bool = false;

    /// Returns the statics of this delegate type.
    fn records() -> &'static Records;
}

impl DelegateType {
    #[inline(always)]
    pub(crate) fn of<D: Declaration>() -> Self {
        Self {
            records: D::records(),
            described: Described::new(D::DESCRIPTION),
        }
    }
}

/// Checks the registers of `D` if it passes structs of floats. This must be called before a record
/// of `D` is first given to the game. For most types it compiles to nothing.
#[inline(always)]
pub(crate) fn check_registers<D: Declaration>() -> Result<()> {
    let can_differ =
        const { matches!(Platform::CURRENT, Some(it) if it.passes_structs_as_floats()) };
    if !can_differ || !D::PASSES_FLOAT_STRUCTS || D::records().registers_agree() {
        return Ok(());
    }
    let ty = DelegateType::of::<D>();
    // SAFETY: the invokers have the declaration's signature.
    unsafe { ty.check_registers(D::Signature::STATIC_INVOKER, D::Signature::INSTANCE_INVOKER) }
}

/// The function that a cell names as its *shim*. All closures of a delegate type share a trampoline,
/// and the shim is the part of the call that is compiled for one type of closure.
pub trait Shim<S: Signature> {
    /// Runs the callback in `target`. If it has a landing pad, it must not unwind, and must never be
    /// inlined into the trampoline that raises its outcome.
    ///
    /// # Safety
    ///
    /// The game passed `arguments`, and `target` was made for this shim.
    unsafe fn run(target: RawObject, arguments: S::Arguments) -> Outcome<Abi<S::Return>>;
}

/// The type of [`Shim::run`].
pub(crate) type ShimFn<S> =
    unsafe fn(RawObject, <S as Signature>::Arguments) -> Outcome<Abi<<S as Signature>::Return>>;

macro_rules! signature {
    ($($A:ident $a:ident $index:tt,)*) => {
        #[allow(unused_variables, unused_unsafe, clippy::unused_unit, reason = "with no parameters")]
        const _: () = {
            type Static<$($A,)* R> = unsafe extern "C-unwind" fn($(Abi<$A>,)* MethodRef) -> Abi<R>;
            type Instance<$($A,)* R> =
                unsafe extern "C-unwind" fn(*mut c_void, $(Abi<$A>,)* MethodRef) -> Abi<R>;

            unsafe extern "C-unwind" fn invoker<$($A: Param,)* R: Type, const IS_STATIC: bool>(
                _: *const (),
                record: MethodRef,
                target: *mut c_void,
                entries: *mut *mut c_void,
                result: MaybeUninit<*mut c_void>,
            ) -> *mut c_void {
                // SAFETY: the runtime passes the record that this invoker is in, whose trampoline
                // has this signature, and an entry for each parameter.
                unsafe {
                    $(let $a = Abi::<$A>::from_entry(entries.add($index));)*
                    let code = record.code();
                    let value = if IS_STATIC {
                        transmute::<*const (), Static<$($A,)* R>>(code)($($a,)* record)
                    } else {
                        transmute::<*const (), Instance<$($A,)* R>>(code)(target, $($a,)* record)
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
                // Up to Unity 2020 the game leaves a null target out, which shifts every argument.
                // The record is then not where it should be, and the call is refused.
                let record = D::records().for_closures(IS_BOUND);
                // SAFETY: a target that was made for this record has a shim of its signature. The
                // game can call this function only through the filled record, and at most an
                // invoker lies between the two.
                unsafe {
                    if std::ptr::eq(passed, record)
                        && let Some(target) = target
                        && let Some(shim) = cell::shim_of(target, record, IS_BOUND)
                    {
                        return transmute::<*const (), ShimFn<D::Signature>>(shim)(target, ($($a,)*)).finish();
                    }
                    Outcome::raising(trampoline::refuse(record)).finish()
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
                fn entries(&mut self) -> impl AsMut<[*mut c_void]> + Copy + use<$($A),*> {
                    [$(self.$index.entry()),*]
                }

                #[inline(always)]
                fn keep_alive(&self) {
                    $(if $A::IS_TRACED {
                        keep_alive(&self.$index);
                    })*
                }
            }

            signature!(@impl fn($($A),*) -> R; false; $($A $a)*);
            signature!(@impl unsafe fn($($A),*) -> R; true; $($A $a)*);
        };
    };
    (@impl $signature:ty; $takes_pointers:literal; $($A:ident $a:ident)*) => {
        // SAFETY: each function is instantiated with this signature's own types.
        unsafe impl<$($A: Param + 'static,)* R: Type + 'static> Signature for $signature {
            type Arguments = ($(Abi<$A>,)*);
            type Inputs<'a> = ($($A::Input<'a>,)*);
            type Return = R;

            const TAKES_POINTERS: bool = $takes_pointers;
            const STATIC_INVOKER: Invoker = invoker::<$($A,)* R, true>;
            const INSTANCE_INVOKER: Invoker = invoker::<$($A,)* R, false>;

            #[inline(always)]
            fn closure_trampoline<D: Declaration<Signature = Self>>(is_bound: bool) -> *const () {
                match is_bound {
                    true => closure_trampoline::<D, $($A,)* R, true> as *const (),
                    false => closure_trampoline::<D, $($A,)* R, false> as *const (),
                }
            }

            #[inline]
            unsafe fn call(vm: &Vm, method: MethodRef, this: Option<RawObject>, inputs: Self::Inputs<'_>) -> Result<R::Owned> {
                let ($($a,)*) = inputs;
                // SAFETY: the caller's contract.
                unsafe { TypedMethod::<fn($($A),*) -> R>::new(method).call(vm, this, $($a),*) }
            }
        }
    };
}

for_each_arity!(signature);

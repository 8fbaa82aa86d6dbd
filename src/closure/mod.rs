//! Making delegates of closures, and destroying the closures afterwards.
//!
//! All closures of a delegate type share a record. The record's trampoline checks the delegate's
//! target, and then calls the [`Shim`] that the target's [cell](crate::cell) names.
//!
//! A small closure with no destructor is copied into its cell, and is freed with it. Any other
//! closure is moved to the native heap, and the [`sweep`] destroys it after its cell has been
//! collected.

mod blueprint;
mod call_counter;
mod captures;
mod remote;
mod reserve;
mod shared;
mod sweep;
mod table;
mod wrapper;

use std::marker::PhantomData;
use std::mem::ManuallyDrop;

pub(crate) use blueprint::Factory;
pub use captures::Captures;
pub use reserve::reserve;
pub use sweep::set_automatic_sweep;
pub(crate) use sweep::{Sweeper, count, sweep_all, tick};

use self::blueprint::Blueprint;
use self::remote::Remote;
use self::table::ANY_THREAD;
use self::wrapper::Wrapper;
use crate::cell;
use crate::record::trampoline::{self, Arguments, Outcome};
use crate::record::{Callee, DelegateType, Filled, Record};
use crate::runtime::roots::Root;
use crate::runtime::{Invoker, RawObject, Result, Vm, thread};
use crate::signature::{Declaration, Shim, ShimFn, Signature, check_registers};
use crate::value::{Abi, Returns};

/// What a closure of signature `S` receives, as a tuple.
pub(crate) type Imported<'call, S> = <<S as Signature>::Arguments as Arguments>::Imported<'call>;

/// Makes a delegate of `closure`, with `captures` in its target.
///
/// # Safety
///
/// The closure is `Send` and `Sync`, unless `IS_LOCAL`.
#[inline]
pub(crate) unsafe fn make<D, C, F, X, const IS_LOCAL: bool>(
    captures: &C,
    closure: F,
) -> Result<Root>
where
    D: Declaration,
    C: Captures,
    F: for<'call> Fn(C::Locals<'call>, Imported<'call, D::Signature>) -> X + 'static,
    X: Returns<<D::Signature as Signature>::Return>,
{
    let captures = captures.objects();
    // SAFETY: the caller's contract. The shim decides from the same types whether the target is
    // bound, and whether the closure is in its cell.
    unsafe {
        let blueprint = Blueprint {
            factory: Factory::new::<D, RunClosure<C, F, X, IS_LOCAL>>(is_bound::<C>())?,
            captures: captures.as_ref(),
        };
        if IS_LOCAL {
            blueprint.on_heap(Wrapper::new(closure), thread::id())
        } else if cell::fits::<F>() {
            let closure = ManuallyDrop::new(closure);
            blueprint.inline((&raw const closure).cast(), size_of::<F>())
        } else {
            blueprint.on_heap(Wrapper::new(closure), ANY_THREAD)
        }
    }
}

impl Factory {
    /// Returns the factory for bound delegates of the type `D` whose shim is `S`.
    pub(crate) fn bound<D: Declaration, S: Shim<D::Signature>>() -> Result<Self> {
        Self::new::<D, S>(true)
    }

    #[inline(always)]
    fn new<D: Declaration, S: Shim<D::Signature>>(is_bound: bool) -> Result<Self> {
        let shim: ShimFn<D::Signature> = S::run;
        Ok(Self {
            record: record::<D>(is_bound)?,
            shim: shim as *const (),
        })
    }
}

/// Whether there is any capture, so that the target must be a bound one.
const fn is_bound<C: Captures>() -> bool {
    size_of::<C::Locals<'static>>() != 0
}

/// Returns the record that the closures of `D` share, after filling it if this is its first use.
#[inline(always)]
fn record<D: Declaration>(is_bound: bool) -> Result<Filled> {
    let record = D::records().for_closures(is_bound);
    if let Some(filled) = record.filled() {
        return Ok(filled);
    }
    check_registers::<D>()?;
    let trampoline = D::Signature::closure_trampoline::<D>(is_bound);
    // SAFETY: the trampoline and the invoker have the declaration's signature.
    unsafe {
        fill(
            record,
            DelegateType::of::<D>(),
            trampoline,
            D::Signature::INSTANCE_INVOKER,
            is_bound,
        )
    }
}

/// # Safety
///
/// The trampoline and the invoker have the signature that `ty` describes.
#[cold]
unsafe fn fill(
    record: &'static Record,
    ty: DelegateType,
    trampoline: *const (),
    invoker: Invoker,
    is_bound: bool,
) -> Result<Filled> {
    let vm = Vm::enter()?;
    let target = Some(if is_bound {
        vm.objects_class
    } else {
        vm.words_class
    });
    let callee = Callee {
        name: c"closure".as_ptr(),
        trampoline,
        invoker,
        target,
    };
    // SAFETY: the caller passes functions of the signature that `ty` describes.
    unsafe { ty.fill(&vm, record, &callee) }
}

/// The shim for closures of the type `F`, with the captures `C` and the result `X`.
struct RunClosure<C, F, X, const IS_LOCAL: bool>(PhantomData<(C, F, X)>);

impl<S, C, F, X, const IS_LOCAL: bool> Shim<S> for RunClosure<C, F, X, IS_LOCAL>
where
    S: Signature,
    C: Captures,
    F: for<'call> Fn(C::Locals<'call>, Imported<'call, S>) -> X,
    X: Returns<S::Return>,
{
    #[inline(never)]
    unsafe fn run(target: RawObject, arguments: S::Arguments) -> Outcome<Abi<S::Return>> {
        // SAFETY: `make` built this target for this shim, and `guard` keeps it alive, with the
        // captures and the cell that it holds.
        unsafe {
            trampoline::guard(Some(target), arguments, |arguments| {
                let cell = cell::of_target(target, is_bound::<C>());
                let call = |closure: &F| closure(C::locals(cell::captures_of(target)), arguments);
                if !IS_LOCAL && cell::fits::<F>() {
                    Ok(call(&*cell::payload(cell)))
                } else {
                    (*cell::payload::<Remote>(cell)).with::<F, X, IS_LOCAL>(call)
                }
            })
        }
    }
}

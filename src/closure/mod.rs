//! Closures as delegates.
//!
//! All closures of a delegate type share a record. Its trampoline checks the target, and calls
//! the *shim* named there, which is compiled for that one type of closure.

mod captures;
mod shared;
mod slot;
mod sweep;
mod table;
mod target;
mod wrapper;

use std::marker::PhantomData;
use std::mem::ManuallyDrop;

pub use captures::Captures;
pub use sweep::set_automatic_sweep;
pub(crate) use sweep::{Sweeper, count, sweep_all, tick};
pub(crate) use target::{Shell, captures_of, cell_of, payload, shim_of};

use self::table::ANY_THREAD;
use self::target::{Blueprint, Remote};
use self::wrapper::Wrapper;
use crate::Result;
use crate::record::trampoline::{self, Arguments, Outcome};
use crate::record::{DelegateType, Entry, Filled, Record, check_registers};
use crate::roots::Root;
use crate::runtime::{Invoker, RawObject, Vm, thread};
use crate::signature::{Body, Declaration, ShimFn, Signature};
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
    // SAFETY: the caller's contract. The shim makes the same choices from the same types.
    unsafe {
        let blueprint = Blueprint {
            shell: Shell::new::<D, Shim<C, F, X, IS_LOCAL>>(is_bound::<C>())?,
            captures: captures.as_ref(),
        };
        if IS_LOCAL {
            blueprint.on_heap(Wrapper::new(closure), thread::id())
        } else if target::fits_inline::<F>() {
            let closure = ManuallyDrop::new(closure);
            blueprint.inline((&raw const closure).cast(), size_of::<F>())
        } else {
            blueprint.on_heap(Wrapper::new(closure), ANY_THREAD)
        }
    }
}

impl Shell {
    /// For delegates that have captures, and whose shim is `B`.
    pub(crate) fn of<D: Declaration, B: Body<D::Signature>>() -> Result<Self> {
        Self::new::<D, B>(true)
    }

    #[inline(always)]
    fn new<D: Declaration, B: Body<D::Signature>>(is_bound: bool) -> Result<Self> {
        let shim: ShimFn<D::Signature> = B::run;
        Ok(Self {
            record: record::<D>(is_bound)?,
            shim: shim as *const (),
        })
    }
}

const fn is_bound<C: Captures>() -> bool {
    size_of::<C::Locals<'static>>() != 0
}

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
    let entry = Entry {
        name: c"closure".as_ptr(),
        trampoline,
        invoker,
        target,
    };
    // SAFETY: the caller passes functions of the signature that `ty` describes.
    unsafe { record.fill(&vm, ty, &entry) }
}

struct Shim<C, F, X, const IS_LOCAL: bool>(PhantomData<(C, F, X)>);

impl<S, C, F, X, const IS_LOCAL: bool> Body<S> for Shim<C, F, X, IS_LOCAL>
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
                let cell = target::cell_of(target, is_bound::<C>());
                let call = |closure: &F| closure(C::locals(captures_of(target)), arguments);
                if !IS_LOCAL && target::fits_inline::<F>() {
                    Ok(call(&*target::payload(cell)))
                } else {
                    (*target::payload::<Remote>(cell)).with::<F, X, IS_LOCAL>(call)
                }
            })
        }
    }
}

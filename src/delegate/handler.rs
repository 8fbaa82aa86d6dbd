//! Making delegates of handlers. The code that is generated for `[handlers]` calls these functions.

use std::ffi::{CStr, c_char, c_void};
use std::marker::PhantomData;

use super::Delegate;
use crate::classes::Described;
use crate::closure;
use crate::object::{AsLocal, Class, Local, required};
use crate::record::{Callee, DelegateType, Filled, Record};
use crate::runtime::roots::{PermanentRoot, Root};
use crate::runtime::{Invoker, OBJECT_HEADER, RawObject, Result, Vm, bail};
use crate::signature::{Declaration, Signature, check_registers};
use crate::value::{Abi, Ref, Type};

/// The delegate's target, as an instance trampoline receives it. Its class has not been checked
/// yet.
#[repr(transparent)]
pub struct Target<T>(pub(super) Option<RawObject>, PhantomData<T>);

/// Says that a handler's `instance` is a value type, so that its target is a boxed `T`.
pub struct Boxed<T>(PhantomData<T>);

/// A type that the key `instance` of a handler can name.
pub trait Instance {
    /// The first argument of the handler's function.
    type This<'call>;

    /// # Safety
    ///
    /// `target` is an instance of this type that stays alive for `'call`.
    unsafe fn this<'call>(target: RawObject) -> Self::This<'call>;
}

impl<T: Class> Instance for T {
    type This<'call> = Local<'call, T>;

    #[inline(always)]
    unsafe fn this<'call>(target: RawObject) -> Local<'call, T> {
        // SAFETY: the same contract.
        unsafe { Local::new(target) }
    }
}

impl<T: Type> Instance for Boxed<T> {
    type This<'call> = Ref<'call, T>;

    #[inline(always)]
    unsafe fn this<'call>(target: RawObject) -> Ref<'call, T> {
        // SAFETY: a box holds its value after the header.
        unsafe { Ref::new(target.at(OBJECT_HEADER)) }
    }
}

/// One entry of `[handlers]`.
#[derive(Clone, Copy)]
struct Handler {
    record: &'static Record,
    trampoline: *const (),
    name: *const c_char,
}

// To keep a mod small, each of these functions is split into three levels. The code that is inlined
// for each handler passes only the handler's record, trampoline and name. It calls `of_type`, which
// exists once for each delegate type, and adds that type's description and invoker. That in turn
// calls a function that all types share.
#[doc(hidden)]
impl<D: Declaration> Delegate<D> {
    /// Returns the delegate of a static handler.
    ///
    /// # Safety
    ///
    /// `trampoline` is a static trampoline of this signature, and `record` is used for no other.
    #[inline(always)]
    pub unsafe fn __handler(
        record: &'static Record,
        trampoline: *const (),
        name: &'static CStr,
    ) -> Result<Self> {
        #[inline(never)]
        unsafe fn of_type<D: Declaration>(
            record: &'static Record,
            trampoline: *const (),
            name: *const c_char,
        ) -> Result<Root> {
            check_registers::<D>()?;
            let invoker = D::Signature::STATIC_INVOKER;
            // SAFETY: the contract of `__handler`.
            unsafe { static_delegate(record, trampoline, name, Delegate::<D>::ty(), invoker) }
        }
        // SAFETY: the same contract.
        unsafe { of_type::<D>(record, trampoline, name.as_ptr()) }.map(Self::from_root)
    }

    /// Makes a delegate of an instance handler, with `instance` as its target.
    ///
    /// # Safety
    ///
    /// `trampoline` is an instance trampoline of this signature for the class that `class`
    /// describes, and `record` is used for no other.
    #[inline(always)]
    pub unsafe fn __method(
        record: &'static Record,
        trampoline: *const (),
        name: &'static CStr,
        class: &'static CStr,
        instance: impl AsLocal,
    ) -> Result<Self> {
        #[inline(never)]
        unsafe fn of_type<D: Declaration>(
            record: &'static Record,
            trampoline: *const (),
            name: *const c_char,
            class: Described,
            instance: Option<RawObject>,
        ) -> Result<Root> {
            check_registers::<D>()?;
            let ty = Delegate::<D>::ty();
            let invoker = D::Signature::INSTANCE_INVOKER;
            // SAFETY: the contract of `__method`.
            unsafe { instance_delegate(record, trampoline, name, class, instance, ty, invoker) }
        }
        let class = Described::new(class);
        let instance = instance.as_local().map(Local::raw);
        // SAFETY: the same contract.
        unsafe { of_type::<D>(record, trampoline, name.as_ptr(), class, instance) }
            .map(Self::from_root)
    }

    /// Makes a delegate of an instance handler, with a boxed copy of `instance` as its target.
    ///
    /// # Safety
    ///
    /// As for `__method`, where `class` describes `T`.
    pub unsafe fn __boxed_method<T: Type>(
        record: &'static Record,
        trampoline: *const (),
        name: &'static CStr,
        class: &'static CStr,
        instance: T::Arg<'_>,
    ) -> Result<Self> {
        closure::tick();
        check_registers::<D>()?;
        let vm = Vm::enter()?;
        let handler = Handler {
            record,
            trampoline,
            name: name.as_ptr(),
        };
        let class = Some(Described::new(class));
        let invoker = D::Signature::INSTANCE_INVOKER;
        // SAFETY: the caller's contract. The value is exported after its layout has been checked.
        unsafe {
            let record = handler.prepare(&vm, Self::ty(), invoker, class)?;
            let value = Abi::<T>::export(instance);
            boxed_delegate(&vm, record, (&raw const value).cast()).map(Self::from_root)
        }
    }
}

impl Handler {
    /// Returns the handler's record, after filling it if this is its first use.
    ///
    /// # Safety
    ///
    /// The trampoline and `invoker` have the signature of `ty`. They take a target of the class
    /// `instance` if that is given, and are static otherwise.
    #[inline]
    unsafe fn prepare(
        self,
        vm: &Vm,
        ty: DelegateType,
        invoker: Invoker,
        instance: Option<Described>,
    ) -> Result<Filled> {
        match self.record.filled() {
            Some(filled) => Ok(filled),
            // SAFETY: the same contract.
            None => unsafe { self.fill(vm, ty, invoker, instance) },
        }
    }

    /// # Safety
    ///
    /// As for [`Self::prepare`].
    #[cold]
    unsafe fn fill(
        self,
        vm: &Vm,
        ty: DelegateType,
        invoker: Invoker,
        instance: Option<Described>,
    ) -> Result<Filled> {
        let target = instance.map(|instance| instance.class(vm)).transpose()?;
        let callee = Callee {
            name: self.name,
            trampoline: self.trampoline,
            invoker,
            target,
        };
        // SAFETY: the caller's contract.
        unsafe { ty.fill(vm, self.record, &callee) }
    }
}

/// Returns a static handler's delegate. As in C#, it is made only once and then reused.
///
/// # Safety
///
/// As for `__handler`, where `ty` and `invoker` are those of the delegate type.
#[inline(never)]
unsafe fn static_delegate(
    record: &'static Record,
    trampoline: *const (),
    name: *const c_char,
    ty: DelegateType,
    invoker: Invoker,
) -> Result<Root> {
    #[cold]
    #[inline(never)]
    unsafe fn first(handler: Handler, ty: DelegateType, invoker: Invoker) -> Result<Root> {
        let vm = Vm::enter()?;
        // SAFETY: the contract of `__handler`.
        let delegate = unsafe {
            handler
                .prepare(&vm, ty, invoker, None)?
                .new_delegate(&vm, None)
        }?;
        let root = Root::new(&vm, delegate);
        // SAFETY: the root is new.
        let make_permanent = || unsafe { PermanentRoot::new(root) };
        Ok(handler.record.delegate.set_with(make_permanent).share())
    }
    match record.delegate.get() {
        Some(delegate) => Ok(delegate.share()),
        // SAFETY: the contract of `__handler`.
        None => unsafe {
            first(
                Handler {
                    record,
                    trampoline,
                    name,
                },
                ty,
                invoker,
            )
        },
    }
}

/// # Safety
///
/// As for `__method`, where `ty` and `invoker` are those of the delegate type.
#[cfg_attr(for_size, inline(never))]
#[cfg_attr(not(for_size), inline)]
unsafe fn instance_delegate(
    record: &'static Record,
    trampoline: *const (),
    name: *const c_char,
    class: Described,
    instance: Option<RawObject>,
    ty: DelegateType,
    invoker: Invoker,
) -> Result<Root> {
    closure::tick();
    let vm = Vm::enter()?;
    let instance = required(instance, "the instance of a handler")?;
    // SAFETY: the contract of `__method`. The trampoline checks the target's class itself.
    let delegate = unsafe {
        let record = Handler {
            record,
            trampoline,
            name,
        }
        .prepare(&vm, ty, invoker, Some(class))?;
        record.new_delegate(&vm, Some(instance))?
    };
    Ok(Root::new(&vm, delegate))
}

/// # Safety
///
/// `value` is an exported value of the record's target class.
unsafe fn boxed_delegate(vm: &Vm, record: Filled, value: *const c_void) -> Result<Root> {
    let boxed = match record.record.target_class() {
        // SAFETY: the caller passes a value of this class.
        Some(class) => unsafe { class.box_value(vm, value) }?,
        None => None,
    };
    let Some(boxed) = boxed else {
        bail!(Null, "the instance of a handler was boxed as null");
    };
    // SAFETY: the record is an instance record.
    let delegate = unsafe { record.new_delegate(vm, Some(boxed)) }?;
    Ok(Root::new(vm, delegate))
}

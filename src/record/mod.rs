//! Records, and the managed delegates that are made from them.
//!
//! A *record* is a `MethodInfo` for one of the mod's functions, stored in a static. A delegate that
//! points to a record makes the game call the record's [`trampoline`].

mod delegate_class;
mod delegate_type;
mod probe;
mod registers;
pub(crate) mod trampoline;
mod trial_call;

use std::cell::UnsafeCell;
use std::ffi::{c_char, c_void};
use std::ptr::{self, NonNull};

use delegate_class::DelegateClass;
pub(crate) use delegate_type::DelegateType;
pub(crate) use probe::ProbeCall;

use crate::runtime::roots::PermanentRoot;
use crate::runtime::{
    ClassRef, Invoker, MethodBytes, MethodRef, MethodSpec, RawObject, Result, Vm,
};
use crate::sync::{AtomicPtr, AtomicUsize, Once, Ordering};

static FILLED: AtomicUsize = AtomicUsize::new(0);

/// Returns the number of the mod's records that have been filled. The first record to be filled is
/// the library's own, for the [trial call](trial_call), and is not counted.
pub(crate) fn count() -> usize {
    FILLED.load(Ordering::Relaxed).saturating_sub(1)
}

/// A `MethodInfo` for one of the mod's functions.
///
/// A record holds pointers that are known only at run time, so it cannot be a constant. It starts
/// as zeros, which take no room in the file, and is filled at first use. Reflection caches its
/// address for good, so a record is always a static and is never filled again.
#[repr(C)]
pub struct Record {
    /// This field comes first, so that the runtime's pointer to the `MethodInfo` also points to the
    /// record.
    info: UnsafeCell<MethodBytes>,
    /// The delegate type. It is set when `info` is filled.
    class: Once<DelegateClass>,
    /// The class that every target must be an instance of. It is null in a static record.
    target_class: AtomicPtr<c_void>,
    /// The class of the last target that was accepted, which saves checking that class again.
    seen_class: AtomicPtr<c_void>,
    /// The delegate of a static handler, which is made only once.
    pub(crate) delegate: Once<PermanentRoot>,
}

// SAFETY: `info` is written once, under the lock of `class`, before anything can read it.
unsafe impl Sync for Record {}

/// The function that a record makes the game call.
pub(crate) struct Callee {
    pub(crate) name: *const c_char,
    pub(crate) trampoline: *const (),
    pub(crate) invoker: Invoker,
    /// The class of the function's target, or `None` if the function is static.
    pub(crate) target: Option<ClassRef>,
}

impl Record {
    /// Makes a record that is not filled yet.
    #[allow(clippy::new_without_default, reason = "only ever a static")]
    pub const fn new() -> Self {
        Self {
            info: UnsafeCell::new([0; _]),
            class: Once::new(),
            target_class: AtomicPtr::new(ptr::null_mut()),
            seen_class: AtomicPtr::new(ptr::null_mut()),
            delegate: Once::new(),
        }
    }

    #[inline]
    pub(crate) fn filled(&'static self) -> Option<Filled> {
        self.class.get().map(|class| Filled {
            record: self,
            class,
        })
    }

    /// Fills the record, unless another thread has done so.
    ///
    /// # Safety
    ///
    /// `callee` has the signature of `class`, and its name is a static C string.
    unsafe fn fill(&'static self, vm: &Vm, class: &DelegateClass, callee: &Callee) -> Filled {
        let bytes = vm.method_info(&MethodSpec {
            name: callee.name,
            code: callee.trampoline,
            invoker: callee.invoker,
            is_static: callee.target.is_none(),
            like: class.invoke,
            definition: class.invoke_definition,
        });
        let class = self.class.set_with(|| {
            // SAFETY: this runs once, and the runtime has not been given the record yet.
            unsafe { self.info.get().write(bytes) };
            let target = callee.target.map_or(ptr::null_mut(), ClassRef::as_ptr);
            self.target_class.store(target, Ordering::Relaxed);
            self.seen_class.store(target, Ordering::Relaxed);
            FILLED.fetch_add(1, Ordering::Relaxed);
            *class
        });
        Filled {
            record: self,
            class,
        }
    }

    /// Returns the record as a method.
    ///
    /// # Safety
    ///
    /// The record has been filled.
    #[inline]
    unsafe fn as_method(&self) -> MethodRef {
        // SAFETY: a record starts with its `MethodInfo`, and a filled one is a static.
        unsafe { MethodRef::of_info(NonNull::from(self).cast()) }
    }

    #[inline]
    pub(crate) fn target_class(&self) -> Option<ClassRef> {
        // SAFETY: only `fill` stores to the field, and it stores a class or null.
        unsafe { ClassRef::from_ptr(self.target_class.load(Ordering::Relaxed)) }
    }

    /// Whether `target` is an instance of the record's target class.
    #[inline]
    pub(crate) fn admits(&self, target: RawObject) -> bool {
        target.class().as_ptr() == self.seen_class.load(Ordering::Relaxed)
            || self.admits_unseen(target)
    }

    #[cold]
    #[inline(never)]
    fn admits_unseen(&self, target: RawObject) -> bool {
        let is_instance = |class| target.class().is_a(&Vm::resume(), class).unwrap_or(false);
        let fits = self.target_class().is_some_and(is_instance);
        if fits {
            self.seen_class
                .store(target.class().as_ptr(), Ordering::Relaxed);
        }
        fits
    }
}

/// A record that is ready to be given to the runtime.
#[derive(Clone, Copy)]
pub(crate) struct Filled {
    pub(crate) record: &'static Record,
    class: &'static DelegateClass,
}

impl Filled {
    /// Makes a delegate that calls this record.
    ///
    /// # Safety
    ///
    /// There is a target if, and only if, the record is not static.
    #[inline]
    pub(crate) unsafe fn new_delegate(
        self,
        vm: &Vm,
        target: Option<RawObject>,
    ) -> Result<RawObject> {
        // SAFETY: the record was filled for this class, and the caller's contract covers the
        // target.
        unsafe { self.class.construct(vm, target, self.record.as_method()) }
    }
}

/// The statics of one delegate type. The linker leaves them out if the mod does not use the type.
pub struct Records {
    class: Once<DelegateClass>,
    /// This is set once [`DelegateType::check_registers`] has passed.
    registers_agree: Once<()>,
    /// The record of every closure whose target is its cell.
    closure: Record,
    /// The record of every closure whose target also holds captures.
    bound: Record,
}

impl Records {
    #[inline(always)]
    pub(crate) fn registers_agree(&self) -> bool {
        self.registers_agree.get().is_some()
    }

    /// Returns the type's `Invoke`.
    ///
    /// # Safety
    ///
    /// One of these records has been filled, so the type has been resolved.
    #[inline(always)]
    pub(crate) unsafe fn invoke_unchecked(&self) -> MethodRef {
        // SAFETY: the caller's contract.
        unsafe { self.class.get().unwrap_unchecked() }.invoke
    }

    #[inline(always)]
    pub(crate) fn for_closures(&self, is_bound: bool) -> &Record {
        if is_bound { &self.bound } else { &self.closure }
    }

    /// Makes records that are not filled yet.
    #[allow(clippy::new_without_default, reason = "only ever a static")]
    pub const fn new() -> Self {
        Self {
            class: Once::new(),
            registers_agree: Once::new(),
            closure: Record::new(),
            bound: Record::new(),
        }
    }
}

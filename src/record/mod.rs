//! Static `MethodInfo` records, and the managed delegates that are made from them.

mod convention;
mod delegate_class;
pub(crate) mod exception;
mod probe;
mod registers;
pub(crate) mod trampoline;

use std::cell::UnsafeCell;
use std::ffi::{c_char, c_void};
use std::ptr::NonNull;

pub(crate) use delegate_class::{DelegateClass, DelegateType};
pub(crate) use probe::Trial;
pub(crate) use registers::check_registers;

use crate::Result;
use crate::roots::PermanentRoot;
use crate::runtime::{Invoker, Method, MethodBytes, RawClass, RawMethod, RawObject, Vm};
use crate::sync::{AtomicPtr, AtomicUsize, Once, Ordering};

static FILLED: AtomicUsize = AtomicUsize::new(0);

/// The number of the mod's records that are filled. The first of all is the trial call's.
pub(crate) fn count() -> usize {
    FILLED.load(Ordering::Relaxed).saturating_sub(1)
}

/// A `MethodInfo` for one of the mod's functions.
///
/// It needs run-time pointers, so it cannot be a constant. It starts as zeros, which cost no file
/// bytes, and is filled at first use. Reflection caches its address for good, so it is always a
/// static and is never filled again.
#[repr(C)]
pub struct Record {
    /// First, so that the runtime's pointer to the `MethodInfo` is also one to the record.
    info: UnsafeCell<MethodBytes>,
    /// Set when `info` is filled.
    class: Once<DelegateClass>,
    /// The class that every target must be an instance of; unset in a static record.
    target_class: AtomicPtr<c_void>,
    /// The subclass of `target_class` that was last seen.
    seen_class: AtomicPtr<c_void>,
    /// The one delegate of a static handler.
    pub(crate) delegate: Once<PermanentRoot>,
}

// SAFETY: `info` is written once, under the lock of `class`, before anything can read it.
unsafe impl Sync for Record {}

/// The function that a record stands for.
pub(crate) struct Entry {
    pub(crate) name: *const c_char,
    pub(crate) trampoline: *const (),
    pub(crate) invoker: Invoker,
    /// The class of its first argument, unless it is static.
    pub(crate) target: Option<RawClass>,
}

impl Record {
    /// An unfilled record.
    #[allow(clippy::new_without_default, reason = "only ever a static")]
    pub const fn new() -> Self {
        Self {
            info: UnsafeCell::new([0; _]),
            class: Once::new(),
            target_class: AtomicPtr::new(std::ptr::null_mut()),
            seen_class: AtomicPtr::new(std::ptr::null_mut()),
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

    /// Checks the delegate type against the game, and fills the record unless another thread has.
    ///
    /// # Safety
    ///
    /// `entry` has the signature that `ty` describes, and its name is a static C string.
    #[cold]
    pub(crate) unsafe fn fill(
        &'static self,
        vm: &Vm,
        ty: DelegateType,
        entry: &Entry,
    ) -> Result<Filled> {
        convention::check(vm)?;
        // SAFETY: the caller's contract, with the type checked by `resolve`.
        Ok(unsafe { self.fill_unchecked(vm, ty.resolve(vm)?, entry) })
    }

    /// # Safety
    ///
    /// `entry` has the signature of `class`, and its name is a static C string.
    unsafe fn fill_unchecked(
        &'static self,
        vm: &Vm,
        class: &DelegateClass,
        entry: &Entry,
    ) -> Filled {
        let method = Method {
            name: entry.name,
            entry: entry.trampoline,
            invoker: entry.invoker,
            is_static: entry.target.is_none(),
            like: class.invoke,
            definition: class.invoke_definition,
        };
        // Reflection needs an owner, and `BeginInvoke` crashes if that is the delegate's class.
        let bytes = vm.layout.encode(&method, vm.object_class);
        let class = self.class.set_with(|| {
            // SAFETY: this runs once, and the runtime has not been given the record yet.
            unsafe { self.info.get().write(bytes) };
            let target = entry
                .target
                .map_or(std::ptr::null_mut(), |class| class.0.as_ptr());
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

    #[inline]
    pub(crate) fn as_method(&self) -> RawMethod {
        RawMethod(NonNull::from(self).cast())
    }

    #[inline]
    pub(crate) fn target_class(&self) -> Option<RawClass> {
        NonNull::new(self.target_class.load(Ordering::Relaxed)).map(RawClass)
    }

    /// Whether `target` is an instance of the record's target class.
    #[inline]
    pub(crate) fn admits(&self, target: RawObject) -> bool {
        target.class().0.as_ptr() == self.seen_class.load(Ordering::Relaxed)
            || self.admits_unseen(target)
    }

    #[cold]
    #[inline(never)]
    fn admits_unseen(&self, target: RawObject) -> bool {
        let is_instance = |class| Vm::resume().is_a(target.class(), class).unwrap_or(false);
        let fits = self.target_class().is_some_and(is_instance);
        if fits {
            self.seen_class
                .store(target.class().0.as_ptr(), Ordering::Relaxed);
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
    /// # Safety
    ///
    /// There is a target if, and only if, the record is not static.
    #[inline]
    pub(crate) unsafe fn new_delegate(
        self,
        vm: &Vm,
        target: Option<RawObject>,
    ) -> Result<RawObject> {
        // SAFETY: the record was filled for this class, and the caller vouches for the target.
        unsafe { self.class.construct(vm, target, self.record.as_method()) }
    }
}

/// The statics of one delegate type. The linker drops them with the last use of the type.
pub struct Records {
    class: Once<DelegateClass>,
    /// Set once [`check_registers`] has passed.
    registers_agree: Once<()>,
    /// Shared by the closures whose target is their cell.
    closure: Record,
    /// Shared by the closures that have traced captures.
    bound: Record,
}

impl Records {
    #[inline(always)]
    pub(crate) fn for_closures(&self, is_bound: bool) -> &Record {
        if is_bound { &self.bound } else { &self.closure }
    }

    /// Unfilled records.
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

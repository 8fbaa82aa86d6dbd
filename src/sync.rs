//! Synchronisation helpers. Modules import their atomics from here, so that the loom models can
//! substitute loom's.

use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicBool;
pub(crate) use std::sync::atomic::{AtomicPtr, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Keeps the compiler from moving memory accesses across this point. Against a thread that calls the
/// system's `heavy_fence`, it acts as a full fence.
#[inline(always)]
pub(crate) fn light_fence() {
    std::sync::atomic::compiler_fence(Ordering::SeqCst);
}

/// Locks a mutex, and ignores poisoning. None of the author's code runs under the library's locks,
/// so no panic can leave their data half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A mutex for the library's statics. The code that locks and unlocks a `Mutex<T>` is compiled for
/// each `T`, whereas all of these share the code of one `Mutex<()>`.
pub(crate) struct Lock<T> {
    mutex: Mutex<()>,
    value: UnsafeCell<T>,
}

// SAFETY: the value is reached only while the mutex is held, as in a `Mutex<T>`.
unsafe impl<T: Send> Sync for Lock<T> {}

impl<T> Lock<T> {
    pub(crate) const fn new(value: T) -> Self {
        Self {
            mutex: Mutex::new(()),
            value: UnsafeCell::new(value),
        }
    }

    /// Waits for the lock. Like [`lock`], this ignores poisoning.
    #[inline]
    pub(crate) fn lock(&self) -> Guard<'_, T> {
        #[cfg_attr(for_size, inline(never))]
        #[cfg_attr(not(for_size), inline)]
        fn hold(mutex: &Mutex<()>) -> MutexGuard<'_, ()> {
            lock(mutex)
        }
        Guard {
            _held: hold(&self.mutex),
            value: &self.value,
        }
    }
}

/// The access to a [`Lock`]'s value. Dropping it releases the lock.
pub(crate) struct Guard<'a, T> {
    _held: MutexGuard<'a, ()>,
    value: &'a UnsafeCell<T>,
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: the guard holds the value's mutex.
        unsafe { &*self.value.get() }
    }
}

impl<T> DerefMut for Guard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the guard holds the value's mutex, and is borrowed exclusively.
        unsafe { &mut *self.value.get() }
    }
}

/// A value that is set once. Unlike `OnceLock` it starts as all zeros, so a static one lies in
/// `.bss` and costs no file bytes.
///
/// If threads race to set it, each computes a value and the first to finish wins. That way no lock
/// is held while a computation calls into the game.
pub(crate) struct Once<T: Copy> {
    value: UnsafeCell<MaybeUninit<T>>,
    is_set: AtomicBool,
}

// SAFETY: the value is written once, under `WRITER`, before `is_set` publishes it.
unsafe impl<T: Copy + Send + Sync> Sync for Once<T> {}

/// Every write to a [`Once`] holds this lock.
static WRITER: Lock<()> = Lock::new(());

impl<T: Copy> Once<T> {
    pub(crate) const fn new() -> Self {
        Self {
            value: UnsafeCell::new(MaybeUninit::zeroed()),
            is_set: AtomicBool::new(false),
        }
    }

    #[inline]
    pub(crate) fn get(&self) -> Option<&T> {
        // SAFETY: `is_set` is stored after the only write.
        let value = || unsafe { (*self.value.get()).assume_init_ref() };
        self.is_set.load(Ordering::Acquire).then(value)
    }

    /// Sets the value unless it is set already, and returns it. `make` runs at most once, under a
    /// lock, so it must not itself set a [`Once`].
    pub(crate) fn set_with(&self, make: impl FnOnce() -> T) -> &T {
        let _writer = WRITER.lock();
        if !self.is_set.load(Ordering::Relaxed) {
            // SAFETY: nothing reads the value before `is_set`, and the lock excludes other writers.
            unsafe { (*self.value.get()).write(make()) };
            self.is_set.store(true, Ordering::Release);
        }
        // SAFETY: the value is set, and is never written again.
        unsafe { (*self.value.get()).assume_init_ref() }
    }

    /// Returns the value, after computing it if it is not set. A failure is not remembered, so the
    /// next call tries again.
    #[inline]
    pub(crate) fn get_or_try<E>(&self, compute: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
        match self.get() {
            Some(value) => Ok(value),
            None => compute().map(|value| self.set_with(|| value)),
        }
    }
}

/// A lock-free list that only ever grows, at its front. It starts as zeros, so a static
/// one costs no file bytes.
#[repr(transparent)]
pub(crate) struct Chain<T>(AtomicPtr<Link<T>>);

struct Link<T> {
    value: T,
    next: *const Self,
}

impl<T: Sync> Chain<T> {
    pub(crate) const fn new() -> Self {
        Self(AtomicPtr::new(std::ptr::null_mut()))
    }

    /// Returns the values, from the newest to the oldest.
    #[inline]
    pub(crate) fn iter(&'static self) -> impl Iterator<Item = &'static T> {
        let mut next = self.0.load(Ordering::Acquire).cast_const();
        std::iter::from_fn(move || {
            // SAFETY: a link is complete before it is published, and is never changed or freed.
            let link = unsafe { next.as_ref() }?;
            next = link.next;
            Some(&link.value)
        })
    }

    /// Adds a value, which is never dropped.
    pub(crate) fn push(&'static self, value: T) -> &'static T {
        let next = std::ptr::null();
        let link = Box::into_raw(Box::new(Link { value, next }));
        let push = |first: *mut Link<T>| {
            // SAFETY: no other thread can see the link until the update succeeds.
            unsafe { (*link).next = first };
            Some(link)
        };
        let _ = (self.0).fetch_update(Ordering::AcqRel, Ordering::Acquire, push);
        // SAFETY: the link is never changed again, or freed.
        unsafe { &(*link).value }
    }
}

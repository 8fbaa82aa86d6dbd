//! Synchronisation helpers. Modules import their atomics from here, so that the loom models can
//! substitute loom's.

use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicBool;
pub(crate) use std::sync::atomic::{AtomicPtr, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks a mutex, and ignores poisoning. None of the author's code runs under the library's locks,
/// so no panic can leave their data half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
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

static WRITER: Mutex<()> = Mutex::new(());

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
    /// lock.
    pub(crate) fn set_with(&self, make: impl FnOnce() -> T) -> &T {
        let _writer = lock(&WRITER);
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

//! Synchronisation helpers. The model checker swaps the atomics for its own.

use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicBool;
pub(crate) use std::sync::atomic::{AtomicPtr, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::Result;

/// Locks a mutex. No user code runs under the library's locks, so poison means nothing here.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A value that is set once. Unlike `OnceLock` it starts as all zeros, so a static one lies in
/// `.bss` and costs no file bytes.
///
/// Threads that race each compute a value and the first one wins, so no lock is held while the
/// computation calls into the game.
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

    /// Sets the value unless it is set already. `make` runs under a lock, in the winner alone.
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

    /// A failure is not remembered: the next call tries again.
    #[inline]
    pub(crate) fn get_or_try(&self, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
        match self.get() {
            Some(value) => Ok(value),
            None => compute().map(|value| self.set_with(|| value)),
        }
    }
}

//! A managed object in a `static`.

use std::sync::Mutex;
use std::{fmt, mem};

use super::{AsLocal, Object, SafePtr};
use crate::sync::lock;

/// A [`SafePtr`] that can be set through a shared reference, for a lazily filled `static`.
///
/// Reads give a `SafePtr` of their own, since another thread may replace the object at any time.
///
/// ```
/// use il2cpp_delegates::{StaticPtr, Str};
/// # il2cpp_delegates_host::start();
///
/// static GREETING: StaticPtr<Str> = StaticPtr::new();
///
/// let greeting = GREETING.alive_or_try_init(|| Str::new("hello"))?;
/// assert_eq!(GREETING.get(), Some(greeting));
/// # Ok::<(), il2cpp_delegates::Error>(())
/// ```
pub struct StaticPtr<T = Object>(Mutex<SafePtr<T>>);

impl<T> StaticPtr<T> {
    /// A cell with no object. It needs no runtime.
    pub const fn new() -> Self {
        Self(Mutex::new(SafePtr::empty()))
    }

    /// The object, if there is one.
    pub fn get(&self) -> Option<SafePtr<T>> {
        Some(lock(&self.0).clone()).filter(|held| held.get().is_some())
    }

    /// Like [`get`](Self::get), but also `None` for a Unity object that has been destroyed.
    pub fn alive(&self) -> Option<SafePtr<T>> {
        self.get().filter(|held| held.alive().is_some())
    }

    /// The object if it is [alive](Self::alive), and otherwise the one that `make` returns, which
    /// is stored. If threads race, each may run `make`, and all get the first one's object.
    pub fn alive_or_try_init<E>(
        &self,
        make: impl FnOnce() -> Result<SafePtr<T>, E>,
    ) -> Result<SafePtr<T>, E> {
        let before = lock(&self.0).clone();
        if before.alive().is_some() {
            return Ok(before);
        }
        let made = make()?;
        let mut held = lock(&self.0);
        if *held == before || held.get().is_none() {
            *held = made;
        }
        Ok(held.clone())
    }

    /// Replaces the object.
    pub fn set(&self, object: impl AsLocal<Class = T>) {
        let object = SafePtr::new(object);
        *lock(&self.0) = object;
    }

    /// Empties the cell, and returns the object that it held.
    pub fn take(&self) -> Option<SafePtr<T>> {
        Some(mem::take(&mut *lock(&self.0))).filter(|held| held.get().is_some())
    }
}

impl<T> Default for StaticPtr<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for StaticPtr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("StaticPtr").field(&self.get()).finish()
    }
}

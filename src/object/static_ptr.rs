//! A managed object in a `static`.

use std::sync::Mutex;
use std::{fmt, mem};

use super::{AsLocal, Object, SafePtr};
use crate::sync::lock;

/// A [`SafePtr`] that can be set through a shared reference, for a lazily filled `static`.
///
/// Reading it returns a new `SafePtr` rather than a borrow, because another thread may replace the
/// object at any time.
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
    /// Makes a pointer that holds no object. This works before the runtime is ready.
    pub const fn new() -> Self {
        Self(Mutex::new(SafePtr::empty()))
    }

    /// Returns the object, if there is one.
    pub fn get(&self) -> Option<SafePtr<T>> {
        Some(lock(&self.0).clone()).filter(|held| held.get().is_some())
    }

    /// Like [`get`](Self::get), but it also returns `None` for a Unity object that has been
    /// destroyed.
    pub fn alive(&self) -> Option<SafePtr<T>> {
        self.get().filter(|held| held.alive().is_some())
    }

    /// Returns the object if it is [alive](Self::alive). Otherwise it calls `make`, and stores and
    /// returns the new object. If threads race, each may call `make`, and all of them get the
    /// object that was stored first.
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

    /// Removes the object and returns it.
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

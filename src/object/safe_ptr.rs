//! An owned reference to a managed object.

use std::ffi::c_void;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use super::class::{Class, Object};
use super::local::{AsLocal, Local, Sealed};
use crate::runtime::roots::Root;
use crate::runtime::{RawObject, Result, Vm};
use crate::sync::AtomicPtr;

/// Keeps a managed object alive, from anywhere in Rust and on any thread.
///
/// A `SafePtr` is one word. Its clones share one root, which is released when the last of them is
/// dropped. Like a C# variable, it may hold null. It may also be [empty](Self::empty), which means
/// that it has not been given a value. Two are equal if they refer to the same object, as in C#'s
/// `ReferenceEquals`.
///
/// There are two things that it does not do. It does not stop Unity's `Destroy`, so check a Unity
/// object with [`alive`](Self::alive). And the collector does not know who owns a `SafePtr`, so it
/// cannot free a cycle through one. If a closure needs the object that holds its delegate, capture
/// that object with [`bind`](crate::Delegate#making-delegates) instead.
///
/// ```
/// use il2cpp_delegates::{SafePtr, Str};
/// # il2cpp_delegates_host::start();
///
/// let mut title = SafePtr::empty();
/// title.emplace(Str::new("Escape")?);
/// il2cpp_delegates_host::collect();
/// assert_eq!(title.get().unwrap(), "Escape");
/// # Ok::<(), il2cpp_delegates::Error>(())
/// ```
#[repr(transparent)]
pub struct SafePtr<T = Object> {
    root: Root,
    _class: PhantomData<fn() -> T>,
}

impl<T> SafePtr<T> {
    /// Makes a pointer that has no value yet. This works before the runtime is ready.
    pub const fn empty() -> Self {
        Self {
            root: Root::EMPTY,
            _class: PhantomData,
        }
    }

    /// Makes a pointer that holds C#'s `null`. This works before the runtime is ready.
    pub const fn null() -> Self {
        Self {
            root: Root::NULL,
            _class: PhantomData,
        }
    }

    /// Makes a pointer that keeps `object` alive, or that holds null if there is no object.
    #[inline]
    pub fn new(object: impl AsLocal<Class = T>) -> Self {
        // SAFETY: the object is a `T`.
        unsafe { Self::from_root(root_of(object.as_local().map(Local::raw))) }
    }

    /// Roots an object from a hook or another binding, and checks its class.
    ///
    /// Fails if the object is not a `T`, or the runtime is not ready.
    ///
    /// # Safety
    ///
    /// `pointer` is null, or a managed object that is alive throughout this call.
    pub unsafe fn from_raw(pointer: *mut c_void) -> Result<Self>
    where
        T: Class,
    {
        SafePtr::root(&Vm::enter()?, RawObject::from_ptr(pointer)).cast()
    }

    /// # Safety
    ///
    /// `root` holds a `T`, or no object.
    #[inline]
    pub(crate) const unsafe fn from_root(root: Root) -> Self {
        Self {
            root,
            _class: PhantomData,
        }
    }

    /// Returns the object, or `None` if this pointer is empty or null.
    #[inline]
    pub fn get(&self) -> Option<Local<'_, T>> {
        // SAFETY: the root holds a `T`, and cannot change or go while `self` is borrowed.
        self.root.get().map(|raw| unsafe { Local::new(raw) })
    }

    /// Returns the word that holds the object's address, if there is an object.
    #[inline]
    pub(super) fn word(&self) -> Option<&AtomicPtr<c_void>> {
        self.root.word()
    }

    /// Like [`get`](Self::get), but it also returns `None` for a Unity object that has been
    /// destroyed.
    pub fn alive(&self) -> Option<Local<'_, T>> {
        self.get()?.alive()
    }

    /// Whether this has no value, not even null.
    pub fn is_empty(&self) -> bool {
        self.root.is_empty()
    }

    /// Whether this holds null. An empty pointer does not.
    pub fn is_null(&self) -> bool {
        !self.is_empty() && self.get().is_none()
    }

    /// Points this pointer at `object`, or at null. Its clones are not affected.
    pub fn emplace(&mut self, object: impl AsLocal<Class = T>) {
        *self = Self::new(object);
    }

    /// Makes this pointer empty. Its clones are not affected.
    pub fn clear(&mut self) {
        *self = Self::empty();
    }

    /// Casts the object to a `U`, or fails with [`InvalidCast`](crate::ErrorKind::InvalidCast) if
    /// it is not one. An empty or null pointer stays empty or null.
    pub fn cast<U: Class>(&self) -> Result<SafePtr<U>> {
        self.get().map(Local::cast::<U>).transpose()?;
        // SAFETY: the object, if any, was just checked.
        Ok(unsafe { SafePtr::from_root(self.root.clone()) })
    }

    /// Casts the object to C#'s `object`.
    pub fn upcast(self) -> SafePtr {
        // SAFETY: anything is an `object`.
        unsafe { SafePtr::from_root(self.root) }
    }

    /// Returns the `Il2CppObject*`, or null, for use with another binding. It stays valid for as
    /// long as this pointer holds the object.
    #[inline]
    pub fn as_ptr(&self) -> *mut c_void {
        RawObject::to_ptr(self.root.get())
    }
}

impl SafePtr {
    #[inline]
    pub(crate) fn root(vm: &Vm, object: Option<RawObject>) -> Self {
        let root = object.map_or(Root::NULL, |object| Root::new(vm, object));
        Self {
            root,
            _class: PhantomData,
        }
    }
}

#[inline]
fn root_of(object: Option<RawObject>) -> Root {
    object.map_or(Root::NULL, |object| Root::new(&Vm::resume(), object))
}

impl<T> Sealed for SafePtr<T> {}
impl<T> AsLocal for SafePtr<T> {
    type Class = T;

    fn as_local(&self) -> Option<Local<'_, T>> {
        self.get()
    }
}

impl<T> Clone for SafePtr<T> {
    #[inline]
    fn clone(&self) -> Self {
        Self {
            root: self.root.clone(),
            _class: PhantomData,
        }
    }
}

/// The default is an [empty](SafePtr::empty) pointer.
impl<T> Default for SafePtr<T> {
    fn default() -> Self {
        Self::empty()
    }
}

impl<T> From<Local<'_, T>> for SafePtr<T> {
    fn from(object: Local<'_, T>) -> Self {
        Self::new(object)
    }
}

impl<T> From<Option<Local<'_, T>>> for SafePtr<T> {
    fn from(object: Option<Local<'_, T>>) -> Self {
        Self::new(object)
    }
}

impl<T, U> PartialEq<SafePtr<U>> for SafePtr<T> {
    fn eq(&self, other: &SafePtr<U>) -> bool {
        self.as_ptr() == other.as_ptr() && self.is_empty() == other.is_empty()
    }
}

impl<T> Eq for SafePtr<T> {}

impl<T> Hash for SafePtr<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_ptr().hash(state);
    }
}

impl<T> fmt::Debug for SafePtr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.get() {
            Some(object) => write!(f, "SafePtr({object:?})"),
            None if self.is_empty() => f.write_str("SafePtr(empty)"),
            None => f.write_str("SafePtr(null)"),
        }
    }
}

impl<T> fmt::Pointer for SafePtr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_ptr().fmt(f)
    }
}

//! A borrowed reference to a managed object.

use std::ffi::c_void;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use super::class::{Class, Object};
use super::native::is_destroyed;
use crate::runtime::{self, ClassRef, Error, RawObject, Result, Vm, bail};

/// A borrowed reference to a managed object. Something else keeps the object alive for `'a`: either
/// the call that passed it, or a [`SafePtr`](crate::SafePtr).
///
/// A `Local` is never null, and it can neither outlive `'a` nor leave its thread. To keep the
/// object, make a `SafePtr` of it. Two are equal if they refer to the same object, as in C#'s
/// `ReferenceEquals`.
#[repr(transparent)]
pub struct Local<'a, T = Object> {
    /// This field makes the type neither `Send` nor `Sync`.
    raw: RawObject,
    _borrow: PhantomData<Lent<'a, T>>,
}

type Lent<'a, T> = (&'a (), fn() -> T);

impl<'a, T: Class> Local<'a, T> {
    /// Takes an object from a hook or another binding, and checks its class.
    ///
    /// Fails if the pointer is null, the object is not a `T`, or the runtime is not ready.
    ///
    /// # Safety
    ///
    /// `pointer` is null, or a managed object that something else keeps alive for `'a`. The `Local`
    /// itself does not keep it alive, since it may be moved to memory that the collector does not
    /// scan.
    pub unsafe fn from_raw(pointer: *mut c_void) -> Result<Self> {
        runtime::init()?;
        let raw = required(RawObject::from_ptr(pointer), "the pointer")?;
        // SAFETY: the caller's contract, and anything is an `object`.
        unsafe { Local::<Object>::new(raw) }.cast()
    }
}

impl<'a, T> Local<'a, T> {
    /// # Safety
    ///
    /// The runtime has been found, and `raw` is a `T` that stays alive for `'a`.
    #[inline]
    pub(crate) unsafe fn new(raw: RawObject) -> Self {
        Self {
            raw,
            _borrow: PhantomData,
        }
    }

    #[inline]
    pub(crate) fn raw(self) -> RawObject {
        self.raw
    }

    /// Returns the `Il2CppObject*`, for use with another binding. The pointer does not keep the
    /// object alive.
    #[inline]
    pub fn as_ptr(self) -> *mut c_void {
        self.raw.as_ptr()
    }

    /// Casts the object to a `U`, or fails with [`InvalidCast`](crate::ErrorKind::InvalidCast) if
    /// it is not one. An array of a value type can be cast only to an array of exactly that type.
    pub fn cast<U: Class>(self) -> Result<Local<'a, U>> {
        check_cast(self.raw, U::class()?)?;
        // SAFETY: the same object, with its class checked.
        Ok(unsafe { Local::new(self.raw) })
    }

    /// Casts the object to C#'s `object`.
    #[inline]
    pub fn upcast(self) -> Local<'a> {
        // SAFETY: the same object, and anything is an `object`.
        unsafe { Local::new(self.raw) }
    }

    /// Returns the object, unless it is a `UnityEngine.Object` that has been destroyed.
    ///
    /// On the game's main thread, the answer stays true until the game's code next runs.
    pub fn alive(self) -> Option<Self> {
        (!is_destroyed(self.raw)).then_some(self)
    }
}

fn check_cast(object: RawObject, class: ClassRef) -> Result<()> {
    if object.class() == class {
        return Ok(());
    }
    let vm = Vm::resume();
    if !object.class().is_a(&vm, class)? {
        let from = object.class().full_name(&vm);
        let to = class.full_name(&vm);
        bail!(InvalidCast, "an object of class `{from}` is not a `{to}`");
    }
    Ok(())
}

/// Returns the object, or an error saying that `what` is null.
#[inline]
pub(crate) fn required(object: Option<RawObject>, what: &str) -> Result<RawObject> {
    #[cold]
    fn null(what: &str) -> Result<RawObject> {
        bail!(Null, "{what} is null")
    }
    object.map_or_else(|| null(what), Ok)
}

impl<T> Clone for Local<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Local<'_, T> {}

impl<T, U> PartialEq<Local<'_, U>> for Local<'_, T> {
    fn eq(&self, other: &Local<'_, U>) -> bool {
        self.raw == other.raw
    }
}

impl<T> Eq for Local<'_, T> {}

impl<T> Hash for Local<'_, T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_ptr().hash(state);
    }
}

/// Shows the object's class and address.
impl<T> fmt::Debug for Local<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{:p}", self.raw.class().name(), self.as_ptr())
    }
}

impl<T> fmt::Pointer for Local<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_ptr().fmt(f)
    }
}

impl Error {
    /// Returns the managed exception, if managed code threw one.
    pub fn exception(&self) -> Option<Local<'_>> {
        // SAFETY: the error keeps its exception alive, and anything is an `object`.
        self.raw_exception().map(|raw| unsafe { Local::new(raw) })
    }
}

/// Keeps other crates from implementing the public traits that require it.
pub trait Sealed {}

/// Anything that can lend a managed object: a [`Local`], an `Option<Local>`, a
/// [`SafePtr`](crate::SafePtr), a [`Delegate`](crate::Delegate), or a reference to one of them.
///
/// A function that takes one fails with [`Null`](crate::ErrorKind::Null) if there is no object.
pub trait AsLocal: Sealed {
    /// The object's class.
    type Class;

    /// Returns the object, if there is one.
    fn as_local(&self) -> Option<Local<'_, Self::Class>>;
}

impl<T> Sealed for Local<'_, T> {}
impl<T> AsLocal for Local<'_, T> {
    type Class = T;

    fn as_local(&self) -> Option<Local<'_, T>> {
        Some(*self)
    }
}

impl<T> Sealed for Option<Local<'_, T>> {}
impl<T> AsLocal for Option<Local<'_, T>> {
    type Class = T;

    fn as_local(&self) -> Option<Local<'_, T>> {
        *self
    }
}

impl<A: AsLocal> Sealed for &A {}
impl<A: AsLocal> AsLocal for &A {
    type Class = A::Class;

    fn as_local(&self) -> Option<Local<'_, A::Class>> {
        A::as_local(self)
    }
}

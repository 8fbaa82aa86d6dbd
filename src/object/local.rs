//! A borrowed reference to a managed object.

use std::ffi::c_void;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use super::{Class, Object, SafePtr};
use crate::Result;
use crate::error::bail;
use crate::runtime::{RawClass, RawObject, Runtime, Vm};
use crate::sync::{AtomicPtr, Once, Ordering};

/// A managed object that something else keeps alive for `'a`: the call that passed it, or a
/// [`SafePtr`].
///
/// It is never null, and it can neither outlive `'a` nor leave its thread. To keep the object, make
/// a [`SafePtr`]. Equality is identity, as in `ReferenceEquals`.
#[repr(transparent)]
pub struct Local<'a, T = Object> {
    /// Neither `Send` nor `Sync`.
    raw: RawObject,
    _borrow: PhantomData<Lent<'a, T>>,
}

type Lent<'a, T> = (&'a (), fn() -> T);

impl<'a, T: Class> Local<'a, T> {
    /// Takes an object from a hook or another binding, and checks its class.
    ///
    /// Fails if the pointer is null, the object is no `T`, or the runtime is not ready.
    ///
    /// # Safety
    ///
    /// `pointer` is null, or a managed object that something else keeps alive for `'a`. A `Local`
    /// does not: it may be moved to where the collector does not look.
    pub unsafe fn from_raw(pointer: *mut c_void) -> Result<Self> {
        crate::init()?;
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

    /// The `Il2CppObject*`, for another binding. It does not keep the object alive.
    #[inline]
    pub fn as_ptr(self) -> *mut c_void {
        self.raw.as_ptr()
    }

    /// The same object as a `U`. Fails with [`InvalidCast`](crate::ErrorKind::InvalidCast) if it
    /// is none. An array of values casts only to an array of that very type.
    pub fn cast<U: Class>(self) -> Result<Local<'a, U>> {
        check_cast(self.raw, U::class()?)?;
        // SAFETY: the same object, with its class checked.
        Ok(unsafe { Local::new(self.raw) })
    }

    /// The same object as an `object`.
    #[inline]
    pub fn upcast(self) -> Local<'a> {
        // SAFETY: the same object, and anything is an `object`.
        unsafe { Local::new(self.raw) }
    }

    /// `None` if this is a `UnityEngine.Object` that has been destroyed.
    ///
    /// The answer holds on the game's main thread until the game's code next runs.
    pub fn alive(self) -> Option<Self> {
        (!is_destroyed(self.raw)).then_some(self)
    }
}

fn check_cast(object: RawObject, class: RawClass) -> Result<()> {
    let vm = Vm::resume();
    if !vm.is_a(object.class(), class)? {
        let (from, to) = (vm.class_name(object.class()), vm.class_name(class));
        bail!(InvalidCast, "an object of class `{from}` is not a `{to}`");
    }
    Ok(())
}

/// Unity clears a wrapper's pointer to the native object when it destroys that object.
pub(crate) fn is_destroyed(object: RawObject) -> bool {
    static NATIVE_POINTER: Once<Option<(RawClass, usize)>> = Once::new();
    let vm = Vm::resume();
    let found = NATIVE_POINTER.get_or_try(|| {
        for image in vm.images() {
            if let Some(class) = vm.class_in(image, c"UnityEngine", c"Object")?
                && let Some(field) = vm.field(class, c"m_CachedPtr")?
            {
                return Ok(Some((class, (vm.api.field_get_offset)(field))));
            }
        }
        Ok(None)
    });
    let Ok(&Some((class, offset))) = found else {
        return false;
    };
    // SAFETY: an object of that class has an aligned pointer at that offset.
    let native = || unsafe { AtomicPtr::<c_void>::from_ptr(object.at(offset)) };
    vm.derives_from(object.class(), class) && native().load(Ordering::Relaxed).is_null()
}

/// `object`, or an error saying that `what` is null.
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
        let class = (Runtime::found().api.class_get_name)(self.raw.class());
        write!(f, "{}@{:p}", class.as_str(), self.as_ptr())
    }
}

impl<T> fmt::Pointer for Local<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_ptr().fmt(f)
    }
}

pub trait Sealed {}

/// Anything that can lend a managed object: a [`Local`], an `Option<Local>`, a [`SafePtr`], a
/// [`Delegate`](crate::Delegate), or a reference to one of them.
///
/// A function that takes one fails with [`Null`](crate::ErrorKind::Null) if there is no object.
pub trait AsLocal: Sealed {
    /// The object's class.
    type Class;

    /// The object, if there is one.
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

impl<T> Sealed for SafePtr<T> {}
impl<T> AsLocal for SafePtr<T> {
    type Class = T;

    fn as_local(&self) -> Option<Local<'_, T>> {
        self.get()
    }
}

impl<A: AsLocal> Sealed for &A {}
impl<A: AsLocal> AsLocal for &A {
    type Class = A::Class;

    fn as_local(&self) -> Option<Local<'_, A::Class>> {
        A::as_local(self)
    }
}

//! [`Delegate`], the type for which generated code defines one alias for each declaration.

mod handler;
mod multicast;
mod parameters;
mod value;

use std::ffi::c_void;
use std::fmt;
use std::marker::PhantomData;

pub use handler::{Boxed, Target};
pub(crate) use multicast::{Operation, apply};

use crate::object::{AsLocal, Class, Local, Named, Object, SafePtr, Sealed};
use crate::record::DelegateType;
use crate::runtime::roots::Root;
use crate::runtime::{ClassRef, RawObject, Result};
use crate::signature::Declaration;

/// A managed delegate of a declared type. You do not write this type's parameters yourself. The
/// generator defines an alias for each entry of `[delegates]`, and [`common`](crate::common) has
/// aliases for the usual types. For code that is generic over them, see
/// [`AnyDelegate`](crate::AnyDelegate).
///
/// Like a [`SafePtr`], this value keeps the managed delegate alive, and with it the closure. After
/// the value is dropped, the delegate lives on for as long as the game holds it.
///
/// # Making delegates
///
/// | function | takes | use it for |
/// |---|---|---|
/// | a generated handler | nothing, or an instance | A plain function. It needs no native memory |
/// | [`new`](#method.new) | `Fn + Send + Sync` | State that Rust owns |
/// | [`bind`](#method.bind) | managed objects, and `Fn + Send + Sync` | Objects that may in turn hold the delegate |
/// | [`once`](#method.once) | `FnOnce + Send` | A completion callback. A second call is refused |
/// | [`new_local`](#method.new_local) | `Fn` | `Rc` and `RefCell`. A call on another thread is refused |
/// | [`new_local_mut`](#method.new_local_mut) | `FnMut` | State that only this closure uses. A call from within itself is refused too |
///
/// The first use of a type checks its declaration against the game. A callback
/// [returns](crate::Returns) its value or a `Result` of it. An `Err`, a panic or a refused call
/// goes to the [error handler](crate::set_error_handler), and by default is raised in the managed
/// caller.
///
/// Making a delegate may run the destructors of other closures, whose delegates have been
/// collected. See [`set_automatic_sweep`](crate::set_automatic_sweep).
///
/// ```
/// use std::sync::{Arc, Mutex};
/// use il2cpp_delegates::Str;
/// use il2cpp_delegates::common::ActionInt;
/// # il2cpp_delegates_host::start();
///
/// let scores = Arc::new(Mutex::new(Vec::new()));
/// let history = scores.clone();
/// let record = ActionInt::new(move |score| history.lock().unwrap().push(score))?;
/// let print = ActionInt::bind(Str::new("score")?, |label, score| println!("{label}: {score}"))?;
///
/// record.combine(&print)?.invoke(115)?;
/// assert_eq!(*scores.lock().unwrap(), [115]);
/// # Ok::<(), il2cpp_delegates::Error>(())
/// ```
///
/// # Calling delegates
///
/// [`invoke`](#method.invoke) takes the same arguments that a callback receives, with two
/// exceptions. For a `ref` or `out` parameter it takes a `&mut` to the owned value, and for an `in`
/// parameter it takes the value. An object is returned as a [`SafePtr`], and a managed exception as
/// an `Err`. If a parameter holds a raw pointer, `invoke` is an `unsafe fn`.
#[repr(transparent)]
pub struct Delegate<D: Declaration, S = <D as Declaration>::Signature> {
    /// The managed delegate. This pointer is never empty or null.
    object: SafePtr,
    _type: PhantomData<fn() -> (D, S)>,
}

/// # The game's delegates, and combining
impl<D: Declaration> Delegate<D> {
    /// Wraps a delegate that the game made, so that the mod can call, combine or subscribe it.
    ///
    /// Fails if `object` is null or of another type.
    pub fn from_object(object: impl AsLocal) -> Result<Self> {
        // SAFETY: `object` keeps it alive.
        unsafe { Self::from_raw(RawObject::to_ptr(object.as_local().map(Local::raw))) }
    }

    /// Like [`from_object`](Self::from_object), for a pointer from a hook or another binding.
    ///
    /// # Safety
    ///
    /// `pointer` is null, or a managed object that is alive throughout this call.
    pub unsafe fn from_raw(pointer: *mut c_void) -> Result<Self> {
        // SAFETY: the caller's contract, and the `Local` does not outlive this call.
        let object = unsafe { Local::<Self>::from_raw(pointer) }?;
        Ok(Self::wrap(SafePtr::new(object.upcast())))
    }

    /// Returns the `Il2CppDelegate*`, for use with another binding. The pointer is valid while this
    /// value exists, and after that for as long as the game holds the delegate.
    #[inline]
    pub fn as_ptr(&self) -> *mut c_void {
        // SAFETY: a delegate is never null. Testing for it would add 20 bytes to every call site.
        unsafe { self.object.get().unwrap_unchecked() }.as_ptr()
    }

    /// Returns a delegate that calls this one and then `other`, as C#'s `self + other` does.
    pub fn combine(&self, other: &Self) -> Result<Self> {
        apply(Operation::Combine, self.object.get(), other.local()).map(Self::wrap)
    }

    /// Returns this delegate without its last occurrence of `other`, as C#'s `self - other` does.
    /// The result is `None` if nothing is left.
    pub fn remove(&self, other: &Self) -> Result<Option<Self>> {
        let rest = apply(Operation::Remove, self.object.get(), other.local())?;
        Ok(rest.get().is_some().then(|| Self::wrap(rest)))
    }

    #[inline(always)]
    pub(crate) fn ty() -> DelegateType {
        DelegateType::of::<D>()
    }

    #[inline]
    pub(crate) fn local(&self) -> Local<'_> {
        self.object.get().expect("a delegate is never null")
    }

    #[inline(always)]
    fn wrap(object: SafePtr) -> Self {
        Self {
            object,
            _type: PhantomData,
        }
    }

    #[inline(always)]
    pub(crate) fn from_root(root: Root) -> Self {
        // SAFETY: anything is an `object`.
        Self::wrap(unsafe { SafePtr::from_root(root) })
    }
}

// SAFETY: `resolve` checks the class against the declaration.
unsafe impl<D: Declaration> Named for Delegate<D> {
    fn class() -> Result<ClassRef> {
        Self::ty().class()
    }
}

// SAFETY: a delegate is a reference type.
unsafe impl<D: Declaration> Class for Delegate<D> {}

impl<D: Declaration> Sealed for Delegate<D> {}
impl<D: Declaration> AsLocal for Delegate<D> {
    type Class = Object;

    fn as_local(&self) -> Option<Local<'_>> {
        self.object.get()
    }
}

impl<D: Declaration> Clone for Delegate<D> {
    fn clone(&self) -> Self {
        Self::wrap(self.object.clone())
    }
}

/// As in C#, two delegates are equal if they call the same functions on the same targets in the
/// same order. So two delegates of one handler on one object are equal, but two that were made from
/// closures never are.
impl<D: Declaration> PartialEq for Delegate<D> {
    fn eq(&self, other: &Self) -> bool {
        multicast::equal(self.local(), other.local())
    }
}

impl<D: Declaration> Eq for Delegate<D> {}

impl<D: Declaration> fmt::Debug for Delegate<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{:p}", Self::ty().described.name(), self.as_ptr())
    }
}

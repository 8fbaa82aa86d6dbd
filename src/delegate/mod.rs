//! The typed delegate that generated code gives names to.

mod arity;
mod handler;
mod multicast;

use std::ffi::c_void;
use std::fmt;
use std::marker::PhantomData;

pub use handler::{Boxed, Instance, Target};
pub(crate) use multicast::{Operation, apply};

use crate::object::{Named, Sealed};
use crate::record::DelegateType;
use crate::roots::Root;
use crate::runtime::{RawClass, RawObject, Vm};
use crate::signature::Declaration;
use crate::{AsLocal, Class, Local, Object, Result, SafePtr};

/// A managed delegate of a declared type. The generator names one for each entry of `[delegates]`,
/// and [`common`](crate::common) has the usual ones.
///
/// Like a [`SafePtr`], the value keeps the delegate, and so its closure, alive. After that it
/// lives as long as the game holds it.
///
/// # Making delegates
///
/// | function | takes | for |
/// |---|---|---|
/// | a generated handler | nothing, or an instance | a plain function; nothing on the native heap |
/// | `new` | `Fn + Send + Sync` | state that Rust owns |
/// | `bind` | managed objects, and `Fn + Send + Sync` | objects that may own the delegate in turn |
/// | `once` | `FnOnce + Send` | a completion callback; a second call is refused |
/// | `new_local` | `Fn` | `Rc` and `RefCell`; a call on another thread is refused |
///
/// The first use of a type checks its declaration against the game. A callback
/// [returns](crate::Returns) its value or a `Result` of it. An `Err`, a panic or a refused call
/// goes to the [error handler](crate::set_error_handler), and by default is raised in the managed
/// caller.
///
/// Making a delegate may run the destructors of other closures that the game has let go of; see
/// [`set_automatic_sweep`](crate::set_automatic_sweep).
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
/// `invoke` takes what a callback receives, except that a `ref` or `out` parameter is a `&mut` to
/// the owned value, and an `in` parameter is the value. References come back as [`SafePtr`]s, and
/// a managed exception as an `Err`. It is `unsafe` if a parameter holds a raw pointer.
///
/// These functions are listed below once for each number of parameters, up to 16.
#[repr(transparent)]
pub struct Delegate<D: Declaration, S = <D as Declaration>::Signature> {
    /// Never empty or null.
    object: SafePtr,
    _type: PhantomData<fn() -> (D, S)>,
}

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

    /// The `Il2CppDelegate*`, for another binding. It is valid while this value is, and after that
    /// while the game holds the delegate.
    #[inline]
    pub fn as_ptr(&self) -> *mut c_void {
        // SAFETY: a delegate is never null. Testing for it would add 20 bytes to every call site.
        unsafe { self.object.get().unwrap_unchecked() }.as_ptr()
    }

    /// C#'s `self + other`: a delegate that calls both, in that order.
    pub fn combine(&self, other: &Self) -> Result<Self> {
        apply(Operation::Combine, self.object.get(), other.local()).map(Self::wrap)
    }

    /// C#'s `self - other`: this delegate without its last occurrence of `other`, or `None` if
    /// nothing is left.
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
    fn class() -> Result<RawClass> {
        Ok(Self::ty().resolve(&Vm::enter()?)?.class)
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

/// C#'s `==`: the same functions, on the same targets, in the same order. A handler that is made
/// twice for one object is equal; two closures never are.
impl<D: Declaration> PartialEq for Delegate<D> {
    fn eq(&self, other: &Self) -> bool {
        multicast::equal(self.local(), other.local())
    }
}

impl<D: Declaration> Eq for Delegate<D> {}

impl<D: Declaration> fmt::Debug for Delegate<D> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{:p}", Self::ty().description.name(), self.as_ptr())
    }
}

//! The trait for code that is generic over delegate types.

use std::ffi::c_void;
use std::fmt::Debug;

use crate::closure::{self, Captures, Imported};
use crate::delegate::Delegate;
use crate::event::Subscription;
use crate::object::{AsLocal, Class, Object};
use crate::runtime::{Result, Vm};
use crate::signature::{Declaration, Signature};
use crate::value::{Returns, Type};

/// Keeps other crates from implementing [`AnyDelegate`].
pub trait Sealed {}

/// Implemented by every [`Delegate`] type, for code that is generic over them.
///
/// Generic code does not know how many parameters a delegate has, so here the arguments are one
/// tuple. Everything else works as the function of [`Delegate`] with the same name does.
///
/// ```
/// use il2cpp_delegates::common::{Action, ActionInt};
/// use il2cpp_delegates::{AnyDelegate, AsLocal, Result, Subscription};
/// # il2cpp_delegates_host::start();
///
/// /// Logs each raise of an event, whatever its parameters are.
/// fn trace<D>(publisher: impl AsLocal, event: &'static str) -> Result<Subscription>
/// where
///     D: AnyDelegate<Return = ()>,
/// {
///     D::from_fn(move |_arguments| println!("{event} was raised"))?.subscribe(publisher, event)
/// }
///
/// /// Calls a delegate twice with the same arguments.
/// fn twice<'a, D>(delegate: &D, inputs: D::Inputs<'a>) -> Result<D::Output>
/// where
///     D: AnyDelegate,
///     D::Inputs<'a>: Copy,
/// {
///     delegate.invoke_with(inputs)?;
///     delegate.invoke_with(inputs)
/// }
///
/// twice(&Action::new(|| println!("ping"))?, ())?;
/// twice(&ActionInt::from_fn(|(score,)| println!("{score}"))?, (115,))?;
/// # Ok::<(), il2cpp_delegates::Error>(())
/// ```
///
/// The trait is sealed, so later versions may add to it.
pub trait AnyDelegate:
    Sealed + Class + AsLocal<Class = Object> + Clone + Eq + Debug + Send + Sync + 'static
{
    /// The tuple of arguments that a callback receives, such as `(i32, Option<Local<'call, Str>>)`.
    type Arguments<'call>;
    /// The tuple of arguments that [`invoke_with`](Self::invoke_with) takes. It differs from
    /// `Arguments` only in [by-reference parameters](Delegate#calling-delegates).
    type Inputs<'a>;
    /// The C# return type, such as `()`, `i32` or [`Str`](crate::Str). A callback may return any
    /// type that implements [`Returns`] for it.
    type Return: Type<Owned = Self::Output>;
    /// The result of a call, such as `()`, `i32` or `SafePtr<Str>`.
    type Output: 'static;

    /// Makes a delegate of a closure, as `new` does.
    fn from_fn<F, X>(closure: F) -> Result<Self>
    where
        F: for<'call> Fn(Self::Arguments<'call>) -> X + Send + Sync + 'static,
        X: Returns<Self::Return>;

    /// Makes a delegate of a closure and the managed objects that it needs, as `bind` does.
    fn from_bound_fn<C, F, X>(captures: C, closure: F) -> Result<Self>
    where
        C: Captures,
        F: for<'call> Fn(C::Locals<'call>, Self::Arguments<'call>) -> X + Send + Sync + 'static,
        X: Returns<Self::Return>;

    /// Calls the delegate, as `invoke` does.
    ///
    /// This function is safe, so using it on a delegate whose parameters hold a raw pointer is a
    /// compile-time error. Call such a delegate with its own `unsafe fn invoke`.
    fn invoke_with(&self, inputs: Self::Inputs<'_>) -> Result<Self::Output>;

    /// See [`Delegate::from_object`].
    fn from_object(object: impl AsLocal) -> Result<Self>;

    /// See [`Delegate::as_ptr`].
    fn as_ptr(&self) -> *mut c_void;

    /// See [`Delegate::combine`].
    fn combine(&self, other: &Self) -> Result<Self>;

    /// See [`Delegate::remove`].
    fn remove(&self, other: &Self) -> Result<Option<Self>>;

    /// See [`Delegate::subscribe`].
    fn subscribe(&self, publisher: impl AsLocal, event: &str) -> Result<Subscription>;

    /// See [`Delegate::subscribe_static`].
    fn subscribe_static<T: Class>(&self, event: &str) -> Result<Subscription>;

    /// See [`Delegate::listen`].
    fn listen(&self, unity_event: impl AsLocal) -> Result<Subscription>;

    /// See [`Delegate::subscribe_once`].
    fn subscribe_once(&self, publisher: impl AsLocal, event: &str) -> Result<Subscription>;

    /// See [`Delegate::subscribe_static_once`].
    fn subscribe_static_once<T: Class>(&self, event: &str) -> Result<Subscription>;

    /// See [`Delegate::listen_once`].
    fn listen_once(&self, unity_event: impl AsLocal) -> Result<Subscription>;
}

impl<D: Declaration> Sealed for Delegate<D> {}

// A path such as `Self::combine` below names the inherent function, which Rust prefers to a trait's.
impl<D: Declaration> AnyDelegate for Delegate<D> {
    type Arguments<'call> = Imported<'call, D::Signature>;
    type Inputs<'a> = <D::Signature as Signature>::Inputs<'a>;
    type Return = <D::Signature as Signature>::Return;
    type Output = <Self::Return as Type>::Owned;

    fn from_fn<F, X>(closure: F) -> Result<Self>
    where
        F: for<'call> Fn(Self::Arguments<'call>) -> X + Send + Sync + 'static,
        X: Returns<Self::Return>,
    {
        Self::from_bound_fn((), move |(), arguments| closure(arguments))
    }

    fn from_bound_fn<C, F, X>(captures: C, closure: F) -> Result<Self>
    where
        C: Captures,
        F: for<'call> Fn(C::Locals<'call>, Self::Arguments<'call>) -> X + Send + Sync + 'static,
        X: Returns<Self::Return>,
    {
        // SAFETY: the closure is `Send` and `Sync`.
        unsafe { closure::make::<D, C, F, X, false>(&captures, closure) }.map(Self::from_root)
    }

    fn invoke_with(&self, inputs: Self::Inputs<'_>) -> Result<Self::Output> {
        const {
            assert!(
                !D::Signature::TAKES_POINTERS,
                "this delegate takes a raw pointer: call its own `unsafe fn invoke`"
            );
        }
        let vm = Vm::resume();
        let invoke = Self::ty().resolve(&vm)?.invoke;
        // SAFETY: `resolve` has checked the signature, and no argument holds a raw pointer.
        unsafe { D::Signature::call(&vm, invoke, Some(self.local().raw()), inputs) }
    }

    fn from_object(object: impl AsLocal) -> Result<Self> {
        Self::from_object(object)
    }

    fn as_ptr(&self) -> *mut c_void {
        Self::as_ptr(self)
    }

    fn combine(&self, other: &Self) -> Result<Self> {
        Self::combine(self, other)
    }

    fn remove(&self, other: &Self) -> Result<Option<Self>> {
        Self::remove(self, other)
    }

    fn subscribe(&self, publisher: impl AsLocal, event: &str) -> Result<Subscription> {
        Self::subscribe(self, publisher, event)
    }

    fn subscribe_static<T: Class>(&self, event: &str) -> Result<Subscription> {
        Self::subscribe_static::<T>(self, event)
    }

    fn listen(&self, unity_event: impl AsLocal) -> Result<Subscription> {
        Self::listen(self, unity_event)
    }

    fn subscribe_once(&self, publisher: impl AsLocal, event: &str) -> Result<Subscription> {
        Self::subscribe_once(self, publisher, event)
    }

    fn subscribe_static_once<T: Class>(&self, event: &str) -> Result<Subscription> {
        Self::subscribe_static_once::<T>(self, event)
    }

    fn listen_once(&self, unity_event: impl AsLocal) -> Result<Subscription> {
        Self::listen_once(self, unity_event)
    }
}

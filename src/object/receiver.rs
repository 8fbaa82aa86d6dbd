//! How a `Local` and a `SafePtr` reach the members of their class.
//!
//! Generated code cannot add functions to this crate's types. So a member is a function of the
//! class's own Rust type, to which both pointers dereference. That type in turn dereferences to its
//! base class, which gives C#'s rules of inheritance and hiding. The `&self` of a member points at a
//! word that holds the object's address.

use std::ffi::c_void;
use std::ops::Deref;
use std::ptr;

use super::local::Local;
use super::safe_ptr::SafePtr;
use crate::runtime::RawObject;

/// The only field of a class that has members: the address of a live object, or null.
///
/// Nothing is promised about the object's class, because a dereference cannot fail and a declared
/// `base` may be wrong. Each member checks the class of its receiver itself.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Receiver(*mut c_void);

// SAFETY: other crates only ever borrow a receiver, from a pointer that keeps its object alive on
// behalf of every thread. A member attaches its thread if it needs to.
unsafe impl Send for Receiver {}
// SAFETY: as for `Send`.
unsafe impl Sync for Receiver {}

/// A generated class to which a pointer dereferences.
///
/// # Safety
///
/// The type is `repr(transparent)` over a [`Receiver`], and no value of it is ever made.
pub unsafe trait Derefs: Sized {}

/// Implemented by [`Receiver`] for each class of a file that declares members.
///
/// The compiler rejects a method call if the receiver may dereference to a type that is not inferred
/// yet, as in `SafePtr::empty().get()`. A bound on `T` always may hold, but a bound on `Receiver`
/// cannot where there is no impl. So a mod without members needs no type annotation there.
pub trait Reaches<T> {}

impl Receiver {
    pub(crate) const NULL: Self = Self(ptr::null_mut());

    #[inline(always)]
    pub(crate) fn of<T: Derefs>(this: &T) -> Self {
        // SAFETY: the contract of `Derefs`.
        unsafe { *ptr::from_ref(this).cast() }
    }

    /// Borrows an object as its class, which need not be one that it dereferences to.
    #[inline(always)]
    pub(crate) fn lend<'a, T: Derefs>(object: &'a Local<'_, T>) -> &'a T {
        // SAFETY: a `Local` is the address of an object, which is alive while it is borrowed.
        unsafe { &*ptr::from_ref(object).cast() }
    }

    /// Borrows a pointer's object as any class, whose members then check it.
    #[inline]
    pub(crate) fn view<T, C: Derefs>(pointer: &SafePtr<T>) -> &C {
        static NULL: Receiver = Receiver::NULL;
        let word = pointer.word();
        let word = word.map_or((&raw const NULL).cast(), |word| word.as_ptr().cast_const());
        // SAFETY: the word holds a live object or null, and does not change while the pointer is
        // borrowed.
        unsafe { &*word.cast() }
    }

    /// Returns the object's address, or null.
    pub fn as_ptr(self) -> *mut c_void {
        self.0
    }

    #[inline(always)]
    pub(crate) fn object(self) -> Option<RawObject> {
        RawObject::from_ptr(self.0)
    }
}

/// Views an object as its declared base class.
#[inline(always)]
pub fn as_base<T: Derefs, B: Derefs>(this: &T) -> &B {
    // SAFETY: both types are a `Receiver`, which promises nothing about the class.
    unsafe { &*ptr::from_ref(this).cast() }
}

/// Gives access to the members of the class `T`.
impl<T: Derefs> Deref for Local<'_, T>
where
    Receiver: Reaches<T>,
{
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        Receiver::lend(self)
    }
}

/// Gives access to the members of the class `T`. If the pointer is empty or null, each of them fails
/// with [`Null`](crate::ErrorKind::Null).
impl<T: Derefs> Deref for SafePtr<T>
where
    Receiver: Reaches<T>,
{
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        Receiver::view(self)
    }
}

/// Lets a generated class be the owner of members.
#[doc(hidden)]
#[macro_export]
macro_rules! __receiver {
    ($type:ty) => {
        // SAFETY: the generator makes the type a transparent `Receiver`, and never a value of it.
        unsafe impl $crate::__private::Derefs for $type {}
    };
}

/// Lets pointers dereference to a generated class, and that class to its base class.
#[doc(hidden)]
#[macro_export]
macro_rules! __derefs {
    ($type:ty $(, $base:ty)? $(,)?) => {
        $crate::__receiver!($type);

        impl $crate::__private::Reaches<$type> for $crate::__private::Receiver {}

        $(impl ::core::ops::Deref for $type {
            type Target = $base;

            #[inline(always)]
            fn deref(&self) -> &$base {
                $crate::__private::as_base(self)
            }
        })?
    };
}

//! What all kinds of member share: a description, and a cache of what was found for it.

use std::ffi::CStr;
use std::marker::PhantomData;
use std::ptr;

use crate::classes::{DeclaredMember, Described};
use crate::object::{Derefs, Receiver};
use crate::runtime::{ClassRef, RawObject, Result, Vm, bail};
use crate::sync::Chain;

/// Stands for the class of a static member, which has no receiver.
#[derive(Clone, Copy, Debug)]
pub struct Static;

/// What a member is used on: an object of a generated class, or [`Static`].
///
/// # Safety
///
/// `IS_STATIC` is true only if `receiver` never has an object.
pub unsafe trait Owner {
    /// [`Static`] or [`Receiver`], by which the host tells the two cases apart.
    type Kind;

    /// Whether the member has no receiver.
    const IS_STATIC: bool;

    /// Returns the receiver, which stays alive while `this` is borrowed.
    fn receiver(this: &Self) -> Receiver;
}

// SAFETY: there is no object.
unsafe impl Owner for Static {
    type Kind = Self;

    const IS_STATIC: bool = true;

    #[inline(always)]
    fn receiver(_: &Self) -> Receiver {
        Receiver::NULL
    }
}

// SAFETY: `IS_STATIC` is false.
unsafe impl<T: Derefs> Owner for T {
    type Kind = Receiver;

    const IS_STATIC: bool = false;

    #[inline(always)]
    fn receiver(this: &Self) -> Receiver {
        Receiver::of(this)
    }
}

/// Makes a handle invariant in `T`, and leaves it `Send` and `Sync`.
pub(super) type Invariant<T> = PhantomData<fn(T) -> T>;

/// The static of one member. It has an `Entry` for each class of receiver that the member has been used
/// on, or one entry if the member is static. The type of the entries is erased.
pub struct Cache(Chain<()>);

struct Entry<T> {
    class: Option<ClassRef>,
    found: T,
}

impl Cache {
    /// Makes an empty cache.
    #[allow(clippy::new_without_default, reason = "only ever a static")]
    pub const fn new() -> Self {
        Self(Chain::new())
    }
}

/// One declared member, whose cache holds `T`s. It is two words, so it is passed in registers.
#[derive(Clone, Copy)]
pub(super) struct Site<T: 'static> {
    entries: &'static Chain<Entry<T>>,
    pub(super) described: Described,
}

impl<T: Sync + 'static> Site<T> {
    /// # Safety
    ///
    /// `cache` serves no other member.
    pub(super) const unsafe fn new(cache: &'static Cache, description: &'static CStr) -> Self {
        Self {
            // SAFETY: a chain of any type is one pointer, and this one only ever has this type.
            entries: unsafe { &*ptr::from_ref(&cache.0).cast() },
            described: Described::new(description),
        }
    }

    /// Returns the object of an instance member's receiver, and fails if that is null.
    #[inline]
    pub(super) fn required(&self, receiver: Receiver) -> Result<RawObject> {
        #[cold]
        fn null(described: Described) -> Result<RawObject> {
            bail!(Null, "`{}` was used on null", described.member_name())
        }
        receiver.object().map_or_else(|| null(self.described), Ok)
    }

    /// Returns what the member is for objects of the class of `receiver`. The first successful call
    /// for each class checks the declaration and the receiver, and gets the answer from `find`.
    #[inline]
    pub(super) fn get(
        &self,
        receiver: Option<RawObject>,
        find: impl FnOnce(&Vm, &DeclaredMember<'_>) -> Result<T>,
    ) -> Result<&'static T> {
        self.known(receiver)
            .map_or_else(|| self.add(receiver, find), Ok)
    }

    /// Like [`Self::get`], but only for a class that has been checked already.
    #[inline]
    pub(super) fn known(&self, receiver: Option<RawObject>) -> Option<&'static T> {
        let class = receiver.map(RawObject::class);
        let entry = self.entries.iter().find(|entry| entry.class == class)?;
        Some(&entry.found)
    }

    /// Threads that race each add an entry, which does no harm.
    #[cold]
    #[inline(never)]
    fn add(
        &self,
        receiver: Option<RawObject>,
        find: impl FnOnce(&Vm, &DeclaredMember<'_>) -> Result<T>,
    ) -> Result<&'static T> {
        let vm = Vm::enter()?;
        let found = find(&vm, &DeclaredMember::new(&vm, self.described, receiver)?)?;
        let class = receiver.map(RawObject::class);
        Ok(&self.entries.push(Entry { class, found }).found)
    }

    /// Checks the declaration, with `find` for the part that depends on the kind of member.
    pub(super) fn check<X>(
        &self,
        find: impl FnOnce(&Vm, &DeclaredMember<'_>) -> Result<X>,
    ) -> Result<()> {
        let vm = Vm::enter()?;
        find(&vm, &DeclaredMember::new(&vm, self.described, None)?).map(drop)
    }
}

/// Makes the handle of a member from its description. `$kind` is the handle's type.
#[doc(hidden)]
#[macro_export]
macro_rules! __member {
    ($kind:ident, $description:expr $(,)?) => {{
        static CACHE: $crate::__private::Cache = $crate::__private::Cache::new();
        // SAFETY: the generator writes the handle's type and the description from one declaration.
        unsafe { $crate::members::$kind::__new(&CACHE, $description) }
    }};
}

/// Gives a handle, whose field `site` is a [`Site`], the impls that all handles have.
macro_rules! handle {
    ([$($parameters:tt)*] $handle:ty) => {
        impl<$($parameters)*> Clone for $handle {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<$($parameters)*> Copy for $handle {}

        /// Shows the member's C# name.
        impl<$($parameters)*> std::fmt::Debug for $handle {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(&self.site.described.member_name())
            }
        }

        impl<$($parameters)*> $handle {
            /// Returns the member's description, by which the host finds it.
            #[doc(hidden)]
            pub fn __description(self) -> &'static str {
                self.site.described.text()
            }
        }
    };
}
pub(super) use handle;

//! What all kinds of member share: a description, and a cache of what was found for it.

use std::ffi::CStr;
use std::marker::PhantomData;
use std::ptr;

use crate::classes::{DeclaredMember, Described};
use crate::object::{Derefs, Receiver};
use crate::runtime::{ClassRef, RawObject, Result, Vm, bail};
use crate::sync::{AtomicPtr, Ordering};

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

/// The static of one member. It is a list with an `Entry` for each class of receiver that the
/// member has been used on, or with one entry if the member is static. Entries are only ever added,
/// at the front.
pub struct Cache(AtomicPtr<()>);

struct Entry<T> {
    class: Option<ClassRef>,
    found: T,
    next: *const Self,
}

impl Cache {
    /// Makes an empty cache.
    #[allow(clippy::new_without_default, reason = "only ever a static")]
    pub const fn new() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }
}

/// One declared member, whose cache holds `T`s. It is two words, so it is passed in registers.
#[derive(Clone, Copy)]
pub(super) struct Site<T> {
    cache: &'static Cache,
    pub(super) described: Described,
    _found: PhantomData<T>,
}

// SAFETY: a `T` is only ever shared, through the cache.
unsafe impl<T: Sync> Send for Site<T> {}

impl<T: Sync + 'static> Site<T> {
    /// # Safety
    ///
    /// `cache` serves no other member.
    pub(super) const unsafe fn new(cache: &'static Cache, description: &'static CStr) -> Self {
        Self {
            cache,
            described: Described::new(description),
            _found: PhantomData,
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
        let class = receiver.map(RawObject::class);
        let mut next = self.cache.0.load(Ordering::Acquire).cast_const().cast();
        // SAFETY: the cache holds only this site's entries. An entry is complete before it is
        // published, and is never changed or freed.
        while let Some(entry) = unsafe { <*const Entry<T>>::as_ref(next) } {
            if entry.class == class {
                return Ok(&entry.found);
            }
            next = entry.next;
        }
        self.add(receiver, find)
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
        let entry = Box::into_raw(Box::new(Entry {
            class: receiver.map(RawObject::class),
            found,
            next: ptr::null(),
        }));
        let push = |first: *mut ()| {
            // SAFETY: no other thread can see the entry until the update succeeds.
            unsafe { (*entry).next = first.cast() };
            Some(entry.cast())
        };
        let _ = (self.cache.0).fetch_update(Ordering::AcqRel, Ordering::Acquire, push);
        // SAFETY: the entry is never changed again, or freed.
        Ok(unsafe { &(*entry).found })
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

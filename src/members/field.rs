//! Reading and writing a field.

use std::ffi::CStr;
use std::marker::PhantomData;

use super::site::{Cache, Invariant, Owner, Site, handle};
use crate::call::Aligned;
use crate::classes::DeclaredMember;
use crate::object::Receiver;
use crate::runtime::{FieldRef, Result, Vm, bail};
use crate::value::{Abi, Type, load, store};

/// A declared field of the type `T`, in the class `O` or [`Static`](super::Static).
///
/// The generator makes a constant of this type beside the field's functions, such as
/// `ScoreController::ENERGY`. Use it to [`check`](Self::check) the field, or to name it to the host
/// in a test.
pub struct Field<O, T> {
    site: Site<Found>,
    _types: Invariant<(O, T)>,
}

handle!([O, T] Field<O, T>);

#[derive(Clone, Copy)]
struct Found {
    storage: Storage,
    is_read_only: bool,
}

/// Where a field's value is.
#[derive(Clone, Copy)]
enum Storage {
    /// This many bytes into the receiver.
    Offset(usize),
    Address(*mut u8),
    /// The field is a `const` or is thread-static, so only the runtime can find its value.
    Runtime(FieldRef),
}

// SAFETY: the address is that of a static field, which every thread of the game shares.
unsafe impl Sync for Storage {}

/// Whether a field is about to be read or written.
#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Write,
}

impl<O, T> Field<O, T> {
    /// Checks the declaration against the game, as the field's first use would. This runs none of
    /// the class's code, so a mod can call it at its start to learn whether the game has the field.
    pub fn check(self) -> Result<()> {
        self.site.check(|_, declared| declared.field())
    }

    /// # Safety
    ///
    /// `description` describes a field of the type `T` in the class `O`, or a static one if `O` is
    /// `Static`. `cache` serves no other member.
    #[doc(hidden)]
    pub const unsafe fn __new(cache: &'static Cache, description: &'static CStr) -> Self {
        Self {
            // SAFETY: the caller's contract.
            site: unsafe { Site::new(cache, description) },
            _types: PhantomData,
        }
    }
}

#[doc(hidden)]
impl<O: Owner, T: Type> Field<O, T> {
    /// Returns a copy of the field's value.
    #[inline]
    pub fn __get(self, owner: &O) -> Result<T::Owned> {
        // SAFETY: the field has been checked to be a `T`, and `owner` keeps its object alive.
        unsafe {
            if O::IS_STATIC {
                return get_static::<T>(self.site);
            }
            let place = instance_place(self.site, O::receiver(owner), Access::Read)?;
            Ok(load::<T>(place))
        }
    }

    /// Writes the field.
    #[inline]
    pub fn __set(self, owner: &O, value: T::Arg<'_>) -> Result<()> {
        const { assert!(!T::HOLDS_POINTERS, "the value holds a raw pointer") };
        // SAFETY: it holds no pointer.
        unsafe { self.__set_trusted(owner, value) }
    }

    /// # Safety
    ///
    /// The pointers in `value` are valid for whatever the game does with them.
    #[inline]
    pub unsafe fn __set_trusted(self, owner: &O, value: T::Arg<'_>) -> Result<()> {
        // SAFETY: as in `__get`. The value is exported after its layout has been checked.
        unsafe {
            if O::IS_STATIC {
                return set_static::<T>(self.site, value);
            }
            let place = instance_place(self.site, O::receiver(owner), Access::Write)?;
            store::<T>(place, Abi::<T>::export(value).bytes());
        }
        Ok(())
    }
}

impl Found {
    fn new(vm: &Vm, declared: &DeclaredMember<'_>) -> Result<Self> {
        let field = declared.field()?;
        let storage = if !field.is_static() {
            Storage::Offset(field.offset())
        } else if field.has_static_address() {
            Storage::Address(field.static_address(vm)?)
        } else {
            field.initialize_class(vm)?;
            Storage::Runtime(field)
        };
        Ok(Self {
            storage,
            is_read_only: field.is_read_only(),
        })
    }

    #[inline]
    fn storage(&self, site: Site<Self>, access: Access) -> Result<Storage> {
        if self.is_read_only && access == Access::Write {
            let name = site.described.member_name();
            bail!(Mismatch, "`{name}` is `readonly` or `const` in the game");
        }
        Ok(self.storage)
    }
}

/// Returns the address of an instance field in `receiver`.
#[cfg_attr(for_size, inline(never))]
#[cfg_attr(not(for_size), inline)]
fn instance_place(site: Site<Found>, receiver: Receiver, access: Access) -> Result<*mut u8> {
    if let Some(object) = receiver.object()
        && let Some(found) = site.known(Some(object))
        && let Storage::Offset(offset) = found.storage
        && !(access == Access::Write && found.is_read_only)
    {
        return Ok(object.at(offset));
    }
    find_place(site, receiver, access)
}

#[cold]
#[inline(never)]
fn find_place(site: Site<Found>, receiver: Receiver, access: Access) -> Result<*mut u8> {
    let object = site.required(receiver)?;
    match site.get(Some(object), Found::new)?.storage(site, access)? {
        Storage::Offset(offset) => Ok(object.at(offset)),
        _ => unreachable!("an instance field has an offset"),
    }
}

#[inline(never)]
fn static_storage(site: Site<Found>, access: Access) -> Result<Storage> {
    site.get(None, Found::new)?.storage(site, access)
}

/// # Safety
///
/// `site` declares a static field of the type `T`.
#[inline(never)]
unsafe fn get_static<T: Type>(site: Site<Found>) -> Result<T::Owned> {
    // SAFETY: the field has been checked to be a `T`. The attached thread's stack keeps the
    // references in the copy alive until they are rooted.
    unsafe {
        match static_storage(site, Access::Read)? {
            Storage::Address(place) => Ok(load::<T>(place)),
            Storage::Runtime(field) => {
                let vm = Vm::resume();
                let mut copy = Aligned(Abi::<T>::zeroed());
                field.read_static(&vm, (&raw mut copy).cast())?;
                Ok(load::<T>((&raw const copy).cast()))
            }
            Storage::Offset(_) => unreachable!("a static field has no offset"),
        }
    }
}

/// # Safety
///
/// As for [`get_static`], and any pointers in `value` are valid for the game.
#[inline(never)]
unsafe fn set_static<T: Type>(site: Site<Found>, value: T::Arg<'_>) -> Result<()> {
    let storage = static_storage(site, Access::Write)?;
    let mut value = Aligned(Abi::<T>::export(value));
    // SAFETY: the field has been checked to be a `T` that may be written.
    unsafe {
        match storage {
            Storage::Address(place) => store::<T>(place, value.0.bytes()),
            Storage::Runtime(field) => field.write_static(&Vm::resume(), value.0.entry())?,
            Storage::Offset(_) => unreachable!("a static field has no offset"),
        }
    }
    Ok(())
}

//! Reads a `MethodInfo`, whether it belongs to one of the host's methods or is a mod's record.

use std::ffi::{CStr, c_char};
use std::ptr::NonNull;
use std::sync::LazyLock;

use super::class::{Class, Cls, Type};
use super::crash;
use crate::settings::{self, Era, Quirk, era};

pub const STATIC: u16 = 0x10;
pub const VIRTUAL: u16 = 0x40;
/// The bits after the parameter count that mark a generic method, and a method of a generic instance.
pub const IS_GENERIC: u8 = 1;
pub const IS_INFLATED: u8 = 2;
pub const NO_VTABLE_INDEX: u16 = 0xffff;

/// A function of any signature, or null.
pub type Code = *const ();

/// The offsets of the fields of a `MethodInfo` in this era. The code pointer is always at offset 0.
pub(super) struct Offsets {
    pub virtual_code: usize,
    pub invoker: usize,
    pub name: usize,
    pub class: usize,
    pub return_type: usize,
    pub parameters: usize,
    pub handle: usize,
    pub token: usize,
    pub flags: usize,
    pub vtable_index: usize,
    pub count: usize,
}

pub(super) static AT: LazyLock<Offsets> = LazyLock::new(|| {
    let shift = if era() == Era::Unity2019 { 0 } else { 8 };
    let mut at = Offsets {
        virtual_code: shift,
        invoker: 8 + shift,
        name: 16 + shift,
        class: 24 + shift,
        return_type: 32 + shift,
        parameters: 40 + shift,
        handle: 48 + shift,
        token: 64 + shift,
        flags: 68 + shift,
        vtable_index: 72 + shift,
        count: 74 + shift,
    };
    if settings::has(&Quirk::UnknownLayout) {
        std::mem::swap(&mut at.invoker, &mut at.parameters);
        std::mem::swap(&mut at.name, &mut at.handle);
        std::mem::swap(&mut at.flags, &mut at.vtable_index);
    }
    at
});

/// A pointer to a `MethodInfo`.
///
/// The getters behind the C API are plain loads that check nothing, as in IL2CPP. The runtime crate
/// relies on that when it probes for the layout.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Method(pub(super) NonNull<u8>);

// SAFETY: a `MethodInfo` is never freed, and the host does not write to one that it has published.
unsafe impl Send for Method {}
// SAFETY: as above.
unsafe impl Sync for Method {}

impl Method {
    pub(super) fn read<T>(self, offset: usize) -> T {
        // SAFETY: the offset is inside a `MethodInfo`, and each caller's `T` is the type of that
        // field.
        unsafe { self.0.add(offset).cast().read_unaligned() }
    }

    pub fn address(self) -> usize {
        self.0.addr().get()
    }

    pub fn code(self) -> Code {
        self.read(0)
    }

    pub fn virtual_code(self) -> Code {
        self.read(AT.virtual_code)
    }

    pub fn raw_name(self) -> *const c_char {
        self.read(AT.name)
    }

    pub fn raw_class(self) -> *const Class {
        self.read(AT.class)
    }

    pub fn raw_return_type(self) -> *const u8 {
        self.read(AT.return_type)
    }

    pub fn token(self) -> u32 {
        self.read(AT.token)
    }

    pub fn flags(self) -> u16 {
        self.read(AT.flags)
    }

    pub fn vtable_index(self) -> u16 {
        self.read(AT.vtable_index)
    }

    pub fn count(self) -> usize {
        self.read::<u8>(AT.count).into()
    }

    pub fn bits(self) -> u8 {
        self.read(AT.count + 1)
    }

    pub fn is_static(self) -> bool {
        self.flags() & STATIC != 0
    }

    /// Reads a pointer from the `MethodInfo`, and crashes if it is null.
    pub(super) fn required<T>(self, offset: usize, what: &str) -> T {
        if self.read::<usize>(offset) == 0 {
            crash(&format!("a MethodInfo has no {what}"));
        }
        self.read(offset)
    }

    pub fn name(self) -> &'static CStr {
        // SAFETY: the name is a C string that lives as long as the `MethodInfo`.
        unsafe { CStr::from_ptr(self.required(AT.name, "name")) }
    }

    pub fn class(self) -> Cls {
        self.required(AT.class, "klass")
    }

    pub fn return_type(self) -> Type {
        self.required(AT.return_type, "return type")
    }

    /// Crashes if the `MethodInfo` lacks a class or a name, which real reflection reads unchecked.
    pub fn require_identity(self) {
        self.class();
        self.name();
    }

    /// Crashes if the `MethodInfo` lacks the metadata handle from which real reflection reads the
    /// names of the parameters. A method of a generic instance needs none.
    pub fn require_metadata(self) {
        if self.class().definition.is_none() {
            self.required::<usize>(AT.handle, "metadata handle");
        }
    }

    pub fn parameters(self) -> impl DoubleEndedIterator<Item = Type> + Clone {
        let stride = if era() == Era::Unity2019 { 3 } else { 1 };
        (0..self.count()).map(move |index| {
            let entries: *const Type = self.required(AT.parameters, "parameters");
            // SAFETY: the array has `stride` words for each parameter, and the last of them is the
            // type.
            unsafe { entries.add((index + 1) * stride - 1).read() }
        })
    }
}

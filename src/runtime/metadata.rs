//! Reading classes, fields and methods.

use std::ffi::{CStr, CString};
use std::iter;

use super::api::{Api, Cursor, RawClass, RawField, RawImage, RawMethod, RawType};
use crate::Result;
use crate::error::bail;

const STATIC: u32 = 0x10;

/// `text`, terminated. A NUL in it becomes U+FFFD, so that nothing after it is lost.
pub(crate) fn c_string(text: &str) -> CString {
    let mut bytes = Vec::with_capacity(text.len() + 1);
    for byte in text.bytes() {
        match byte {
            0 => bytes.extend_from_slice("\u{FFFD}".as_bytes()),
            _ => bytes.push(byte),
        }
    }
    // SAFETY: no byte is NUL.
    unsafe { CString::from_vec_unchecked(bytes) }
}

#[allow(improper_ctypes_definitions, reason = "`T` is always a handle")]
fn members<T>(
    next: unsafe extern "C-unwind" fn(RawClass, &mut Cursor) -> Option<T>,
    class: RawClass,
) -> impl Iterator<Item = T> {
    let mut cursor = std::ptr::null_mut();
    // SAFETY: the cursor starts null, and is used with one class and function until the end.
    iter::from_fn(move || unsafe { next(class, &mut cursor) }).fuse()
}

impl Api {
    pub(crate) fn images(&self) -> impl Iterator<Item = RawImage> {
        let mut count = 0;
        let assemblies = (self.domain_get_assemblies)((self.domain_get)(), &mut count);
        // SAFETY: the runtime returned `count` assemblies.
        let assemblies: Vec<_> = (0..count).map(|i| unsafe { *assemblies.add(i) }).collect();
        assemblies
            .into_iter()
            .map(|assembly| (self.assembly_get_image)(assembly))
    }

    pub(crate) fn class_in(
        &self,
        image: RawImage,
        namespace: &CStr,
        name: &CStr,
    ) -> Option<RawClass> {
        // SAFETY: both names are terminated.
        unsafe { (self.class_from_name)(image, namespace.as_ptr(), name.as_ptr()) }
    }

    /// A class of the core library that the library cannot work without.
    pub(crate) fn core_class(&self, namespace: &CStr, name: &CStr) -> Result<RawClass> {
        match (self.get_corlib)().and_then(|corlib| self.class_in(corlib, namespace, name)) {
            Some(class) => Ok(class),
            None => {
                let name = name.to_str().unwrap_or_default();
                bail!(NotFound, "the game's core library has no class `{name}`")
            }
        }
    }

    /// `class` and its base classes, nearest first.
    pub(crate) fn lineage(&self, class: RawClass) -> impl Iterator<Item = RawClass> {
        iter::successors(Some(class), |&class| (self.class_get_parent)(class))
    }

    pub(crate) fn nested_classes(&self, class: RawClass) -> impl Iterator<Item = RawClass> {
        members(self.class_get_nested_types, class)
    }

    pub(crate) fn methods(&self, class: RawClass) -> impl Iterator<Item = RawMethod> {
        members(self.class_get_methods, class)
    }

    pub(crate) fn instance_fields(&self, class: RawClass) -> impl Iterator<Item = RawField> {
        members(self.class_get_fields, class).filter(|&field| !self.is_static_field(field))
    }

    /// A field of `class` or of a base class.
    pub(crate) fn field(&self, class: RawClass, name: &CStr) -> Option<RawField> {
        // SAFETY: the name is terminated.
        unsafe { (self.class_get_field_from_name)(class, name.as_ptr()) }
    }

    /// A method of `class` or of a base class. A negative count matches any.
    pub(crate) fn method(
        &self,
        class: RawClass,
        name: &CStr,
        parameters: i32,
    ) -> Option<RawMethod> {
        // SAFETY: the name is terminated.
        unsafe { (self.class_get_method_from_name)(class, name.as_ptr(), parameters) }
    }

    /// Like [`Self::method`], where its absence is an error.
    pub(crate) fn needed_method(
        &self,
        class: RawClass,
        name: &CStr,
        parameters: i32,
    ) -> Result<RawMethod> {
        match self.method(class, name, parameters) {
            Some(method) => Ok(method),
            None => {
                let (class, name) = (self.class_name(class), name.to_str().unwrap_or_default());
                bail!(
                    NotFound,
                    "the game has stripped the method `{class}.{name}`"
                )
            }
        }
    }

    pub(crate) fn parameters(&self, method: RawMethod) -> impl Iterator<Item = RawType> {
        (0..(self.method_get_param_count)(method))
            .map_while(move |index| (self.method_get_param)(method, index))
    }

    pub(crate) fn is_static_field(&self, field: RawField) -> bool {
        (self.field_get_flags)(field).cast_unsigned() & STATIC != 0
    }

    pub(crate) fn is_static_method(&self, method: RawMethod) -> bool {
        (self.method_get_flags)(method, &mut 0) & STATIC != 0
    }

    /// The full name, spelt as descriptions spell it.
    pub(crate) fn type_name(&self, ty: RawType) -> String {
        let text = (self.type_get_name)(ty);
        // SAFETY: the runtime returned a terminated string, which is ours to free.
        unsafe {
            let name = String::from_utf8_lossy(CStr::from_ptr(text).to_bytes()).into_owned();
            (self.free)(text);
            name
        }
    }

    pub(crate) fn class_name(&self, class: RawClass) -> String {
        self.type_name((self.class_get_type)(class))
    }
}

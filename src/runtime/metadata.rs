//! Reading classes, fields and methods.
//!
//! The runtime loads a class when it is first asked about it, and that can throw. So most of these
//! functions can fail.

use std::ffi::{CStr, CString};
use std::{iter, ptr};

use super::Vm;
use super::api::{Cursor, RawClass, RawField, RawImage, RawMethod, RawObject, RawType, Throwing};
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

impl Vm {
    pub(crate) fn images(&self) -> impl Iterator<Item = RawImage> {
        let (api, mut count) = (&self.api, 0);
        let assemblies = (api.domain_get_assemblies)((api.domain_get)(), &mut count);
        // SAFETY: the runtime returned `count` assemblies.
        let assemblies: Vec<_> = (0..count).map(|i| unsafe { *assemblies.add(i) }).collect();
        assemblies
            .into_iter()
            .map(|assembly| (api.assembly_get_image)(assembly))
    }

    pub(crate) fn class_in(
        &self,
        image: RawImage,
        namespace: &CStr,
        name: &CStr,
    ) -> Result<Option<RawClass>> {
        // SAFETY: both names are terminated.
        unsafe { (self.api.class_from_name).call(self, image, namespace.as_ptr(), name.as_ptr()) }
    }

    /// A class of the core library that the library cannot work without.
    pub(crate) fn core_class(&self, namespace: &CStr, name: &CStr) -> Result<RawClass> {
        match self.class_in(self.corlib, namespace, name)? {
            Some(class) => Ok(class),
            None => {
                let name = name.to_str().unwrap_or_default();
                bail!(NotFound, "the game's core library has no class `{name}`")
            }
        }
    }

    pub(crate) fn class_of(&self, ty: RawType) -> Result<Option<RawClass>> {
        // SAFETY: the export takes any type.
        unsafe { (self.api.class_from_type).call(self, ty) }
    }

    pub(crate) fn array_class(&self, element: RawClass, rank: usize) -> Result<RawClass> {
        // SAFETY: the export takes any class and rank.
        unsafe { (self.api.array_class_get).call(self, element, rank as u32) }
    }

    /// The `System.Type` of a class.
    pub(crate) fn reflect(&self, class: RawClass) -> Result<RawObject> {
        // SAFETY: the export takes any type.
        unsafe { (self.api.type_get_object).call(self, (self.api.class_get_type)(class)) }
    }

    /// # Safety
    ///
    /// `ty` is a `System.Type`.
    pub(crate) unsafe fn reflected_class(&self, ty: RawObject) -> Result<RawClass> {
        // SAFETY: the caller's contract.
        unsafe { (self.api.class_from_system_type).call(self, ty) }
    }

    /// # Safety
    ///
    /// `class` is a value type.
    pub(crate) unsafe fn value_size(&self, class: RawClass) -> Result<usize> {
        // SAFETY: the caller's contract.
        Ok(unsafe { (self.api.class_value_size).call(self, class, &mut 0) }? as usize)
    }

    pub(crate) fn run_static_constructor(&self, class: RawClass) -> Result<()> {
        // SAFETY: the export takes any class.
        unsafe { (self.api.runtime_class_init).call(self, class) }
    }

    /// `class` and its base classes, nearest first.
    pub(crate) fn lineage(&self, class: RawClass) -> impl Iterator<Item = RawClass> {
        iter::successors(Some(class), |&class| (self.api.class_get_parent)(class))
    }

    #[allow(improper_ctypes_definitions, reason = "`T` is always a handle")]
    fn members<T: Copy>(
        &self,
        next: Throwing<unsafe extern "C-unwind" fn(RawClass, *mut Cursor) -> Option<T>>,
        class: RawClass,
    ) -> Result<Vec<T>> {
        let (mut members, mut cursor) = (Vec::new(), ptr::null_mut());
        // SAFETY: the cursor starts null, and is used with one class and function until the end.
        while let Some(member) = unsafe { next.call(self, class, &raw mut cursor) }? {
            members.push(member);
        }
        Ok(members)
    }

    pub(crate) fn nested_classes(&self, class: RawClass) -> Result<Vec<RawClass>> {
        self.members(self.api.class_get_nested_types, class)
    }

    pub(crate) fn methods(&self, class: RawClass) -> Result<Vec<RawMethod>> {
        self.members(self.api.class_get_methods, class)
    }

    pub(crate) fn instance_fields(&self, class: RawClass) -> Result<Vec<RawField>> {
        let mut fields = self.members(self.api.class_get_fields, class)?;
        fields.retain(|&field| !self.is_static_field(field));
        Ok(fields)
    }

    /// A field of `class` or of a base class.
    pub(crate) fn field(&self, class: RawClass, name: &CStr) -> Result<Option<RawField>> {
        // SAFETY: the name is terminated.
        unsafe { (self.api.class_get_field_from_name).call(self, class, name.as_ptr()) }
    }

    /// A method of `class` or of a base class. A negative count matches any.
    pub(crate) fn method(
        &self,
        class: RawClass,
        name: &CStr,
        parameters: i32,
    ) -> Result<Option<RawMethod>> {
        // SAFETY: the name is terminated.
        unsafe {
            (self.api.class_get_method_from_name).call(self, class, name.as_ptr(), parameters)
        }
    }

    /// Like [`Self::method`], where its absence is an error.
    pub(crate) fn needed_method(
        &self,
        class: RawClass,
        name: &CStr,
        parameters: i32,
    ) -> Result<RawMethod> {
        match self.method(class, name, parameters)? {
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
        (0..(self.api.method_get_param_count)(method))
            .map_while(move |index| (self.api.method_get_param)(method, index))
    }

    pub(crate) fn is_static_field(&self, field: RawField) -> bool {
        (self.api.field_get_flags)(field).cast_unsigned() & STATIC != 0
    }

    pub(crate) fn is_static_method(&self, method: RawMethod) -> bool {
        (self.api.method_get_flags)(method, &mut 0) & STATIC != 0
    }

    /// The full name, spelt as descriptions spell it, or `?` if the runtime cannot load the type.
    pub(crate) fn type_name(&self, ty: RawType) -> String {
        // SAFETY: the runtime returns a terminated string, which is ours to free.
        unsafe {
            let Ok(text) = (self.api.type_get_name).call(self, ty) else {
                return "?".into();
            };
            let name = String::from_utf8_lossy(CStr::from_ptr(text).to_bytes()).into_owned();
            (self.api.free)(text);
            name
        }
    }

    pub(crate) fn class_name(&self, class: RawClass) -> String {
        self.type_name((self.api.class_get_type)(class))
    }
}

//! The types of parameters, results and fields.

use std::ffi::{CStr, c_int};

use super::exports;
use crate::runtime::error::Result;
use crate::runtime::exports::{ClassRef, TypeRef};
use crate::runtime::thread::Vm;

// The element types of ECMA-335, II.23.1.16. All codes from `VOID` to `DOUBLE` are primitives.
const VOID: c_int = 0x01;
const BOOL: c_int = 0x02;
const CHAR: c_int = 0x03;
const ULONG: c_int = 0x0B;
const FLOAT: c_int = 0x0C;
const DOUBLE: c_int = 0x0D;
const POINTER: c_int = 0x0F;
const INT_PTR: c_int = 0x18;
const UINT_PTR: c_int = 0x19;
const FUNCTION_POINTER: c_int = 0x1B;

impl TypeRef {
    fn code(self) -> c_int {
        (exports().type_get_type)(self)
    }

    pub(crate) fn is_void(self) -> bool {
        self.code() == VOID
    }

    pub(crate) fn is_bool(self) -> bool {
        self.code() == BOOL
    }

    /// Whether this is a built-in integer or `char`. An enum is not.
    pub(crate) fn is_integer(self) -> bool {
        matches!(self.code(), CHAR..=ULONG | INT_PTR | UINT_PTR)
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self.code(), FLOAT | DOUBLE)
    }

    /// Whether this is `void`, `bool`, `char` or a built-in number.
    pub(crate) fn is_primitive(self) -> bool {
        matches!(self.code(), VOID..=DOUBLE | INT_PTR | UINT_PTR)
    }

    /// Whether this is a `T*`.
    pub(crate) fn is_pointer(self) -> bool {
        self.code() == POINTER
    }

    pub(super) fn is_function_pointer(self) -> bool {
        self.code() == FUNCTION_POINTER
    }

    /// Whether this is the type of a `ref`, `out` or `in` parameter.
    pub(crate) fn is_by_reference(self) -> bool {
        (exports().type_is_byref)(self)
    }

    /// Returns the class of this type. For a `ref T` that is the class of `T`.
    pub(crate) fn class(self, vm: &Vm) -> Result<Option<ClassRef>> {
        // SAFETY: the export takes any type.
        unsafe { (vm.exports.class_from_type).call(vm, self) }
    }

    /// Like [`Self::class`], but `None` if the type is passed by reference.
    pub(crate) fn class_by_value(self, vm: &Vm) -> Result<Option<ClassRef>> {
        if self.is_by_reference() {
            return Ok(None);
        }
        self.class(vm)
    }

    /// Returns the full name as descriptions spell it, or `?` if the runtime cannot load the type.
    pub(crate) fn full_name(self, vm: &Vm) -> String {
        let mut name = String::new();
        // SAFETY: the runtime returns a string that ends in NUL, which is ours to free.
        unsafe {
            match (vm.exports.type_get_name).call(vm, self) {
                Ok(text) => {
                    name += &CStr::from_ptr(text).to_string_lossy();
                    (vm.exports.free)(text);
                }
                Err(_) => name += "?",
            }
        }
        name
    }
}

//! Fields, and where their values are stored.

use std::ffi::c_void;

use super::{STATIC, exports};
use crate::runtime::error::{Result, bail};
use crate::runtime::exports::{ClassRef, FieldRef, RawObject, TypeRef};
use crate::runtime::heap::OBJECT_HEADER;
use crate::runtime::optional;
use crate::runtime::thread::Vm;

// The bits of a field's flags that make it `readonly` and `const` (ECMA-335, II.23.1.5).
const INIT_ONLY: u32 = 0x20;
const LITERAL: u32 = 0x40;

impl FieldRef {
    pub(crate) fn name(self) -> &'static str {
        (exports().field_get_name)(self).as_str()
    }

    pub(crate) fn ty(self) -> TypeRef {
        (exports().field_get_type)(self)
    }

    fn flags(self) -> u32 {
        (exports().field_get_flags)(self).cast_unsigned()
    }

    pub(crate) fn is_static(self) -> bool {
        self.flags() & STATIC != 0
    }

    /// Whether the field is `readonly` or `const`.
    pub(crate) fn is_read_only(self) -> bool {
        self.flags() & (INIT_ONLY | LITERAL) != 0
    }

    /// Whether this is a static field with one address. A `const` is stored nowhere, and a
    /// thread-static field, whose offset is -1, has an address on each thread.
    pub(crate) fn has_static_address(self) -> bool {
        self.flags() & (STATIC | LITERAL) == STATIC && self.offset() <= i32::MAX as usize
    }

    /// Returns the field's offset. That of an instance field counts the object's header, even if
    /// the field belongs to a struct.
    pub(crate) fn offset(self) -> usize {
        (exports().field_get_offset)(self)
    }

    /// Returns the offset of a struct's instance field within the unboxed struct.
    pub(crate) fn unboxed_offset(self) -> usize {
        self.offset().wrapping_sub(OBJECT_HEADER)
    }

    /// Returns the address of this field in `owner`, or of this static field if there is no owner.
    ///
    /// # Safety
    ///
    /// The field is static if and only if there is no owner, and an owner has this field.
    pub(crate) unsafe fn address(self, vm: &Vm, owner: Option<RawObject>) -> Result<*mut u8> {
        match owner {
            Some(owner) => Ok(owner.at(self.offset())),
            None => self.static_address(vm),
        }
    }

    /// Runs the static constructor of the field's class, which could otherwise overwrite the field
    /// later, and returns that class.
    pub(crate) fn initialize_class(self, vm: &Vm) -> Result<ClassRef> {
        let class = optional::field_get_parent()?(self);
        class.initialize(vm)?;
        Ok(class)
    }

    /// Returns the address of this field, or an error unless it is an ordinary static field.
    pub(crate) fn static_address(self, vm: &Vm) -> Result<*mut u8> {
        let class = self.initialize_class(vm)?;
        let statics = (exports().class_get_static_field_data)(class);
        if statics.is_null() || !self.has_static_address() {
            bail!(
                Unsupported,
                "`{}.{}` is not an ordinary static field",
                class.full_name(vm),
                self.name()
            );
        }
        Ok(statics.wrapping_add(self.offset()))
    }

    /// Has the runtime copy the value of this static field, which needs no address.
    ///
    /// # Safety
    ///
    /// The field is static, and `copy` is aligned room for its value on this thread's stack.
    pub(crate) unsafe fn read_static(self, vm: &Vm, copy: *mut c_void) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe { optional::field_static_get_value()?.call(vm, self, copy) }
    }

    /// Has the runtime write this static field, with the write barrier.
    ///
    /// # Safety
    ///
    /// The field is static and not `const`. `value` is the new value if that is a reference or a
    /// pointer, and otherwise its aligned address.
    pub(crate) unsafe fn write_static(self, vm: &Vm, value: *mut c_void) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe { optional::field_static_set_value()?.call(vm, self, value) }
    }
}

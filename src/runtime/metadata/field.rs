//! Fields, and where their values are stored.

use super::{STATIC, exports};
use crate::runtime::error::{Result, bail};
use crate::runtime::exports::{FieldRef, RawObject, TypeRef};
use crate::runtime::heap::OBJECT_HEADER;
use crate::runtime::optional;
use crate::runtime::thread::Vm;

/// The bit of a field's flags that makes it a `const` (ECMA-335, II.23.1.5).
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

    /// Returns the address of this field, or an error unless it is an ordinary static field.
    pub(crate) fn static_address(self, vm: &Vm) -> Result<*mut u8> {
        let class = optional::field_get_parent()?(self);
        // The static constructor runs now, since it could otherwise overwrite the field later.
        // SAFETY: the export takes any class.
        unsafe { optional::runtime_class_init()?.call(vm, class) }?;
        let statics = (exports().class_get_static_field_data)(class);
        let offset = self.offset();
        // A `const` is stored nowhere, and a thread-static field has the offset -1.
        let is_stored = self.flags() & (STATIC | LITERAL) == STATIC && offset <= i32::MAX as usize;
        if statics.is_null() || !is_stored {
            bail!(
                Unsupported,
                "`{}.{}` is not an ordinary static field",
                class.full_name(vm),
                self.name()
            );
        }
        Ok(statics.wrapping_add(offset))
    }
}

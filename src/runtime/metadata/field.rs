//! Fields, and where their values are stored.

use super::{STATIC, exports};
use crate::runtime::error::{Result, bail};
use crate::runtime::exports::{FieldRef, RawObject, TypeRef};
use crate::runtime::heap::OBJECT_HEADER;
use crate::runtime::optional;
use crate::runtime::thread::Vm;

impl FieldRef {
    pub(crate) fn name(self) -> &'static str {
        (exports().field_get_name)(self).as_str()
    }

    pub(crate) fn ty(self) -> TypeRef {
        (exports().field_get_type)(self)
    }

    pub(crate) fn is_static(self) -> bool {
        (exports().field_get_flags)(self).cast_unsigned() & STATIC != 0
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
    pub(crate) fn address(self, vm: &Vm, owner: Option<RawObject>) -> Result<*mut u8> {
        match owner {
            Some(owner) => Ok(owner.at(self.offset())),
            None => self.static_address(vm),
        }
    }

    fn static_address(self, vm: &Vm) -> Result<*mut u8> {
        let class = optional::field_get_parent()?(self);
        // The static constructor runs now, since it could otherwise overwrite the field later.
        // SAFETY: the export takes any class.
        unsafe { optional::runtime_class_init()?.call(vm, class) }?;
        let statics = optional::class_get_static_field_data()?(class);
        let offset = self.offset();
        // A thread-static field has the offset -1.
        if statics.is_null() || offset > i32::MAX as usize {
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

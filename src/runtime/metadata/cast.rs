//! Whether an object of one class may be used as an object of another.
//!
//! The runtime's own test is loose about arrays. It accepts an `int?[]` or a `uint[]` as an `int[]`,
//! and a `void*[]` as an `object[]`. The library reads elements by their declared type, so it
//! compares the element types itself.

use crate::runtime::error::Result;
use crate::runtime::exports::{ClassRef, TypeRef};
use crate::runtime::thread::Vm;

impl ClassRef {
    /// Whether an object of this class may be used as a `wanted`.
    pub(crate) fn is_a(self, vm: &Vm, wanted: Self) -> Result<bool> {
        if self.derives_from(wanted) {
            return Ok(true);
        }
        // SAFETY: the export takes any two classes.
        let is_assignable =
            unsafe { (vm.exports.class_is_assignable_from).call(vm, wanted, self) }?;
        Ok(is_assignable && arrays_agree(self, wanted) && signatures_agree(vm, self, wanted)?)
    }

    /// Whether this class is `base` or a subclass of it. Unlike [`Self::is_a`], it loads nothing.
    pub(crate) fn derives_from(self, base: Self) -> bool {
        self.lineage().any(|class| class == base)
    }
}

/// Returns false if both classes are arrays, and their element types differ without both being
/// reference types.
pub(super) fn arrays_agree(mut one: ClassRef, mut other: ClassRef) -> bool {
    while one != other && one.rank() > 0 && other.rank() > 0 {
        one = one.element();
        other = other.element();
        if one != other && !(is_reference_type(one) && is_reference_type(other)) {
            return false;
        }
    }
    true
}

pub(super) fn is_reference_type(class: ClassRef) -> bool {
    !class.is_value_type() && !class.ty().is_pointer() && !class.ty().is_function_pointer()
}

/// Returns false if both classes are delegate types, and the arrays in their signatures do not
/// agree. Through variance, the runtime accepts a `Func<int?[]>` as a `Func<int[]>`.
fn signatures_agree(vm: &Vm, one: ClassRef, other: ClassRef) -> Result<bool> {
    if !other.is_delegate(vm)? {
        return Ok(true);
    }
    let types = |class: ClassRef| -> Result<Vec<TypeRef>> {
        let invoke = class.invoke_method(vm)?;
        Ok(invoke.parameters().chain([invoke.return_type()]).collect())
    };
    for (one, other) in types(one)?.into_iter().zip(types(other)?) {
        if let Some(one) = one.class(vm)?
            && let Some(other) = other.class(vm)?
            && !arrays_agree(one, other)
        {
            return Ok(false);
        }
    }
    Ok(true)
}

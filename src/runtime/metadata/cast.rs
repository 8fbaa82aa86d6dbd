//! Whether an object of one class may be used as an object of another.
//!
//! The runtime's own test is loose about arrays. It accepts an `int?[]` or a `uint[]` as an `int[]`,
//! and a `void*[]` as an `object[]`. Through variance it then accepts a `Func<int?[]>` as a
//! `Func<int[]>`, at any depth. The library reads values by their declared type, so it compares the
//! types itself.

use crate::runtime::error::Result;
use crate::runtime::exports::{ClassRef, MethodRef};
use crate::runtime::thread::Vm;

/// How many arrays and delegate types deep two types may differ. A delegate type can contain itself.
const MAX_DEPTH: u8 = 8;

impl ClassRef {
    /// Whether an object of this class may be used as a `wanted`.
    pub(crate) fn is_a(self, vm: &Vm, wanted: Self) -> Result<bool> {
        if self.derives_from(wanted) {
            return Ok(true);
        }
        // SAFETY: the export takes any two classes.
        let is_assignable =
            unsafe { (vm.exports.class_is_assignable_from).call(vm, wanted, self) }?;
        // A box is an object, whatever it holds.
        Ok(is_assignable && (self.is_value_type() || values_agree(vm, self, wanted, 0)?))
    }

    /// Whether this class is `base` or a subclass of it. Unlike [`Self::is_a`], it loads nothing.
    pub(crate) fn derives_from(self, base: Self) -> bool {
        self.lineage().any(|class| class == base)
    }
}

impl MethodRef {
    /// Whether this method takes and returns values as `other` does. The runtime must regard one as a
    /// stand-in for the other, so that they have equally many parameters.
    pub(super) fn agrees_with(self, vm: &Vm, other: Self, depth: u8) -> Result<bool> {
        let mut parameters = self.parameters().zip(other.parameters());
        let mut next = Some((self.return_type(), other.return_type()));
        while let Some((one, other)) = next {
            match (one.class(vm)?, other.class(vm)?) {
                (Some(one), Some(other)) if values_agree(vm, one, other, depth)? => {}
                _ => return Ok(false),
            }
            next = parameters.next();
        }
        Ok(true)
    }
}

/// Whether a value of one type can be read as a value of the other, given that the runtime converts
/// between them. An interface needs no check here, because each call through it is checked.
fn values_agree(vm: &Vm, one: ClassRef, other: ClassRef, depth: u8) -> Result<bool> {
    if one == other {
        return Ok(true);
    }
    if depth == MAX_DEPTH || !is_reference_type(one) || !is_reference_type(other) {
        return Ok(false);
    }
    if one.rank() > 0 && other.rank() > 0 {
        return values_agree(vm, one.element(), other.element(), depth + 1);
    }
    if one.is_delegate(vm)? && other.is_delegate(vm)? {
        return (one.invoke_method(vm)?).agrees_with(vm, other.invoke_method(vm)?, depth + 1);
    }
    Ok(true)
}

fn is_reference_type(class: ClassRef) -> bool {
    !class.is_value_type() && !class.ty().is_pointer() && !class.ty().is_function_pointer()
}

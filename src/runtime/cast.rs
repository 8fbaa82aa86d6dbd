//! Whether an object of one class may be used as another.
//!
//! The runtime's own test is loose about arrays. It takes an `int?[]` or a `uint[]` for an `int[]`,
//! and a `void*[]` for an `object[]`. The library reads elements by their declared type, so it
//! compares them itself.

use super::Vm;
use super::api::{RawClass, RawType};
use crate::Result;

/// The element types of ECMA-335, II.23.1.16, for `T*` and for a function pointer.
const POINTERS: [i32; 2] = [0x0F, 0x1B];

impl Vm {
    /// Whether an object of `class` is a `wanted`.
    pub(crate) fn is_a(&self, class: RawClass, wanted: RawClass) -> Result<bool> {
        if self.derives_from(class, wanted) {
            return Ok(true);
        }
        // SAFETY: the export takes any two classes.
        let is_assignable =
            unsafe { (self.api.class_is_assignable_from).call(self, wanted, class) }?;
        Ok(is_assignable
            && self.arrays_agree(class, wanted)
            && self.signatures_agree(class, wanted)?)
    }

    /// Whether `class` is `base` or a subclass of it. Unlike [`Self::is_a`], it loads nothing.
    pub(crate) fn derives_from(&self, class: RawClass, base: RawClass) -> bool {
        self.lineage(class).any(|class| class == base)
    }

    /// False if both are arrays, and their elements differ other than as two reference types.
    fn arrays_agree(&self, mut one: RawClass, mut other: RawClass) -> bool {
        let api = &self.api;
        let is_reference = |class| {
            !(api.class_is_valuetype)(class)
                && !POINTERS.contains(&(api.type_get_type)((api.class_get_type)(class)))
        };
        while one != other && (api.class_get_rank)(one) > 0 && (api.class_get_rank)(other) > 0 {
            (one, other) = (
                (api.class_get_element_class)(one),
                (api.class_get_element_class)(other),
            );
            if one != other && !(is_reference(one) && is_reference(other)) {
                return false;
            }
        }
        true
    }

    /// False if both are delegate types whose arrays do not agree. By variance, the runtime takes a
    /// `Func<int?[]>` for a `Func<int[]>`.
    fn signatures_agree(&self, one: RawClass, other: RawClass) -> Result<bool> {
        let multicast = self.core_class(c"System", c"MulticastDelegate")?;
        if (self.api.class_get_parent)(other) != Some(multicast) {
            return Ok(true);
        }
        let types = |class| -> Result<Vec<RawType>> {
            let invoke = self.needed_method(class, c"Invoke", -1)?;
            let result = (self.api.method_get_return_type)(invoke);
            Ok(self.parameters(invoke).chain([result]).collect())
        };
        for (one, other) in types(one)?.into_iter().zip(types(other)?) {
            if let (Some(one), Some(other)) = (self.class_of(one)?, self.class_of(other)?)
                && !self.arrays_agree(one, other)
            {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

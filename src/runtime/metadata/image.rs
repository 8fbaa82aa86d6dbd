//! The game's assemblies.

use std::ffi::CStr;

use super::exports;
use crate::runtime::error::Result;
use crate::runtime::exports::{ClassRef, ImageRef};
use crate::runtime::thread::Vm;

impl ImageRef {
    /// Returns the images of all loaded assemblies.
    pub(crate) fn all(vm: &Vm) -> Vec<Self> {
        let exports = &vm.exports;
        let mut count = 0;
        let assemblies = (exports.domain_get_assemblies)((exports.domain_get)(), &mut count);
        // SAFETY: the runtime returned `count` assemblies.
        let assembly = |index| unsafe { *assemblies.add(index) };
        (0..count)
            .map(|index| (exports.assembly_get_image)(assembly(index)))
            .collect()
    }

    /// Returns the assembly's name, without `.dll`.
    pub(crate) fn assembly_name(self) -> &'static str {
        let file = (exports().image_get_name)(self).as_str();
        file.strip_suffix(".dll").unwrap_or(file)
    }

    /// Finds a class that is not nested. The name of a generic class ends in its number of type
    /// parameters, as in ``Action`1``.
    pub(crate) fn class(self, vm: &Vm, namespace: &CStr, name: &CStr) -> Result<Option<ClassRef>> {
        // SAFETY: both names end in NUL.
        unsafe { (vm.exports.class_from_name).call(vm, self, namespace.as_ptr(), name.as_ptr()) }
    }
}

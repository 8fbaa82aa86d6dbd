//! Finding a member by the name that C# gives it.
//!
//! In the runtime's metadata, an event or a property is a set of accessor methods and perhaps a
//! field. Stripping may remove any of these, so each is looked up on its own.

use super::c_string;
use crate::runtime::error::Result;
use crate::runtime::exports::{ClassRef, FieldRef, MethodRef};
use crate::runtime::thread::Vm;

/// The name of a field, property or event that a class may have, itself or through a base class.
#[derive(Clone, Copy)]
pub(crate) struct Member<'a> {
    pub(crate) class: ClassRef,
    pub(crate) name: &'a str,
    /// Only a static member is found if this is set, and only an instance member otherwise.
    pub(crate) is_static: bool,
}

/// A method that the C# compiler makes for a property or an event.
#[derive(Clone, Copy)]
pub(crate) enum Accessor {
    Get,
    Add,
    Remove,
}

impl Member<'_> {
    /// Finds the field that has the member's name.
    pub(crate) fn field(self, vm: &Vm) -> Result<Option<FieldRef>> {
        let field = self.class.field(vm, &c_string(self.name))?;
        Ok(field.filter(|field| field.is_static() == self.is_static))
    }

    /// Finds one of the member's accessors.
    ///
    /// The accessors of a struct are not found. They take an unboxed `this`, and could in any case
    /// act only on a boxed copy of the struct.
    pub(crate) fn accessor(self, vm: &Vm, accessor: Accessor) -> Result<Option<MethodRef>> {
        let (prefix, count) = match accessor {
            Accessor::Get => ("get_", 0),
            Accessor::Add => ("add_", 1),
            Accessor::Remove => ("remove_", 1),
        };
        let name = c_string(&format!("{prefix}{}", self.name));
        let method = self.class.method(vm, &name, count)?;
        Ok(method.filter(|method| {
            method.is_static() == self.is_static && !method.owner().is_value_type()
        }))
    }
}

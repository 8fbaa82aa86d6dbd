//! The two sides of a check: a description, and the game.

use il2cpp_delegates_abi::description::{Description, Field, Layout, Part, TypeName, ValueType};

use crate::runtime::{ClassRef, Vm};

/// A description, and the game that it is compared with.
pub(super) struct Sides<'a> {
    pub(super) vm: &'a Vm,
    pub(super) description: Description<'a>,
}

impl<'a> Sides<'a> {
    /// Returns what the description declares the type `name` to be, or `None` if it takes that type
    /// for a class.
    pub(super) fn declared(&self, name: &str) -> Option<ValueType<'a>> {
        self.description.parts().find_map(|part| match part {
            Part::Value {
                name: other,
                declared,
            } if other.as_str() == name => Some(declared),
            _ => None,
        })
    }

    /// Returns the layout and the field of `name`, if it is declared as a struct with one field.
    pub(super) fn declared_wrapper(&self, name: TypeName<'_>) -> Option<(Layout, Field<'a>)> {
        let ValueType::Struct(layout, mut fields) = self.declared(name.as_str())? else {
            return None;
        };
        let field = fields.next()?;
        fields.next().is_none().then_some((layout, field))
    }
}

impl ClassRef {
    /// Whether this is a struct or an enum. Generated code has to know the layout of those.
    pub(super) fn needs_declaration(self) -> bool {
        self.is_value_type() && !self.ty().is_primitive()
    }
}

//! Writes descriptions, the text that the runtime crate checks against the game at first use.
//!
//! The `il2cpp-delegates-abi` crate owns the format. This module decides what goes into it.

use std::collections::HashSet;

use il2cpp_delegates_abi::convention::{self, ByValue};
use il2cpp_delegates_abi::description::{self, Head, MemberKind, Passed, write};

use super::{Accessor, Delegate, ItemId, ItemTable, Kind, Member, Model, Struct, Ty};
use crate::primitive::Primitive;
use crate::syntax::Mode;

/// Describes the types of an [`ItemTable`].
pub(crate) trait Describe: ItemTable {
    /// Returns the description of `ty`: its name, and a part for each value type that it reaches.
    fn describe_type(&self, ty: &Ty) -> String {
        let reached = self.value_types([ty], true);
        let parts = reached.map(|ty| part(self, ty, false));
        self.canonical(ty) + &parts.collect::<String>()
    }

    /// Returns how many bytes the value type `ty` adds to each description that reaches it.
    fn described_len(&self, ty: &Ty) -> usize {
        part(self, ty, false).len()
    }
}

impl<T: ItemTable> Describe for T {}

impl Model {
    /// Returns the description of a delegate: its name, its signature, and a part for each value
    /// type that the signature reaches.
    pub fn describe_delegate(&self, delegate: &Delegate) -> String {
        let mut text =
            delegate.name.canonical() + &self.invoke_part(&delegate.result, parameters(delegate));
        let deciding = self.types_that_decide_registers(delegate);
        for ty in self.value_types(delegate.types(), true) {
            text += &part(self, ty, deciding.contains(&self.canonical(ty)));
        }
        text
    }

    /// Returns the description of one accessor of a member of the class `owner`.
    pub fn describe_member(&self, owner: ItemId, member: &Member, accessor: &Accessor) -> String {
        let head = Head {
            kind: accessor.kind,
            is_static: member.declared.is_static,
            name: &accessor.name,
            field: member.field.as_deref(),
        };
        let inputs: Vec<_> = accessor
            .inputs
            .iter()
            .map(|it| (&it.value.ty, it.mode))
            .collect();
        self.describe_with_head(head, owner, &accessor.value.ty, &inputs)
    }

    /// Returns the descriptions of the two fields of a `List<element>`: its array, and its size.
    pub fn describe_list(&self, list: ItemId, element: &Ty) -> [String; 2] {
        let int = Primitive::named("System.Int32").expect("`int` is a primitive");
        let items = Ty::Array(Box::new(element.clone()), 1);
        [("_items", items), ("_size", Ty::Primitive(int))]
            .map(|(name, ty)| self.describe_field(list, name, &ty))
    }

    /// Returns the description of the field that holds the result of a `Task<result>`.
    pub fn describe_task_result(&self, task: ItemId, result: &Ty) -> String {
        self.describe_field(task, "m_result", result)
    }

    fn describe_field(&self, owner: ItemId, name: &str, ty: &Ty) -> String {
        let head = Head {
            kind: MemberKind::Field,
            is_static: false,
            name,
            field: None,
        };
        self.describe_with_head(head, owner, ty, &[])
    }

    /// A member is called through its invoker, so no layout in its description decides registers.
    fn describe_with_head(
        &self,
        head: Head<'_>,
        owner: ItemId,
        result: &Ty,
        inputs: &[(&Ty, Mode)],
    ) -> String {
        let invoke = self.invoke_part(result, inputs.iter().copied());
        let types = [result].into_iter().chain(inputs.iter().map(|&(ty, _)| ty));
        let parts: String = self
            .value_types(types, true)
            .map(|ty| part(self, ty, false))
            .collect();
        format!(
            "{}{}{invoke}{parts}",
            write::head(head),
            self.canonical_name(owner)
        )
    }

    fn invoke_part<'a>(
        &self,
        result: &'a Ty,
        parameters: impl Iterator<Item = (&'a Ty, Mode)>,
    ) -> String {
        let passed = |ty, mode| Passed {
            ty: self.canonical(ty),
            by_reference: mode != Mode::Value,
        };
        let parameters: Vec<_> = parameters.map(|(ty, mode)| passed(ty, mode)).collect();
        write::invoke(passed(result, Mode::Value), &parameters).to_string()
    }

    /// Returns whether the delegate passes a struct whose registers depend on whether the game
    /// gives the struct a `Size` attribute.
    pub fn passes_float_structs(&self, delegate: &Delegate) -> bool {
        self.passed_by_value(delegate).any(|(ty, value)| {
            !matches!(ty, Ty::Primitive(_)) && convention::struct_layout_matters(value)
        })
    }

    /// Returns the names of the types whose layout decides which registers carry one of the
    /// delegate's values. For these types, matching the game's offsets is not enough.
    fn types_that_decide_registers(&self, delegate: &Delegate) -> HashSet<String> {
        let mut names = HashSet::new();
        for (ty, value) in self.passed_by_value(delegate) {
            let decides = |inner: &&Ty| match inner {
                Ty::Nullable(_) => {
                    convention::nullable_order_matters(value, self.layout(inner).holds.packed)
                }
                // The layout of a struct of integers cannot move the floats beside it.
                _ => convention::struct_layout_matters(value) && self.layout(inner).holds.floats,
            };
            let deciding = self.value_types([ty], false).filter(decides);
            names.extend(deciding.map(|inner| self.canonical(inner)));
        }
        names
    }

    /// Returns the delegate's result and each parameter that it takes by value.
    fn passed_by_value<'a>(
        &self,
        delegate: &'a Delegate,
    ) -> impl Iterator<Item = (&'a Ty, ByValue)> {
        let by_value = parameters(delegate).filter(|&(_, mode)| mode == Mode::Value);
        let types = std::iter::once(&delegate.result).chain(by_value.map(|(ty, _)| ty));
        types.map(|ty| {
            let layout = self.layout(ty);
            let value = ByValue {
                size: layout.size,
                has_floats: layout.holds.floats,
            };
            (ty, value)
        })
    }
}

/// Returns the part of a description that gives the layout of `ty`. The part is empty unless `ty`
/// is a struct, an enum or a `Nullable`.
fn part(table: &impl ItemTable, ty: &Ty, decides_registers: bool) -> String {
    let name = table.canonical(ty);
    match ty {
        Ty::Nullable(value) => {
            let size = table.layout(ty).size;
            write::nullable(name, table.canonical(value), size, decides_registers).to_string()
        }
        Ty::Item(id) => match table.kind(*id) {
            Some(Kind::Class) | None => String::new(),
            Some(Kind::Opaque) => write::opaque(name).to_string(),
            Some(Kind::Enum { underlying, .. }) => {
                write::enumeration(name, underlying.path).to_string()
            }
            Some(Kind::Struct(structure)) => {
                struct_part(table, &name, structure, decides_registers)
            }
        },
        _ => String::new(),
    }
}

fn struct_part(
    table: &impl ItemTable,
    name: &str,
    structure: &Struct,
    decides_registers: bool,
) -> String {
    let structure = structure.in_game.as_deref().unwrap_or(structure);
    let layout = description::Layout {
        size: structure.layout.size,
        is_explicit: structure.explicit,
        pack: structure.pack,
        decides_registers,
    };
    let fields = structure.fields.iter().map(|field| description::Field {
        ty: table.canonical(&field.ty),
        name: &field.name,
        offset: field.offset,
    });
    write::structure(name, layout, &fields.collect::<Vec<_>>()).to_string()
}

/// Returns the type of each of the delegate's parameters, and how the parameter is passed.
fn parameters(delegate: &Delegate) -> impl Iterator<Item = (&Ty, Mode)> {
    let modes = delegate.signature.parameters.iter().map(|it| it.mode);
    delegate.parameters.iter().zip(modes)
}

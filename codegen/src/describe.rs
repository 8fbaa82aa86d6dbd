//! Descriptions: the text that the runtime crate checks against the game at first use.

use std::collections::HashSet;

use il2cpp_delegates_abi::convention::{self, ByValue};
use il2cpp_delegates_abi::description::{self, Passed, write};

use crate::model::{Delegate, Kind, Model, Struct, Ty};
use crate::primitive;
use crate::syntax::Mode;

impl Model {
    /// The name of `ty` in a description.
    pub fn canonical(&self, ty: &Ty) -> String {
        match ty {
            Ty::Void => primitive::VOID.to_owned(),
            Ty::Object => primitive::OBJECT.to_owned(),
            Ty::String => primitive::STRING.to_owned(),
            Ty::Primitive(primitive) => primitive.path.to_owned(),
            Ty::Array(element, rank) => write::array(self.canonical(element), *rank).to_string(),
            Ty::Pointer(pointee) => write::pointer(self.canonical(pointee)).to_string(),
            Ty::Nullable(value) => {
                write::named(primitive::NULLABLE, None, &[self.canonical(value)]).to_string()
            }
            Ty::Item(id) => self.items[*id].canonical.clone(),
        }
    }

    pub fn describe_type(&self, ty: &Ty) -> String {
        let parts = self.value_types([ty], true).map(|ty| self.part(ty, false));
        self.canonical(ty) + &parts.collect::<String>()
    }

    pub fn describe_delegate(&self, delegate: &Delegate) -> String {
        let passed = |ty, mode| Passed {
            ty: self.canonical(ty),
            by_reference: mode != Mode::Value,
        };
        let result = passed(&delegate.result, Mode::Value);
        let parameters: Vec<_> = parameters(delegate)
            .map(|(ty, mode)| passed(ty, mode))
            .collect();
        let mut text = delegate.name.canonical() + &write::invoke(result, &parameters).to_string();
        let deciding = self.types_that_decide_registers(delegate);
        for ty in self.value_types(delegate.types(), true) {
            text += &self.part(ty, deciding.contains(&self.canonical(ty)));
        }
        text
    }

    /// Whether a `Size` attribute that the game has or lacks could move a value to other registers.
    pub fn passes_float_structs(&self, delegate: &Delegate) -> bool {
        self.passed_by_value(delegate).any(|(ty, value)| {
            !matches!(ty, Ty::Primitive(_)) && convention::struct_layout_matters(value)
        })
    }

    /// The names of the types whose layout decides which registers carry one of the delegate's
    /// values. For these, more than the offsets must agree with the game.
    fn types_that_decide_registers(&self, delegate: &Delegate) -> HashSet<String> {
        let mut names = HashSet::new();
        for (ty, value) in self.passed_by_value(delegate) {
            let decides = |inner: &&Ty| match inner {
                Ty::Nullable(_) => {
                    convention::nullable_order_matters(value, self.layout(inner).holds.packed)
                }
                _ => convention::struct_layout_matters(value),
            };
            let deciding = self.value_types([ty], false).filter(decides);
            names.extend(deciding.map(|inner| self.canonical(inner)));
        }
        names
    }

    /// The delegate's result, and each parameter that is not by reference.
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

    /// Each struct, enum and `Nullable` in `roots`, once: also behind arrays and pointers if
    /// `indirect`.
    pub fn value_types<'a>(
        &'a self,
        roots: impl IntoIterator<Item = &'a Ty>,
        indirect: bool,
    ) -> impl Iterator<Item = &'a Ty> {
        let mut pending: std::collections::VecDeque<_> = roots.into_iter().collect();
        let mut seen = HashSet::new();
        std::iter::from_fn(move || {
            loop {
                let ty = pending.pop_front()?;
                match ty {
                    Ty::Array(inner, _) | Ty::Pointer(inner) if indirect => {
                        pending.push_front(inner)
                    }
                    Ty::Nullable(value) if seen.insert(self.canonical(ty)) => {
                        pending.push_front(value);
                        return Some(ty);
                    }
                    Ty::Item(id) if !self.is_reference(ty) && seen.insert(self.canonical(ty)) => {
                        if let Kind::Struct(structure) = &self.items[*id].kind {
                            pending.extend(structure.fields.iter().map(|field| &field.ty));
                        }
                        return Some(ty);
                    }
                    _ => {}
                }
            }
        })
    }

    /// The bytes that one of the [`Self::value_types`] adds to each description that reaches it.
    pub fn described_len(&self, ty: &Ty) -> usize {
        self.part(ty, false).len()
    }

    /// The part that describes `ty`, which is empty unless `ty` is one of the [`Self::value_types`].
    fn part(&self, ty: &Ty, decides_registers: bool) -> String {
        let name = self.canonical(ty);
        match ty {
            Ty::Nullable(value) => {
                let size = self.layout(ty).size;
                write::nullable(name, self.canonical(value), size, decides_registers).to_string()
            }
            Ty::Item(id) => match &self.items[*id].kind {
                Kind::Class | Kind::Invalid => String::new(),
                Kind::Opaque(_) => write::opaque(name).to_string(),
                Kind::Enum { underlying, .. } => {
                    write::enumeration(name, underlying.path).to_string()
                }
                Kind::Struct(structure) => self.struct_part(&name, structure, decides_registers),
            },
            _ => String::new(),
        }
    }

    fn struct_part(&self, name: &str, structure: &Struct, decides_registers: bool) -> String {
        let layout = description::Layout {
            size: structure.layout.size,
            is_explicit: structure.explicit,
            pack: structure.pack,
            decides_registers,
        };
        let fields = structure.fields.iter().map(|field| description::Field {
            ty: self.canonical(&field.ty),
            name: &field.name,
            offset: field.offset,
        });
        write::structure(name, layout, &fields.collect::<Vec<_>>()).to_string()
    }
}

/// The type of each of the delegate's parameters, and how it is passed.
fn parameters(delegate: &Delegate) -> impl Iterator<Item = (&Ty, Mode)> {
    let modes = delegate.signature.parameters.iter().map(|it| it.mode);
    delegate.parameters.iter().zip(modes)
}

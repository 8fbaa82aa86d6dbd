//! Descriptions: the text that the runtime crate checks against the game at first use.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use crate::model::{Delegate, Kind, Layout, Model, Ty};
use crate::primitive;
use crate::syntax::Mode;

/// The largest struct that some convention passes in floating-point registers.
const REGISTER_STRUCT: usize = 32;
/// The bytes in a register. x86-64 passes a struct in at most two.
const REGISTER: usize = 8;

impl Model {
    pub fn canonical(&self, ty: &Ty) -> String {
        match ty {
            Ty::Void => primitive::VOID.to_owned(),
            Ty::Object => primitive::OBJECT.to_owned(),
            Ty::String => primitive::STRING.to_owned(),
            Ty::Primitive(primitive) => primitive.path.to_owned(),
            Ty::Array(element, rank) => {
                format!("{}[{}]", self.canonical(element), ",".repeat(rank - 1))
            }
            Ty::Pointer(target) => self.canonical(target) + "*",
            Ty::Nullable(value) => format!("{}<{}>", primitive::NULLABLE, self.canonical(value)),
            Ty::Item(id) => self.items[*id].canonical.clone(),
        }
    }

    pub fn describe_type(&self, ty: &Ty) -> String {
        self.canonical(ty) + &self.parts(self.value_types([ty], true), &HashMap::new())
    }

    pub fn describe_delegate(&self, delegate: &Delegate) -> String {
        let modes = delegate
            .signature
            .parameters
            .iter()
            .map(|parameter| parameter.mode);
        let mut text = delegate.name.canonical() + ";invoke";
        // Where floats travel in registers, more than offsets must agree with the game.
        let mut strict = HashMap::new();
        for (ty, mode) in delegate
            .types()
            .zip(std::iter::once(Mode::Value).chain(modes))
        {
            let by_ref = if mode == Mode::Value { "" } else { "&" };
            let _ = write!(text, "|{}{by_ref}", self.canonical(ty));
            let Layout { size, holds, .. } = self.layout(ty);
            if mode != Mode::Value || size > REGISTER_STRUCT {
                continue;
            }
            for inner in self.value_types([ty], false) {
                *strict.entry(self.canonical(inner)).or_default() |= match inner {
                    // On x86-64 the order of its fields can move a float to the other register, or
                    // misalign a packed field, which sends the whole value to the stack.
                    Ty::Nullable(_) => {
                        let is_packed = self.layout(inner).holds.packed;
                        size <= 2 * REGISTER && (is_packed || holds.floats && size > REGISTER)
                    }
                    _ => holds.floats,
                };
            }
        }
        text + &self.parts(self.value_types(delegate.types(), true), &strict)
    }

    /// Whether a `Size` attribute that the game has or lacks could move a value to other registers.
    pub fn passes_float_structs(&self, delegate: &Delegate) -> bool {
        let modes = delegate.signature.parameters.iter().map(|p| p.mode);
        let mut values = delegate
            .types()
            .zip(std::iter::once(Mode::Value).chain(modes));
        values.any(|(ty, mode)| {
            let Layout { size, holds, .. } = self.layout(ty);
            let is_struct = !matches!(ty, Ty::Primitive(_));
            mode == Mode::Value && is_struct && holds.floats && size <= REGISTER_STRUCT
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
        self.part(ty, &HashMap::new()).len()
    }

    fn parts<'a>(
        &self,
        types: impl Iterator<Item = &'a Ty>,
        strict: &HashMap<String, bool>,
    ) -> String {
        types.map(|ty| self.part(ty, strict)).collect()
    }

    fn part(&self, ty: &Ty, strict: &HashMap<String, bool>) -> String {
        let name = self.canonical(ty);
        let mark = if strict.get(&name) == Some(&true) {
            "!"
        } else {
            ""
        };
        let kind = match ty {
            Ty::Nullable(value) => {
                let (value, size) = (self.canonical(value), self.layout(ty).size);
                return format!(";nullable{mark}|{name}|{value}|{size}");
            }
            Ty::Item(id) => &self.items[*id].kind,
            _ => return String::new(),
        };
        match kind {
            Kind::Class | Kind::Invalid => String::new(),
            Kind::Opaque(_) => format!(";opaque|{name}"),
            Kind::Enum { underlying, .. } => format!(";enum|{name}|{}", underlying.path),
            Kind::Struct(structure) => {
                let word = if structure.explicit {
                    "explicit"
                } else {
                    "struct"
                };
                let pack = structure.pack.map(|pack| pack.to_string());
                let pack = pack.unwrap_or_default();
                let mut text = format!(";{word}{pack}{mark}|{name}|{}", structure.layout.size);
                for field in &structure.fields {
                    let _ = write!(
                        text,
                        "|{}|{}|{}",
                        self.canonical(&field.ty),
                        field.name,
                        field.offset
                    );
                }
                text
            }
        }
    }
}

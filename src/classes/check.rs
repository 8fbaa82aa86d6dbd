//! Comparing a declaration with what the game really has.

use std::fmt::Write;

use super::description::{Description, Shape, Words};
use super::{lookup, nullable_is_value_first};
use crate::error::bail;
use crate::runtime::{OBJECT_HEADER, RawClass, RawField, RawMethod, RawType, Vm};
use crate::{ErrorKind, Result};

const POINTER: i32 = 0x0F;
const EXPLICIT_LAYOUT: i32 = 0x10;

pub(super) struct Check<'a> {
    pub(super) vm: &'a Vm,
    pub(super) description: Description,
}

impl Check<'_> {
    /// Checks the described type and every part of its description.
    pub(super) fn all(&self, class: RawClass) -> Result<()> {
        self.kind(self.description.name(), class)?;
        for mut part in self.description.parts() {
            let kind = part.word();
            if kind == "invoke" {
                self.signature(part, self.vm.needed_method(class, c"Invoke", -1)?)?;
            } else {
                self.value_type(kind, part)?;
            }
        }
        Ok(())
    }

    fn signature(&self, declared: Words<'_>, invoke: RawMethod) -> Result<()> {
        let api = &self.vm.api;
        let mut real = vec![(api.method_get_return_type)(invoke)];
        real.extend(self.vm.parameters(invoke));
        let mut same = declared.clone().count() == real.len();
        for (declared, &real) in declared.clone().zip(&real) {
            same = same && self.is(declared, real)?;
        }
        if same {
            return Ok(());
        }
        let mut game = String::new();
        for real in real {
            let _ = write!(game, "{}|", self.vm.type_name(real));
        }
        let (declared, game) = (
            show_signature(declared),
            show_signature(Words::new(&game, b'|')),
        );
        self.differs("its signature", &declared, &game)
    }

    fn value_type(&self, kind: &str, mut part: Words<'_>) -> Result<()> {
        let api = &self.vm.api;
        let name = part.word();
        let class = lookup::class(self.vm, name)?;
        let in_registers = kind.ends_with('!');
        let kind = Words::new(kind, b'!').word();
        if !(api.class_is_valuetype)(class) {
            return self.differs(name, "a value type", "a class");
        }
        if kind == "opaque" {
            return Ok(());
        }
        if (api.class_is_enum)(class) {
            // SAFETY: the class is an enum.
            let real = unsafe { (api.class_enum_basetype)(class) };
            let declared = if kind == "enum" {
                part.word()
            } else {
                "a struct"
            };
            if kind == "enum" && self.is(declared, real)? {
                return Ok(());
            }
            return self.differs(
                name,
                declared,
                &format!("an enum of {}", self.vm.type_name(real)),
            );
        }
        let fields = self.vm.instance_fields(class)?;
        match kind {
            "enum" => self.differs(name, "an enum", "a struct"),
            "nullable" => self.nullable(name, part, class, &fields, in_registers),
            _ => {
                let is_explicit = (api.class_get_flags)(class) & EXPLICIT_LAYOUT != 0;
                self.fields(name, part, class, &fields)?;
                // IL2CPP pads explicit fields with bytes, which moves floats to other registers.
                if in_registers && is_explicit != kind.starts_with("explicit") {
                    let layouts = ["sequential fields", "explicit offsets (`@`)"];
                    let real = usize::from(is_explicit);
                    return self.differs(name, layouts[1 - real], layouts[real]);
                }
                Ok(())
            }
        }
    }

    fn fields(
        &self,
        name: &str,
        mut declared: Words<'_>,
        class: RawClass,
        real: &[RawField],
    ) -> Result<()> {
        let api = &self.vm.api;
        let name_of = |field| (api.field_get_name)(field).as_str();
        let offset_of = |field| (api.field_get_offset)(field).wrapping_sub(OBJECT_HEADER);
        // SAFETY: the class is a value type.
        let size = unsafe { self.vm.value_size(class) }?;

        let declared_size = declared.word();
        let mut same =
            declared_size.parse() == Ok(size) && declared.clone().count() == 3 * real.len();
        let (mut ours, mut game) = (format!("{declared_size} bytes:"), format!("{size} bytes:"));
        let mut fields = real.iter();
        while let Some(ty) = declared.next() {
            let (field_name, offset) = (declared.word(), declared.word());
            let _ = write!(ours, " {ty} {field_name} @ {offset};");
            // Names differ between tools and versions, so only one that is out of place counts.
            same = same
                && match fields.next() {
                    Some(&field) => {
                        offset.parse() == Ok(offset_of(field))
                            && (field_name == name_of(field)
                                || real.iter().all(|&other| name_of(other) != field_name))
                            && self.is(ty, (api.field_get_type)(field))?
                    }
                    None => false,
                };
        }
        if same {
            return Ok(());
        }
        for &field in real {
            let ty = self.vm.type_name((api.field_get_type)(field));
            let _ = write!(game, " {ty} {} @ {};", name_of(field), offset_of(field));
        }
        self.differs(name, &ours, &game)
    }

    fn nullable(
        &self,
        name: &str,
        mut declared: Words<'_>,
        class: RawClass,
        fields: &[RawField],
        in_registers: bool,
    ) -> Result<()> {
        let api = &self.vm.api;
        let (value, declared_size) = (declared.word(), declared.word());
        let has_type = |field, ty| self.is(ty, (api.field_get_type)(field));
        let value_first = match *fields {
            [first, second] if (api.field_get_name)(first).as_str() == "value" => {
                (has_type(first, value)? && has_type(second, "System.Boolean")?).then_some(true)
            }
            [first, second] => {
                (has_type(first, "System.Boolean")? && has_type(second, value)?).then_some(false)
            }
            _ => None,
        };
        let Some(value_first) = value_first else {
            bail!(Unsupported, "this game's `{name}` has an unknown layout");
        };
        // The size gives away the value's alignment, and so the offset of the second field.
        // SAFETY: the class is a value type.
        let size = unsafe { self.vm.value_size(class) }?;
        if declared_size.parse() != Ok(size) {
            let game = format!("{size} bytes: check the `pack` of `{value}`");
            return self.differs(name, &format!("{declared_size} bytes"), &game);
        }
        if value_first && in_registers && cfg!(target_arch = "x86_64") {
            bail!(
                Unsupported,
                "`{name}` cannot be passed by value in this game: before Unity 2021.2 its fields \
                 are in another order, which on x86-64 puts them in other registers"
            );
        }
        if nullable_is_value_first(value_first) != value_first {
            bail!(
                Unsupported,
                "a struct's accessor used a `Nullable` before the game had shown its field order: \
                 make a delegate that uses `{name}` first"
            );
        }
        Ok(())
    }

    /// Whether `declared` names `real`.
    fn is(&self, declared: &str, real: RawType) -> Result<bool> {
        let referent = declared.strip_suffix('&');
        match self.vm.class_of(real)? {
            Some(class) if referent.is_some() == (self.vm.api.type_is_byref)(real) => {
                self.is_class(referent.unwrap_or(declared), class, true)
            }
            _ => Ok(false),
        }
    }

    /// Behind a pointer nothing is read, so only the name has to be right.
    fn is_class(&self, declared: &str, real: RawClass, is_read: bool) -> Result<bool> {
        let api = &self.vm.api;
        let element = || (api.class_get_element_class)(real);
        match Shape::of(declared) {
            Shape::Pointer(target) => Ok((api.type_get_type)((api.class_get_type)(real))
                == POINTER
                && self.is_class(target, element(), false)?),
            Shape::Array {
                element: declared,
                rank,
            } => Ok((api.class_get_rank)(real) as usize == rank
                && self.is_class(declared, element(), is_read)?),
            Shape::Named { .. } => match lookup::class(self.vm, declared) {
                Ok(class) if class == real && is_read => self.kind(declared, real).map(|()| true),
                Ok(class) => Ok(class == real),
                // The mismatch shows the game's spelling, which helps more.
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
                Err(error) => Err(error),
            },
        }
    }

    /// A type with no declared layout is read as a reference, unless it is a primitive.
    fn kind(&self, name: &str, class: RawClass) -> Result<()> {
        let api = &self.vm.api;
        let code = (api.type_get_type)((api.class_get_type)(class));
        let is_primitive = matches!(code, 0x01..=0x0D | 0x18 | 0x19);
        if (api.class_is_valuetype)(class) && !is_primitive && !self.description.has_layout_of(name)
        {
            return self.differs(
                name,
                "a class",
                "a struct or an enum: list it under `[types]`",
            );
        }
        Ok(())
    }

    fn differs(&self, what: &str, declared: &str, game: &str) -> Result<()> {
        let name = self.description.name();
        bail!(
            Mismatch,
            "the declaration of `{name}` differs from the game's in {what}\n  declared: \
             {declared}\n  the game: {game}"
        )
    }
}

fn show_signature(mut types: Words<'_>) -> String {
    let mut text = format!("{} (", types.word());
    let mut separator = "";
    for parameter in types {
        let _ = write!(text, "{separator}{parameter}");
        separator = ", ";
    }
    text + ")"
}

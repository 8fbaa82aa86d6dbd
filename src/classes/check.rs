//! Comparing a description with what the game really has.

use std::fmt::Write;

use il2cpp_delegates_abi::convention::Platform;
use il2cpp_delegates_abi::description::{
    Description, Fields, Layout, Part, Shape, Signature, TypeName, ValueType,
};

use super::lookup;
use super::nullable::nullable_is_value_first;
use crate::runtime::{
    ClassRef, ErrorKind, FieldRef, MethodRef, OBJECT_HEADER, Result, TypeRef, Vm, bail,
};

/// The check of one description. Each method fails with an error that shows both sides.
pub(super) struct Check<'a> {
    pub(super) vm: &'a Vm,
    pub(super) description: Description<'a>,
}

/// A declared value type's name, and what the game has under that name.
struct RealStruct<'a> {
    name: &'a str,
    class: ClassRef,
    size: usize,
    fields: &'a [FieldRef],
}

impl Check<'_> {
    /// Checks the described type, whose class is `class`, and every part of its description.
    pub(super) fn all(&self, class: ClassRef) -> Result<()> {
        self.is_declared_if_value_type(self.description.name(), class)?;
        for part in self.description.parts() {
            match part {
                Part::Invoke(declared) => {
                    self.signature(&declared, class.invoke_method(self.vm)?)?;
                }
                Part::Value { name, declared } => self.value_type(name, declared)?,
            }
        }
        Ok(())
    }

    fn signature(&self, declared: &Signature<'_>, method: MethodRef) -> Result<()> {
        let mut real = vec![method.return_type()];
        real.extend(method.parameters());
        let mut same = declared.types().count() == real.len();
        let mut ours = SignatureText::default();
        for (index, passed) in declared.types().enumerate() {
            ours.add(passed.ty.as_str(), passed.by_reference);
            same = same && self.is(passed.ty, passed.by_reference, real[index])?;
        }
        if same {
            return Ok(());
        }
        let mut game = SignatureText::default();
        for ty in real {
            // The runtime's name for a by-reference type has the `&` already.
            game.add(&ty.full_name(self.vm), false);
        }
        self.differs("its signature", ours.finish(), game.finish())
    }

    fn value_type(&self, name: TypeName<'_>, declared: ValueType<'_>) -> Result<()> {
        let class = lookup::class(self.vm, name)?;
        let name = name.as_str();
        if !class.is_value_type() {
            return self.differs(name, "a value type", "a class");
        }
        if let ValueType::Opaque = declared {
            return Ok(());
        }
        if let Some(underlying) = class.underlying_type() {
            let declared = match declared {
                ValueType::Enum(declared) if self.is(declared, false, underlying)? => return Ok(()),
                ValueType::Enum(declared) => declared.as_str(),
                _ => "a struct",
            };
            let game = format!("an enum of {}", underlying.full_name(self.vm));
            return self.differs(name, declared, &game);
        }
        let fields = class.instance_fields(self.vm)?;
        let real = RealStruct {
            name,
            class,
            size: class.value_size(self.vm)?.unwrap_or(0),
            fields: &fields,
        };
        match declared {
            ValueType::Struct(layout, fields) => {
                self.fields(&real, layout.size, fields)?;
                self.explicit_offsets(&real, layout)
            }
            ValueType::Nullable {
                value,
                size,
                decides_registers,
            } => self.nullable(&real, value, size, decides_registers),
            ValueType::Enum(_) | ValueType::Opaque => self.differs(name, "an enum", "a struct"),
        }
    }

    /// Checks a struct's size, and the type and offset of each field.
    fn fields(&self, real: &RealStruct<'_>, size: usize, declared: Fields<'_>) -> Result<()> {
        let offset_of = |field: FieldRef| field.offset().wrapping_sub(OBJECT_HEADER);
        let mut same = size == real.size;
        let mut ours = size_text(size);
        let mut real_fields = real.fields.iter();
        for field in declared {
            add_field_text(&mut ours, field.ty.as_str(), field.name, field.offset);
            // Field names differ between tools and between versions of a game. So a name is a
            // mismatch only if the game has it at another position.
            let is_misplaced = |here: FieldRef| {
                here.name() != field.name
                    && real.fields.iter().any(|other| other.name() == field.name)
            };
            same = same
                && match real_fields.next() {
                    Some(&here) => {
                        field.offset == offset_of(here)
                            && !is_misplaced(here)
                            && self.is(field.ty, false, here.ty())?
                    }
                    None => false,
                };
        }
        if same && real_fields.next().is_none() {
            return Ok(());
        }
        let mut game = size_text(real.size);
        for &field in real.fields {
            let ty = field.ty().full_name(self.vm);
            add_field_text(&mut game, &ty, field.name(), offset_of(field));
        }
        self.differs(real.name, &ours, &game)
    }

    /// Checks that both sides agree on whether the offsets are explicit, where that matters. IL2CPP
    /// pads explicit fields with arrays of bytes, which can move floats to integer registers.
    fn explicit_offsets(&self, real: &RealStruct<'_>, declared: Layout) -> Result<()> {
        const SEQUENTIAL: &str = "sequential fields";
        const EXPLICIT: &str = "explicit offsets (`@`)";
        if !declared.decides_registers {
            return Ok(());
        }
        match (declared.is_explicit, real.class.has_explicit_layout()) {
            (true, false) => self.differs(real.name, EXPLICIT, SEQUENTIAL),
            (false, true) => self.differs(real.name, SEQUENTIAL, EXPLICIT),
            _ => Ok(()),
        }
    }

    /// Checks a `Nullable<value>`, and learns the order of its fields in this game.
    fn nullable(
        &self,
        real: &RealStruct<'_>,
        value: TypeName<'_>,
        size: usize,
        decides_registers: bool,
    ) -> Result<()> {
        let name = real.name;
        let Some(is_value_first) = self.nullable_order(real.fields, value)? else {
            bail!(Unsupported, "this game's `{name}` has an unknown layout");
        };
        // Equal sizes imply equal alignments, and so equal offsets of the second field.
        if size != real.size {
            let value = value.as_str();
            let game = format!("{} bytes: check the `pack` of `{value}`", real.size);
            return self.differs(name, &format!("{size} bytes"), &game);
        }
        let order_matters = Platform::CURRENT.is_some_and(Platform::depends_on_nullable_order);
        if is_value_first && decides_registers && order_matters {
            bail!(
                Unsupported,
                "`{name}` cannot be passed by value in this game: before Unity 2021.2 its fields \
                 are in another order, which on x86-64 puts them in other registers"
            );
        }
        if nullable_is_value_first(is_value_first) != is_value_first {
            bail!(
                Unsupported,
                "a struct's accessor used a `Nullable` before the game had shown its field order: \
                 make a delegate that uses `{name}` first"
            );
        }
        Ok(())
    }

    /// Returns whether the value comes before the flag, or `None` if `fields` are not those two.
    fn nullable_order(&self, fields: &[FieldRef], value: TypeName<'_>) -> Result<Option<bool>> {
        let &[first, second] = fields else {
            return Ok(None);
        };
        let is_value_first = first.name() == "value";
        let value_field = if is_value_first { first } else { second };
        let flag_field = if is_value_first { second } else { first };
        let is_known = flag_field.ty().is_bool() && self.is(value, false, value_field.ty())?;
        Ok(is_known.then_some(is_value_first))
    }

    /// Whether `declared`, passed by reference or not, is the type `real`.
    fn is(&self, declared: TypeName<'_>, by_reference: bool, real: TypeRef) -> Result<bool> {
        match real.class(self.vm)? {
            Some(class) if by_reference == real.is_by_reference() => {
                self.is_class(declared, class, true)
            }
            _ => Ok(false),
        }
    }

    /// Whether `declared` names the class `real`. `is_read` is false behind a pointer, which the
    /// library never follows, so a value type needs no declared layout there.
    fn is_class(&self, declared: TypeName<'_>, real: ClassRef, is_read: bool) -> Result<bool> {
        match declared.shape() {
            Shape::Pointer(pointee) => {
                Ok(real.ty().is_pointer() && self.is_class(pointee, real.element(), false)?)
            }
            Shape::Array { element, rank } => {
                Ok(real.rank() == rank && self.is_class(element, real.element(), is_read)?)
            }
            Shape::Named(_) => match lookup::class(self.vm, declared) {
                Ok(class) if class == real && is_read => {
                    self.is_declared_if_value_type(declared, real)?;
                    Ok(true)
                }
                Ok(class) => Ok(class == real),
                // A mismatch is the more helpful error, because it shows the game's spelling.
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
                Err(error) => Err(error),
            },
        }
    }

    /// Fails if `class` is a struct or an enum for which the description has no part. Generated code
    /// takes such a type for a class, and would read its bytes as a reference.
    fn is_declared_if_value_type(&self, name: TypeName<'_>, class: ClassRef) -> Result<()> {
        let declares_it = |part| matches!(part, Part::Value { name: other, .. } if other == name);
        if class.is_value_type()
            && !class.ty().is_primitive()
            && !self.description.parts().any(declares_it)
        {
            let game = "a struct or an enum: list it under `[types]`";
            return self.differs(name.as_str(), "a class", game);
        }
        Ok(())
    }

    fn differs(&self, what: &str, declared: &str, game: &str) -> Result<()> {
        let name = self.description.name().as_str();
        bail!(
            Mismatch,
            "the declaration of `{name}` differs from the game's in {what}\n  declared: \
             {declared}\n  the game: {game}"
        )
    }
}

/// Builds a signature for an error message, such as `System.Void (System.Int32, System.Byte&)`.
#[derive(Default)]
struct SignatureText {
    text: String,
    /// What goes before the next parameter, or `None` if the result comes next.
    separator: Option<&'static str>,
}

impl SignatureText {
    /// Adds the result the first time, and a parameter after that.
    fn add(&mut self, ty: &str, by_reference: bool) {
        let before = self.separator.unwrap_or_default();
        let mark = if by_reference { "&" } else { "" };
        let is_result = self.separator.is_none();
        let after = if is_result { " (" } else { "" };
        let _ = write!(self.text, "{before}{ty}{mark}{after}");
        self.separator = Some(if is_result { "" } else { ", " });
    }

    fn finish(&mut self) -> &str {
        self.text.push(')');
        &self.text
    }
}

/// Starts a struct's layout for an error message, such as `8 bytes: System.Single x @ 0; ...`.
fn size_text(size: usize) -> String {
    format!("{size} bytes:")
}

fn add_field_text(text: &mut String, ty: &str, name: &str, offset: usize) {
    let _ = write!(text, " {ty} {name} @ {offset};");
}

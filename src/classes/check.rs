//! Comparing a description with what the game really has.

use std::fmt::Write;

use il2cpp_delegates_abi::convention::Platform;
use il2cpp_delegates_abi::description::{Fields, Layout, Part, Signature, TypeName, ValueType};

use super::lookup;
use super::nullable::nullable_is_value_first;
use super::sides::Sides;
use crate::runtime::{ClassRef, ErrorKind, FieldRef, MethodRef, Result, TypeRef, bail};

/// A declared value type's name, and what the game has under that name.
struct RealStruct<'a> {
    name: &'a str,
    class: ClassRef,
    size: usize,
    fields: &'a [FieldRef],
}

/// Each method fails with an error that shows both sides.
impl Sides<'_> {
    /// Checks the described type, whose class is `class`, and every part of its description.
    pub(super) fn check(&self, class: ClassRef) -> Result<()> {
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
            same = same && self.is_passed_as(passed, real[index])?;
        }
        if same {
            return Ok(());
        }
        let mut game = SignatureText::default();
        for ty in real {
            // The runtime's name for a by-reference type has the `&` already.
            game.add(&ty.full_name(self.vm), false);
        }
        self.differs("its signature", ours.finish(), game.finish(), None)
    }

    fn value_type(&self, name: TypeName<'_>, declared: ValueType<'_>) -> Result<()> {
        let class = match lookup::class(self.vm, name) {
            // The game need not have a declared wrapper. Each use of it is then compared as a use of
            // its field.
            Err(error)
                if error.kind() == ErrorKind::NotFound && self.declared_wrapper(name).is_some() =>
            {
                return Ok(());
            }
            found => found?,
        };
        let name = name.as_str();
        if !class.is_value_type() {
            return self.differs(name, "a value type", "a class", Some(class));
        }
        if let ValueType::Opaque = declared {
            return Ok(());
        }
        if let Some(underlying) = class.underlying_type() {
            let declared = match declared {
                ValueType::Enum(declared) if self.is(declared, underlying)? => return Ok(()),
                ValueType::Enum(declared) => declared.as_str(),
                _ => "a struct",
            };
            let game = format!("an enum of {}", underlying.full_name(self.vm));
            return self.differs(name, declared, &game, Some(class));
        }
        let fields = class.instance_fields(self.vm)?;
        let real = RealStruct {
            name,
            class,
            size: class.field_layout(self.vm)?.0,
            fields: &fields,
        };
        match declared {
            ValueType::Struct(layout, fields) => {
                self.fields(&real, layout, fields)?;
                self.explicit_offsets(&real, layout)
            }
            ValueType::Nullable {
                value,
                size,
                decides_registers,
            } => self.nullable(&real, value, size, decides_registers),
            ValueType::Enum(_) | ValueType::Opaque => {
                self.differs(name, "an enum", "a struct", Some(class))
            }
        }
    }

    /// Checks a struct's size, and the type and offset of each field.
    fn fields(&self, real: &RealStruct<'_>, layout: Layout, declared: Fields<'_>) -> Result<()> {
        if layout.size == real.size && self.has_fields(layout, declared.clone(), real.fields)? {
            return Ok(());
        }
        let mut ours = size_text(layout.size);
        for field in declared {
            add_field_text(&mut ours, field.ty.as_str(), field.name, field.offset);
        }
        let mut game = size_text(real.size);
        for &field in real.fields {
            let ty = field.ty().full_name(self.vm);
            add_field_text(&mut game, &ty, field.name(), field.unboxed_offset());
        }
        self.differs(real.name, &ours, &game, Some(real.class))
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
            (true, false) => self.differs(real.name, EXPLICIT, SEQUENTIAL, Some(real.class)),
            (false, true) => self.differs(real.name, SEQUENTIAL, EXPLICIT, Some(real.class)),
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
            let class = lookup::class(self.vm, value)?;
            let value = value.as_str();
            let game = format!("{} bytes: check the `pack` of `{value}`", real.size);
            return self.differs(name, &format!("{size} bytes"), &game, Some(class));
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
        let is_known = flag_field.ty().is_bool() && self.is(value, value_field.ty())?;
        Ok(is_known.then_some(is_value_first))
    }

    /// Whether `declared` is exactly the type `real`.
    fn is(&self, declared: TypeName<'_>, real: TypeRef) -> Result<bool> {
        match real.class(self.vm)? {
            Some(class) => self.is_class(declared, class, true),
            None => Ok(false),
        }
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

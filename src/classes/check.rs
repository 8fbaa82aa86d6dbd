//! Checking each part of a description against what the game really has.

use il2cpp_delegates_abi::convention::Platform;
use il2cpp_delegates_abi::description::{Part, Signature, TypeName, ValueType};

use super::lookup;
use super::mismatch::Difference;
use super::nullable::nullable_is_value_first;
use super::sides::Sides;
use crate::runtime::{ClassRef, ErrorKind, MethodRef, Result, TypeRef, bail};

impl Sides<'_> {
    /// Checks the described type, whose class is `class`, and every part of its description.
    pub(super) fn check(&self, class: ClassRef) -> Result<()> {
        self.is_declared_if_value_type(self.description.name(), class)?;
        for part in self.description.parts() {
            match part {
                Part::Invoke(declared) => {
                    let invoke = class.invoke_method(self.vm)?;
                    if !self.has_signature(&declared, invoke)? {
                        return Err(self.mismatch(Difference::Signature(&declared, invoke)));
                    }
                }
                Part::Value { name, declared } => self.check_value_type(name, declared)?,
            }
        }
        Ok(())
    }

    fn has_signature(&self, declared: &Signature<'_>, invoke: MethodRef) -> Result<bool> {
        let mut parameters = invoke.parameters();
        let mut next = Some(invoke.return_type());
        for passed in declared.types() {
            match next {
                Some(real) if self.is_passed_as(passed, real)? => next = parameters.next(),
                _ => return Ok(false),
            }
        }
        Ok(next.is_none())
    }

    pub(super) fn check_value_type(
        &self,
        name: TypeName<'_>,
        declared: ValueType<'_>,
    ) -> Result<()> {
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
        if class.is_value_type() && self.is_value_type(name, declared, class)? {
            return Ok(());
        }
        Err(self.mismatch(Difference::Type(name, class)))
    }

    /// Whether the game's value type `class`, which is called `name`, is as declared.
    fn is_value_type(&self, name: &str, declared: ValueType<'_>, class: ClassRef) -> Result<bool> {
        let real_size = class.field_layout(self.vm)?.0;
        match (declared, class.underlying_type()) {
            (ValueType::Opaque, _) => Ok(true),
            (ValueType::Enum(declared), Some(underlying)) => self.is(declared, underlying),
            (ValueType::Struct(layout, fields), None) => {
                // IL2CPP pads explicit fields with arrays of bytes, which can move floats to integer
                // registers.
                let may_move_floats =
                    layout.decides_registers && layout.is_explicit != class.has_explicit_layout();
                Ok(layout.size == real_size
                    && !may_move_floats
                    && self.has_fields(layout, fields, class)?)
            }
            (
                ValueType::Nullable {
                    value,
                    size,
                    decides_registers,
                },
                None,
            ) => {
                self.check_nullable(name, class, value, decides_registers)?;
                // Equal sizes imply equal alignments, and so equal offsets of the second field.
                Ok(size == real_size)
            }
            _ => Ok(false),
        }
    }

    /// Checks that `class` is a `Nullable<value>` that the library can use, and learns the order of
    /// its fields in this game.
    fn check_nullable(
        &self,
        name: &str,
        class: ClassRef,
        value: TypeName<'_>,
        decides_registers: bool,
    ) -> Result<()> {
        let Some(is_value_first) = self.nullable_order(class, value)? else {
            bail!(Unsupported, "this game's `{name}` has an unknown layout");
        };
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

    /// Returns whether the value comes before the flag, or `None` if the fields are not those two.
    fn nullable_order(&self, class: ClassRef, value: TypeName<'_>) -> Result<Option<bool>> {
        let mut fields = class.instance_fields();
        let (Some(first), Some(second), None) = (
            fields.next(self.vm)?,
            fields.next(self.vm)?,
            fields.next(self.vm)?,
        ) else {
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

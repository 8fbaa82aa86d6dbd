//! Deciding whether a declared type and one of the game's types agree.
//!
//! They agree if they are the same type, or become the same type when wrappers are removed. A
//! *wrapper* is a struct that has one field and is no larger than that field. What is left must be
//! the same type by name, so a reference stays a reference, a `bool` a `bool` and an enum that enum.

use il2cpp_delegates_abi::convention::{Wrapped, wrapper_is_passed_alike};
use il2cpp_delegates_abi::description::{Fields, Layout, Passed, Shape, TypeName};
use il2cpp_delegates_abi::overlap::Overlap;

use super::lookup;
use super::mismatch::Difference;
use super::sides::Sides;
use crate::runtime::{ClassRef, ErrorKind, FieldRef, Result, TypeRef};

/// Where the two types that are compared occur.
#[derive(Clone, Copy)]
struct Place {
    /// Whether they are fields, rather than whole parameters or results.
    is_field: bool,
    /// Whether their layout can decide which registers carry a value.
    decides_registers: bool,
}

impl Sides<'_> {
    /// Whether a declared parameter or result agrees with the game's.
    pub(super) fn is_passed_as(
        &self,
        declared: Passed<TypeName<'_>>,
        real: TypeRef,
    ) -> Result<bool> {
        let by_reference = real.is_by_reference();
        let Some(real) = real
            .class(self.vm)?
            .filter(|_| by_reference == declared.by_reference)
        else {
            return Ok(false);
        };
        let place = Place {
            is_field: false,
            decides_registers: !by_reference,
        };
        let Some((common, was_wrapped)) = self.common_type(declared.ty, real, place)? else {
            return Ok(false);
        };
        Ok(!was_wrapped
            || by_reference
            || wrapper_is_passed_alike(Wrapped {
                size: common.field_layout(self.vm)?.0,
                is_value_type: common.is_value_type(),
                is_float: common.ty().is_float(),
                is_nullable: common.name() == "Nullable`1",
            }))
    }

    /// Whether a struct's declared fields agree with the game's, in order. One side may have extra
    /// fields if [`Overlap`] finds them harmless.
    pub(super) fn has_fields(
        &self,
        layout: Layout,
        mut declared: Fields<'_>,
        real: ClassRef,
    ) -> Result<bool> {
        let place = Place {
            is_field: true,
            decides_registers: layout.decides_registers,
        };
        let mut overlap = Overlap::default();
        let mut game_has_extra = false;
        let mut next = declared.next();
        let mut fields = real.instance_fields();
        while let Some(here) = fields.next(self.vm)? {
            let Some(class) = here.ty().class_by_value(self.vm)? else {
                return Ok(false);
            };
            let is_shared = match next {
                Some(field)
                    if field.offset == here.unboxed_offset()
                        && !self.is_misplaced(field.name, here, real)? =>
                {
                    self.common_type(field.ty, class, place)?.is_some()
                }
                _ => false,
            };
            overlap.add(is_shared, here.unboxed_offset(), self.integer_size(class)?);
            game_has_extra |= !is_shared;
            if is_shared {
                next = declared.next();
            }
        }
        while let Some(field) = next {
            // If both sides have extra fields, those are the same fields declared wrongly.
            let (Ok(class), false) = (lookup::class(self.vm, field.ty), game_has_extra) else {
                return Ok(false);
            };
            overlap.add(false, field.offset, self.integer_size(class)?);
            next = declared.next();
        }
        Ok(overlap.is_harmless(layout.size))
    }

    /// Whether the game's struct has a field called `name` other than `here`. Names differ between
    /// tools and between versions of a game, so that is the only way in which a name is a mismatch.
    fn is_misplaced(&self, name: &str, here: FieldRef, real: ClassRef) -> Result<bool> {
        if here.name() == name {
            return Ok(false);
        }
        let mut fields = real.instance_fields();
        while let Some(other) = fields.next(self.vm)? {
            if other.name() == name {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns the size of an integer type, or 0 for any other type.
    fn integer_size(&self, class: ClassRef) -> Result<usize> {
        match class.ty().is_integer() {
            true => Ok(class.field_layout(self.vm)?.0),
            false => Ok(0),
        }
    }

    /// Removes wrappers until both types are the same. Returns that type, and whether any wrapper
    /// was removed.
    ///
    /// In a signature only one side may lose wrappers. Parameters have no names or offsets, so their
    /// types are all that shows two different handles in the wrong order.
    fn common_type<'a>(
        &'a self,
        mut declared: TypeName<'a>,
        real: ClassRef,
        place: Place,
    ) -> Result<Option<(ClassRef, bool)>> {
        let mut is_unwrapped = false;
        loop {
            let mut candidate = Some(real);
            while let Some(class) = candidate {
                if self.is_class(declared, class, true)? {
                    return Ok(Some((class, is_unwrapped || class != real)));
                }
                if is_unwrapped && !place.is_field {
                    break;
                }
                candidate = self.wrapped_by(class, place)?;
            }
            let size = real.field_layout(self.vm)?.0;
            // IL2CPP implements explicit offsets with unions, which the library does not rely on to
            // keep floats in their registers. Here and in `wrapped_by`, such a struct is no wrapper.
            match self.declared_wrapper(declared) {
                Some((layout, field))
                    if layout.size == size && !(layout.is_explicit && layout.decides_registers) =>
                {
                    declared = field.ty;
                }
                _ => return Ok(None),
            }
            is_unwrapped = true;
        }
    }

    /// Returns the class of the one field of `class`, if the game's `class` is a wrapper.
    fn wrapped_by(&self, class: ClassRef, place: Place) -> Result<Option<ClassRef>> {
        if !class.needs_declaration() || class.underlying_type().is_some() {
            return Ok(None);
        }
        let mut fields = class.instance_fields();
        let (Some(field), None) = (fields.next(self.vm)?, fields.next(self.vm)?) else {
            return Ok(None);
        };
        let Some(inner) = field.ty().class_by_value(self.vm)? else {
            return Ok(None);
        };
        let may_move_floats =
            place.decides_registers && class.has_explicit_layout() && !inner.ty().is_integer();
        let has_same_size = inner.field_layout(self.vm)?.0 == class.field_layout(self.vm)?.0;
        Ok((has_same_size && !may_move_floats).then_some(inner))
    }

    /// Whether `declared` names the class `real`. `is_read` is false behind a pointer, which the
    /// library never follows, so a value type needs no declared layout there.
    pub(super) fn is_class(
        &self,
        declared: TypeName<'_>,
        real: ClassRef,
        is_read: bool,
    ) -> Result<bool> {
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
    pub(super) fn is_declared_if_value_type(
        &self,
        name: TypeName<'_>,
        class: ClassRef,
    ) -> Result<()> {
        if class.needs_declaration() && self.declared(name.as_str()).is_none() {
            return Err(self.mismatch(Difference::Type(name.as_str(), class)));
        }
        Ok(())
    }
}

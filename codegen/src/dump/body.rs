//! Reads the body of one type in a dump: its fields, its constants or its `Invoke` method.

use std::collections::HashSet;

use super::dialect::Dialect;
use super::header::{Header, Kind};
use super::members::FieldLine;
use super::place::Place;
use super::spelling;
use crate::diagnostics::Problem;
use crate::primitive::Primitive;
use crate::rust::Scope;
use crate::syntax::{self, Field, Parsed, Shape, Text, last_segment};

impl Header<'_> {
    /// Parses the body of this type. If it is the struct behind a `fixed` buffer, `length` is the
    /// number of elements.
    pub(super) fn shape(
        &self,
        place: &Place<'_>,
        dialect: Dialect,
        length: Option<usize>,
    ) -> Parsed<Shape> {
        if self.kind != Kind::Class {
            self.check_is_whole()?;
        }
        match self.kind {
            Kind::Class => Ok(Shape::Class),
            _ if self.repeats_a_type_parameter(place) => Err(Problem::unplaced(
                "two of its type parameters have the same name",
            )),
            Kind::Delegate => self.delegate(),
            _ if !dialect.lists_fields => Err(Problem::unplaced("the dump lists no fields")
                .help("make the dump with the setting `DumpField` on")),
            Kind::Struct => self.structure(dialect, length),
            Kind::Enum => self.enumeration(),
        }
    }

    /// Fails if the dump does not have all of this type's body.
    pub(super) fn check_is_whole(&self) -> Parsed<()> {
        if self.body.is_none() {
            return Err(Problem::unplaced("it ends before its closing brace"));
        }
        if self.ends_in_failure() {
            return Err(Problem::unplaced(
                "the tool that made the dump failed in this type",
            ));
        }
        Ok(())
    }

    /// Returns whether an obfuscator has given two type parameters one name. C# itself lets a nested
    /// type's parameter hide an outer type's, and the name then means the later one.
    fn repeats_a_type_parameter(&self, place: &Place<'_>) -> bool {
        let is_from_csharp = |name| place.is_nested() && spelling::is_declarable(name);
        let mut names = HashSet::new();
        self.type_parameter_names()
            .any(|name| !names.insert(name) && !is_from_csharp(name))
    }

    fn instance_fields(&self) -> Parsed<Vec<Field>> {
        // An obfuscator can give several fields one name, so the later ones are numbered.
        let mut names = Scope::default();
        let field = |FieldLine { code, offset }| {
            let field = syntax::field(Text::unplaced(&spelling::line(code)))
                .map_err(|problem| problem.note(format!("in `{code}`")))?;
            Ok(Field {
                offset,
                name: names.claim(&field.name),
                ..field
            })
        };
        let lines = self.field_lines().filter(FieldLine::is_instance);
        lines.map(field).collect()
    }

    fn delegate(&self) -> Parsed<Shape> {
        let invoke = self.member_lines().find(|line| line.contains(" Invoke("));
        let invoke = invoke.ok_or_else(|| Problem::unplaced("it has no `Invoke` method"))?;
        syntax::signature(Text::unplaced(&spelling::line(invoke))).map(Shape::Delegate)
    }

    fn enumeration(&self) -> Parsed<Shape> {
        let value = self.instance_fields()?.into_iter().next();
        let value = value.ok_or_else(|| Problem::unplaced("it has no `value__` field"))?;
        let constants = self.field_lines().filter_map(|line| line.constant());
        Ok(Shape::Enum {
            underlying: value.ty,
            constants: constants.collect(),
        })
    }

    fn structure(&self, dialect: Dialect, length: Option<usize>) -> Parsed<Shape> {
        let mut fields = self.instance_fields()?;
        for field in &mut fields {
            field.offset = (field.offset).and_then(|it| it.checked_sub(dialect.struct_start));
        }
        // Offsets are dropped unless they describe the 64-bit layout. The dump gives every field of
        // a generic struct the offset 0. The offsets of a 32-bit build are kept only if they are
        // out of order or equal, because that shows an explicit layout, which is the same in every
        // build.
        let in_order = fields.is_sorted_by(|a, b| a.offset < b.offset);
        if self.arity() > 0
            || dialect.is_32_bit && in_order
            || fields.iter().any(|field| field.offset.is_none())
        {
            fields.iter_mut().for_each(|field| field.offset = None);
        }
        let size = length.and_then(|length| element_size(&fields)?.checked_mul(length));
        if size.is_none() && self.name.contains("__FixedBuffer") {
            return Err(Problem::unplaced(
                "the dump does not give the length of this `fixed` buffer",
            )
            .help("list the buffer's struct under `[types]`, with its one field and its `size`"));
        }
        Ok(Shape::Struct {
            fields,
            size: size.or_else(|| self.size_in_name()),
            pack: None,
        })
    }

    /// Returns the size of a struct that the C# compiler made to hold an array's initial contents.
    fn size_in_name(&self) -> Option<usize> {
        let digits = last_segment(self.name).strip_prefix("__StaticArrayInitTypeSize=")?;
        digits.parse().ok()
    }
}

/// Returns the size of the one field of the struct behind a `fixed` buffer.
fn element_size(fields: &[Field]) -> Option<usize> {
    let [element] = fields else { return None };
    Some(Primitive::named(&element.ty.core().path)?.size)
}

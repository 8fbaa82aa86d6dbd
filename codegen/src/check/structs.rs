//! Structs: their fields, and the structs that those hold in turn.

use super::items::{Progress, not_void, too_deep, too_many_types};
use super::{Checker, layout};
use crate::catalog::Context;
use crate::diagnostics::{Problem, Span};
use crate::limits;
use crate::model::{FIXED_ELEMENT, Field, ItemId, Kind, Ty};
use crate::syntax::{self, Name, Parsed, Type};

impl Checker<'_> {
    pub(super) fn structure(
        &mut self,
        name: &Name,
        written: &[syntax::Field],
        size: Option<usize>,
        pack: Option<usize>,
        context: Context<'_>,
        depth: usize,
    ) -> Parsed<Kind> {
        self.budget = self
            .budget
            .checked_sub(1)
            .ok_or_else(|| too_many_types(name.span))?;
        if depth > limits::STRUCT_NESTING {
            return Err(too_deep(name));
        }
        if written.len() > limits::FIELDS {
            return Err(Problem::new(
                name.span,
                format!("a struct may have at most {} fields", limits::FIELDS),
            ));
        }
        let by_hand = matches!(context, Context::File);
        let mut fields = Vec::new();
        for field in written {
            match self.field(name, field, context, depth) {
                Ok(field) => fields.push(field),
                Err(problem) if by_hand => self.problems.push(problem),
                Err(problem) => return Err(problem),
            }
        }
        let is_invalid = |id: ItemId| matches!(self.model.items[id].kind, Kind::Invalid);
        if fields.len() < written.len()
            || fields
                .iter()
                .filter_map(|field| field.ty.inline_item())
                .any(is_invalid)
        {
            return Ok(Kind::Invalid);
        }
        if let Some((inner, reason)) = fields.iter().find_map(|field| self.model.opaque(&field.ty))
        {
            let message = format!("`{}` holds `{}`", name.csharp(), inner.name.csharp());
            return Ok(Kind::Opaque(Problem::unplaced(message).because(reason)));
        }
        layout::arrange(&self.model, name, fields, written, size, pack, by_hand).map(Kind::Struct)
    }

    fn field(
        &mut self,
        owner: &Name,
        field: &syntax::Field,
        context: Context<'_>,
        depth: usize,
    ) -> Parsed<Field> {
        let written = self.catalog.resolve(&field.ty, context)?;
        self.catalog.expansion.add(field.name.len());
        let ty = not_void(self.lower(&written)?, written.span(), "a field")?;
        if let Some(id) = ty.inline_item() {
            self.define(id, depth + 1);
            if matches!(self.progress[id], Progress::Started) {
                let message = format!("`{}` contains itself", self.model.items[id].name.csharp());
                return Err(Problem::new(written.span(), message)
                    .note(format!(
                        "through the field `{}` of `{}`",
                        field.name,
                        owner.csharp()
                    ))
                    .help("only a class, an array or a pointer can lead back to a struct"));
            }
        }
        let lowered = Field {
            name: field.name.clone(),
            written,
            ty,
            offset: 0,
        };
        match field.fixed {
            Some(length) => self.fixed_buffer(owner, lowered, length, field.span),
            None => Ok(lowered),
        }
    }

    /// Turns `element` into a field of the struct that C# makes for `fixed T name[length]`.
    fn fixed_buffer(
        &mut self,
        owner: &Name,
        element: Field,
        length: usize,
        span: Span,
    ) -> Parsed<Field> {
        let (Ty::Primitive(primitive), 1..) = (&element.ty, length) else {
            return Err(Problem::new(
                span,
                "a `fixed` buffer holds one or more numbers",
            ));
        };
        let size = primitive.size.saturating_mul(length);
        let path = format!("{}.<{}>e__FixedBuffer", owner.path, element.name);
        let buffer = Name {
            path,
            definition: None,
            span,
            ..owner.clone()
        };
        self.catalog
            .expansion
            .add_type(&Type::Named(buffer.clone()));
        let name = element.name.clone();
        let element = Field {
            name: FIXED_ELEMENT.to_owned(),
            ..element
        };
        let structure = layout::arrange(
            &self.model,
            &buffer,
            vec![element],
            &[],
            Some(size),
            None,
            true,
        )?;
        let id = self.intern(&buffer);
        (self.model.items[id].kind, self.progress[id]) =
            (Kind::Struct(structure), Progress::Done(1));
        Ok(Field {
            name,
            written: Type::Named(buffer),
            ty: Ty::Item(id),
            offset: 0,
        })
    }
}

//! The members of one type of a dump.

use super::{Body, Dump, Kind};
use crate::diagnostics::{Problem, Span};
use crate::syntax::{self, Constant, Field, Shape, Text};

/// A field's line, split at its semicolon.
struct FieldLine<'a> {
    code: &'a str,
    offset: Option<usize>,
}

impl FieldLine<'_> {
    fn has_modifier(&self, modifier: &str) -> bool {
        self.code.rsplit(' ').skip(2).any(|word| word == modifier)
    }

    fn is_instance(&self) -> bool {
        !self.has_modifier("const") && !self.has_modifier("static")
    }

    /// `public const Side Left = -1`.
    fn constant(&self) -> Option<Constant> {
        let (declaration, value) = self
            .code
            .split_once(" = ")
            .filter(|_| self.has_modifier("const"))?;
        let name = declaration
            .rsplit(' ')
            .next()?
            .replace(|c| !syntax::is_name_char(c), "_");
        Some(Constant {
            name,
            value: value.trim().parse().ok()?,
            span: Span::default(),
        })
    }
}

impl Dump<'_> {
    pub fn shape(&self, body: &Body) -> Result<Shape, Problem> {
        let shape = match body.kind {
            Kind::Class => Ok(Shape::Class),
            _ if body.members.is_none() => {
                Err(Problem::unplaced("it ends before its closing brace"))
            }
            Kind::Delegate => self.delegate(body),
            Kind::Struct => self.structure(body),
            Kind::Enum => self.enumeration(body),
        };
        shape.map_err(|cause| {
            let name = &self.text[body.name.clone()];
            Problem::unplaced(format!(
                "cannot use `{name}` from the dump ({})",
                self.place(body)
            ))
            .because(&cause)
        })
    }

    pub(super) fn first_offset(&self, body: &Body) -> Option<usize> {
        self.fields(body).find(FieldLine::is_instance)?.offset
    }

    /// The lines that are neither attributes nor comments.
    fn members(&self, body: &Body) -> impl Iterator<Item = &str> {
        let lines = self.text[body.members.clone().unwrap_or_default()]
            .lines()
            .map(str::trim);
        lines.filter(|line| !line.starts_with(['[', '/', '|', '*', '{']))
    }

    fn fields(&self, body: &Body) -> impl Iterator<Item = FieldLine<'_>> {
        // A property ends in a brace, even the bare `set; }` that some versions print.
        self.members(body)
            .filter(|line| !line.ends_with('}'))
            .filter_map(|line| {
                let (code, comment) = line
                    .split_once(';')
                    .filter(|(code, _)| !code.contains(['(', '{']))?;
                let digits = comment.trim().strip_prefix("// 0x");
                let offset = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
                Some(FieldLine {
                    code,
                    offset: offset.map(|offset| offset as usize),
                })
            })
    }

    fn delegate(&self, body: &Body) -> Result<Shape, Problem> {
        let invoke = self.members(body).find(|line| line.contains(" Invoke("));
        let invoke = invoke.ok_or_else(|| Problem::unplaced("it has no `Invoke` method"))?;
        syntax::signature(Text::unplaced(invoke)).map(Shape::Delegate)
    }

    fn instance_fields(&self, body: &Body) -> Result<Vec<Field>, Problem> {
        let field = |FieldLine { code, offset }| {
            let field = syntax::field(Text::unplaced(code));
            field
                .map(|field| Field { offset, ..field })
                .map_err(|e| e.note(format!("in `{code}`")))
        };
        self.fields(body)
            .filter(FieldLine::is_instance)
            .map(field)
            .collect()
    }

    fn structure(&self, body: &Body) -> Result<Shape, Problem> {
        let mut fields = self.instance_fields(body)?;
        // A generic struct shows every offset as 0, and those of a 32-bit build matter only
        // where they show that fields overlap.
        let in_order = fields.is_sorted_by(|a, b| a.offset < b.offset);
        if body.is_generic
            || self.is_32_bit && in_order
            || fields.iter().any(|field| field.offset.is_none())
        {
            fields.iter_mut().for_each(|field| field.offset = None);
        }
        let name = &self.text[body.name.clone()];
        let size = self.buffer_sizes.get(name).copied();
        if size.is_none() && name.contains("__FixedBuffer") {
            return Err(Problem::unplaced(
                "the dump does not give the length of this `fixed` buffer",
            )
            .help("list the buffer's struct under `[types]`, with its one field and its `size`"));
        }
        Ok(Shape::Struct {
            fields,
            size,
            pack: None,
        })
    }

    fn enumeration(&self, body: &Body) -> Result<Shape, Problem> {
        let value = self.instance_fields(body)?.into_iter().next();
        let value = value.ok_or_else(|| Problem::unplaced("it has no `value__` field"))?;
        let constants = self
            .fields(body)
            .filter_map(|line| line.constant())
            .collect();
        Ok(Shape::Enum {
            underlying: value.ty,
            constants,
        })
    }
}

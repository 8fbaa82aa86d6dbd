//! Reads the body of one type in a dump: its fields, its constants or its `Invoke` method.

use super::header::{Header, Kind};
use crate::diagnostics::{Problem, Span};
use crate::syntax::{self, Constant, Field, Shape, Text};

/// The line that declares a field.
struct FieldLine<'a> {
    /// The text before the semicolon.
    code: &'a str,
    /// The offset in the comment after the semicolon.
    offset: Option<usize>,
}

impl FieldLine<'_> {
    fn has_modifier(&self, modifier: &str) -> bool {
        self.code.rsplit(' ').skip(2).any(|word| word == modifier)
    }

    fn is_instance(&self) -> bool {
        !self.has_modifier("const") && !self.has_modifier("static")
    }

    /// Reads the line as an enum constant, such as `public const Side Left = -1`.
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

impl Header<'_> {
    /// Parses the body of this type. `is_32_bit` says whether the dump's offsets come from a 32-bit
    /// build. `size` is the size of this type if it is the struct behind a `fixed` buffer.
    pub(super) fn shape(&self, is_32_bit: bool, size: Option<usize>) -> Result<Shape, Problem> {
        match self.kind {
            Kind::Class => Ok(Shape::Class),
            _ if self.body.is_none() => Err(Problem::unplaced("it ends before its closing brace")),
            Kind::Delegate => self.delegate(),
            Kind::Struct => self.structure(is_32_bit, size),
            Kind::Enum => self.enumeration(),
        }
    }

    /// Returns the offset of the first instance field.
    pub(super) fn first_offset(&self) -> Option<usize> {
        self.field_lines().find(FieldLine::is_instance)?.offset
    }

    /// Returns the lines of the body that are neither attributes nor comments.
    fn member_lines(&self) -> impl Iterator<Item = &str> {
        let lines = self.body.unwrap_or_default().lines().map(str::trim);
        lines.filter(|line| !line.starts_with(['[', '/', '|', '*', '{']))
    }

    fn field_lines(&self) -> impl Iterator<Item = FieldLine<'_>> {
        // A property's line ends in a brace. So does the stray `set; }` that some versions of the
        // tool print on a line by itself.
        self.member_lines()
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

    fn instance_fields(&self) -> Result<Vec<Field>, Problem> {
        let field = |FieldLine { code, offset }| {
            let field = syntax::field(Text::unplaced(code));
            field
                .map(|field| Field { offset, ..field })
                .map_err(|e| e.note(format!("in `{code}`")))
        };
        self.field_lines()
            .filter(FieldLine::is_instance)
            .map(field)
            .collect()
    }

    fn delegate(&self) -> Result<Shape, Problem> {
        let invoke = self.member_lines().find(|line| line.contains(" Invoke("));
        let invoke = invoke.ok_or_else(|| Problem::unplaced("it has no `Invoke` method"))?;
        syntax::signature(Text::unplaced(invoke)).map(Shape::Delegate)
    }

    fn enumeration(&self) -> Result<Shape, Problem> {
        let value = self.instance_fields()?.into_iter().next();
        let value = value.ok_or_else(|| Problem::unplaced("it has no `value__` field"))?;
        let constants = self
            .field_lines()
            .filter_map(|line| line.constant())
            .collect();
        Ok(Shape::Enum {
            underlying: value.ty,
            constants,
        })
    }

    fn structure(&self, is_32_bit: bool, size: Option<usize>) -> Result<Shape, Problem> {
        let mut fields = self.instance_fields()?;
        // Offsets are dropped unless they describe the 64-bit layout. The dump gives every field of
        // a generic struct the offset 0. The offsets of a 32-bit build are kept only if they are
        // out of order or equal, because that shows an explicit layout, which is the same in every
        // build.
        let in_order = fields.is_sorted_by(|a, b| a.offset < b.offset);
        if !self.type_parameters.is_empty()
            || is_32_bit && in_order
            || fields.iter().any(|field| field.offset.is_none())
        {
            fields.iter_mut().for_each(|field| field.offset = None);
        }
        if size.is_none() && self.name.contains("__FixedBuffer") {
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
}

//! Splits the body of a type in a dump into the lines of its members.

use super::attribute::Attribute;
use super::header::Header;
use crate::diagnostics::Span;
use crate::syntax::{self, Constant};

/// The line that declares a member.
pub(super) struct MemberLine<'a> {
    pub text: &'a str,
    pub is_compiler_generated: bool,
}

impl MemberLine<'_> {
    /// Returns whether this is a property's line, or the stray end of one.
    pub fn is_property(&self) -> bool {
        self.text.ends_with("; }")
    }
}

/// The line that declares a field.
pub(super) struct FieldLine<'a> {
    /// The text before the semicolon.
    pub code: &'a str,
    /// The offset in the comment after the semicolon.
    pub offset: Option<usize>,
}

impl<'a> FieldLine<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let (code, comment) = line.split_once(';')?;
        // A property's line ends in a brace. So does the stray `set; }` that some versions of the
        // tool print on a line by itself.
        if line.ends_with('}') || code.contains(['(', '{']) {
            return None;
        }
        let digits = comment.trim().strip_prefix("// 0x");
        let offset = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        Some(Self {
            code,
            offset: offset.map(|offset| offset as usize),
        })
    }

    fn has_modifier(&self, modifier: &str) -> bool {
        self.code.rsplit(' ').skip(2).any(|word| word == modifier)
    }

    pub fn is_instance(&self) -> bool {
        !self.has_modifier("const") && !self.has_modifier("static")
    }

    /// Reads the line as an enum constant, such as `public const Side Left = -1`.
    pub fn constant(&self) -> Option<Constant> {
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
    /// Returns the lines of the body that are neither attributes nor comments.
    pub(super) fn member_lines(&self) -> impl Iterator<Item = &str> {
        self.attributed_lines().map(|line| line.text)
    }

    /// Like [`Self::member_lines`], with what the attributes before each line say.
    pub(super) fn attributed_lines(&self) -> impl Iterator<Item = MemberLine<'_>> {
        let lines = self.body.unwrap_or_default().lines().map(str::trim_ascii);
        let mut attribute = Attribute::default();
        let mut is_compiler_generated = false;
        lines.filter_map(move |line| match line.as_bytes() {
            _ if attribute.continues_on(line) => None,
            [b'[', ..] => {
                attribute.start(line);
                is_compiler_generated |= line.starts_with("[CompilerGenerated");
                None
            }
            [] | [b'/' | b'|' | b'*' | b'{', ..] => None,
            _ => Some(MemberLine {
                text: line,
                is_compiler_generated: std::mem::take(&mut is_compiler_generated),
            }),
        })
    }

    pub(super) fn field_lines(&self) -> impl Iterator<Item = FieldLine<'_>> {
        self.member_lines().filter_map(FieldLine::parse)
    }

    pub(super) fn has_fields(&self) -> bool {
        self.field_lines().next().is_some()
    }

    /// Returns the offset of the first instance field.
    pub(super) fn first_offset(&self) -> Option<usize> {
        self.field_lines().find(FieldLine::is_instance)?.offset
    }

    /// Returns whether the tool failed partway through the body. It then ends the body with its
    /// error in a comment, whereas an ordinary comment closes on an indented line of its own.
    pub(super) fn ends_in_failure(&self) -> bool {
        let body = self.body.unwrap_or_default().trim_ascii_end();
        body.strip_suffix("*/")
            .is_some_and(|rest| !rest.ends_with(['\t', ' ']))
    }
}

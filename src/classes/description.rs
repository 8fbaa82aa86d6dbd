//! Reading the descriptions that the generator writes.
//!
//! A description is one string, so that it needs no relocation. `;` separates its parts and `|`
//! the words of a part. The first part names a type; the others are, in any number:
//!
//! ```text
//! invoke|RETURN|PARAMETER|...
//! struct|NAME|SIZE|TYPE|FIELD|OFFSET|...      also `explicit`, for declared offsets
//! enum|NAME|UNDERLYING
//! nullable|NAME|VALUE|SIZE
//! opaque|NAME
//! ```
//!
//! A digit after a struct's kind is its `Pack`. A `!` after that marks a layout that decides which
//! registers carry a parameter. Names are spelt as `il2cpp_type_get_name` spells them, with an
//! optional `@Assembly` before any generic arguments.

use std::ffi::{CStr, c_char};

/// A description in the mod's read-only data. One word, to keep call sites short.
#[derive(Clone, Copy)]
pub(crate) struct Description(*const c_char);

impl Description {
    #[inline(always)]
    pub(crate) const fn new(text: &'static CStr) -> Self {
        Self(text.as_ptr())
    }

    fn text(self) -> Words<'static> {
        // SAFETY: it came from a `&'static CStr`.
        let text = unsafe { CStr::from_ptr(self.0) }.to_str();
        Words::new(text.unwrap_or_default(), b';')
    }

    pub(crate) fn name(self) -> &'static str {
        self.text().word()
    }

    pub(super) fn parts(self) -> impl Iterator<Item = Words<'static>> {
        self.text().skip(1).map(|part| Words::new(part, b'|'))
    }

    /// The structs whose layout decides which registers carry them.
    pub(crate) fn float_structs(self) -> impl Iterator<Item = &'static str> {
        self.parts().filter_map(|mut part| {
            let kind = part.word();
            (kind.ends_with('!') && kind != "nullable!").then(|| part.word())
        })
    }

    /// Whether a part declares `name` as a value type.
    pub(super) fn has_layout_of(self, name: &str) -> bool {
        self.parts()
            .any(|mut part| part.word() != "invoke" && part.word() == name)
    }
}

/// Splits at an ASCII separator, except within `<...>` or `[...]`.
#[derive(Clone)]
pub(super) struct Words<'a> {
    rest: &'a str,
    separator: u8,
}

impl<'a> Words<'a> {
    pub(super) fn new(text: &'a str, separator: u8) -> Self {
        Self {
            rest: text,
            separator,
        }
    }

    /// The next word, or an empty one at the end.
    #[inline(never)]
    pub(super) fn word(&mut self) -> &'a str {
        let mut depth = 0;
        let end = self.rest.bytes().position(|byte| {
            depth +=
                i32::from(matches!(byte, b'<' | b'[')) - i32::from(matches!(byte, b'>' | b']'));
            byte == self.separator && depth == 0
        });
        let end = end.unwrap_or(self.rest.len());
        let word = self.rest.get(..end).unwrap_or_default();
        self.rest = self.rest.get(end + 1..).unwrap_or_default();
        word
    }

    pub(super) fn rest(&self) -> &'a str {
        self.rest
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        (!self.rest.is_empty()).then(|| self.word())
    }
}

/// The outermost construction of a type's name.
#[derive(Debug, PartialEq)]
pub(super) enum Shape<'a> {
    Pointer(&'a str),
    Array {
        element: &'a str,
        rank: usize,
    },
    /// `assembly` and `arguments` may be empty.
    Named {
        path: &'a str,
        assembly: &'a str,
        arguments: &'a str,
    },
}

impl<'a> Shape<'a> {
    pub(super) fn of(name: &'a str) -> Self {
        let bytes = name.as_bytes();
        let before = |end: usize| name.get(..end).unwrap_or_default();
        let (mut head, mut arguments) = (name, "");
        match bytes.last() {
            Some(b'*') => return Self::Pointer(before(name.len() - 1)),
            Some(b']') => {
                let open = bytes.iter().rposition(|&byte| byte == b'[').unwrap_or(0);
                return Self::Array {
                    element: before(open),
                    rank: name.len() - open - 1,
                };
            }
            Some(b'>') => {
                let mut depth = 0;
                let open = bytes.iter().rposition(|&byte| {
                    depth += i32::from(byte == b'>') - i32::from(byte == b'<');
                    depth == 0
                });
                // A `<` that starts a segment belongs to a compiler-made name, as in `<Module>`.
                if let Some(open) = open.filter(|&open| open > 0 && bytes[open - 1] != b'.') {
                    head = before(open);
                    arguments = name.get(open + 1..name.len() - 1).unwrap_or_default();
                }
            }
            _ => {}
        }
        let mut head = Words::new(head, b'@');
        Self::Named {
            path: head.word(),
            assembly: head.rest(),
            arguments,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named<'a>(path: &'a str, assembly: &'a str, arguments: &'a str) -> Shape<'a> {
        Shape::Named {
            path,
            assembly,
            arguments,
        }
    }

    #[test]
    fn finds_the_outermost_shape() {
        assert_eq!(Shape::of("A.B[]*"), Shape::Pointer("A.B[]"));
        assert_eq!(
            Shape::of("A<B[]>[][,]"),
            Shape::Array {
                element: "A<B[]>[]",
                rank: 2
            }
        );
        assert_eq!(
            Shape::of("A.B@My Game<C@D<E>,F>"),
            named("A.B", "My Game", "C@D<E>,F")
        );
        assert_eq!(Shape::of("A.<Module>"), named("A.<Module>", "", ""));
        assert_eq!(
            Shape::of("A.<b>e__Buffer<Ü>"),
            named("A.<b>e__Buffer", "", "Ü")
        );
    }

    #[test]
    fn splits_outside_brackets() {
        let words: Vec<_> = Words::new("A<B,C>,D[,]", b',').collect();
        assert_eq!(words, ["A<B,C>", "D[,]"]);
    }
}

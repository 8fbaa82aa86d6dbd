//! The names of types.

use core::fmt;

use super::error::Error;
use super::words::{Words, number, slice};

/// A `type` of the [grammar](super#grammar), such as `A.B@Assembly<System.Int32>[]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeName<'a>(&'a str);

/// A [`TypeName`] taken apart by one level.
#[derive(Clone, Debug)]
pub enum Shape<'a> {
    /// A pointer, with its pointee.
    Pointer(TypeName<'a>),
    /// An array.
    Array {
        /// The type of its elements.
        element: TypeName<'a>,
        /// The number of its dimensions.
        rank: usize,
    },
    /// A class, struct or enum.
    Named(Named<'a>),
}

/// The name of a class, struct or enum.
#[derive(Clone, Debug)]
pub struct Named<'a> {
    /// Its namespaces, its outer classes and its own name, joined by dots.
    pub path: &'a str,
    /// Its assembly, without `.dll`, if the name gives one.
    pub assembly: Option<&'a str>,
    /// Its generic arguments. A type that is not generic has none.
    pub arguments: TypeNames<'a>,
}

/// A list of generic arguments.
#[derive(Clone, Debug)]
pub struct TypeNames<'a>(Words<'a>);

impl<'a> TypeName<'a> {
    /// Checks all of `text`, including its generic arguments.
    ///
    /// # Errors
    ///
    /// Fails if `text` does not follow the grammar.
    pub fn parse(text: &'a str) -> Result<Self, Error<'a>> {
        if is_type(text) {
            Ok(Self(text))
        } else {
            Err(Error { part: text })
        }
    }

    /// Wraps a name that has already been checked as a word of its part.
    pub(super) fn checked(text: &'a str) -> Self {
        Self(text)
    }

    /// The name as it is written.
    pub fn as_str(self) -> &'a str {
        self.0
    }

    /// Takes the name apart by one level.
    pub fn shape(self) -> Shape<'a> {
        let text = self.0;
        let bytes = text.as_bytes();
        let mut head = text;
        let mut arguments = Words::NONE;
        match bytes {
            [pointee @ .., b'*'] => return Shape::Pointer(Self(slice(text, 0, pointee.len()))),
            [inner @ .., b']'] => {
                let open = inner.iter().rposition(|&byte| byte == b'[').unwrap_or(0);
                return Shape::Array {
                    element: Self(slice(text, 0, open)),
                    rank: inner.len() - open,
                };
            }
            [inner @ .., b'>'] => {
                let mut depth = 1_isize;
                let open = inner.iter().rposition(|&byte| {
                    depth += isize::from(byte == b'>') - isize::from(byte == b'<');
                    depth == 0
                });
                let before = slice(text, 0, open.unwrap_or(0));
                // A `<` that starts a segment belongs to a compiler-made name, as in `<Module>`.
                if !matches!(before.as_bytes(), [] | [.., b'.']) {
                    head = before;
                    arguments = Words::new(slice(text, before.len() + 1, inner.len()), b',');
                }
            }
            _ => {}
        }
        let mut head = Words::new(head, b'@');
        Shape::Named(Named {
            path: head.word(),
            assembly: head.rest(),
            arguments: TypeNames(arguments),
        })
    }
}

impl fmt::Display for TypeName<'_> {
    #[inline]
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.0)
    }
}

impl<'a> Named<'a> {
    /// The segments of the path. A dot within a compiler-made name does not end a segment.
    pub fn segments(&self) -> Words<'a> {
        Words::new(self.path, b'.')
    }
}

impl<'a> Iterator for TypeNames<'a> {
    type Item = TypeName<'a>;

    fn next(&mut self) -> Option<TypeName<'a>> {
        self.0.next().map(TypeName)
    }
}

/// Splits a class's name in IL2CPP's metadata, such as ``List`1``, at the backtick. Returns the
/// name as a path spells it, and the number of generic parameters that the class itself declares.
pub fn split_arity(name: &str) -> (&str, usize) {
    let mut words = Words::new(name, b'`');
    let segment = words.word();
    (segment, number(words.word().as_bytes()).unwrap_or(0))
}

/// The state of [`is_type`], named after what it has just read.
#[derive(Clone, Copy, PartialEq)]
enum After {
    /// Nothing, a dot, or the `<` or `,` before a generic argument. A segment must follow.
    Separator,
    Segment,
    /// The `@` before an assembly.
    At,
    Assembly,
    /// An array's `[`, or a comma after it.
    Bracket,
    /// The `*`, `]` or `>` that completes a type.
    Suffix,
    Error,
}

/// The bytes that have a column in [`NEXT`]. Any other byte is text, which has the last column.
const MARKS: &[u8] = b".@<>,*[];|&";

/// For each state but `Error`, the state after each of the [`MARKS`]. A table takes fewer bytes than
/// the same rules as a `match`.
#[rustfmt::skip]
const NEXT: [[After; MARKS.len() + 1]; 6] = {
    use After::{Assembly as Asm, At, Bracket as Brk, Error as __};
    use After::{Segment as Seg, Separator as Sep, Suffix as Suf};
    [
        // .  @   <    >    ,    *    [    ]    ;   |   &   text
        [__,  __, Seg, __,  __,  __,  __,  __,  __, __, __, Seg], // Separator
        [Sep, At, Sep, Suf, Sep, Suf, Brk, __,  __, __, __, Seg], // Segment
        [Asm, __, __,  __,  __,  __,  __,  __,  __, __, __, Asm], // At
        [Asm, __, Sep, Suf, Sep, Suf, Brk, __,  __, __, __, Asm], // Assembly
        [__,  __, __,  __,  Brk, __,  __,  Suf, __, __, __, __ ], // Bracket
        [__,  __, __,  Suf, Sep, Suf, Brk, __,  __, __, __, __ ], // Suffix
    ]
};

/// Whether `text` is a `type` of the grammar. This is one pass without recursion, so a deeply
/// nested name costs neither stack nor extra time.
#[inline(never)]
pub(super) fn is_type(text: &str) -> bool {
    let mut after = After::Separator;
    let mut open_lists = 0_usize;
    // The depth of brackets within a compiler-made name.
    let mut open_made = 0_usize;
    for byte in text.bytes() {
        if open_made > 0 {
            match byte {
                b'<' => open_made += 1,
                b'>' => open_made -= 1,
                b'[' | b']' => return false,
                _ => {}
            }
            continue;
        }
        let column = MARKS.iter().take_while(|&&mark| mark != byte).count();
        let Some(&next) = NEXT.get(after as usize).and_then(|row| row.get(column)) else {
            return false;
        };
        match byte {
            b'<' if after == After::Separator => open_made = 1,
            b'<' => open_lists += 1,
            b',' if after == After::Bracket => {}
            b'>' | b',' if open_lists == 0 => return false,
            b'>' => open_lists -= 1,
            _ => {}
        }
        after = next;
    }
    matches!(after, After::Segment | After::Assembly | After::Suffix)
        && open_lists == 0
        && open_made == 0
}

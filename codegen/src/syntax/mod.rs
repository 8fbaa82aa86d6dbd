//! Parses and prints C# types, fields and signatures, in the spelling of any supported tool.

mod class_members;
mod cursor;
mod members;
mod types;

use crate::diagnostics::{Problem, Span};
use crate::primitive;

pub(crate) use class_members::{Form, Member, member, member_name};
pub(crate) use members::{field, signature};
pub(crate) use types::{assembly_name, too_deep, type_list, type_name};

/// A piece of text to parse, and its place in the author's file.
#[derive(Clone, Copy)]
pub(crate) struct Text<'a> {
    pub value: &'a str,
    /// If the span is as long as `value`, an error can point at a part of the text. Otherwise the
    /// text was written with escapes, and an error points at all of it.
    pub span: Span,
}

impl<'a> Text<'a> {
    /// Wraps text that does not come from the author's file.
    pub fn unplaced(value: &'a str) -> Self {
        Self {
            value,
            span: Span::default(),
        }
    }
}

pub(crate) type Parsed<T> = Result<T, Problem>;

#[derive(Clone, Debug)]
pub(crate) enum Type {
    Named(Name),
    Array(Box<Type>, usize),
    Pointer(Box<Type>),
    /// `T?`. Name resolution replaces it with `Nullable<T>` if `T` is a value type, and otherwise
    /// with `T`.
    Optional(Box<Type>),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Name {
    /// The namespace, the outer types and the type itself, joined by dots. Arity marks such as ``
    /// `1 `` are removed.
    pub path: String,
    /// The type arguments. Those of the outer types come first.
    pub arguments: Vec<Type>,
    /// Whether `path` is known to be the full name.
    pub rooted: bool,
    /// The assembly, if it is part of the name.
    pub assembly: Option<String>,
    /// The assembly that a reflection name gives. It is only used to choose between the game's
    /// types.
    pub assembly_hint: Option<String>,
    /// The index of the type's definition in the catalog. Name resolution sets it.
    pub definition: Option<usize>,
    /// Whether a source's name could mean several types, and this one was chosen only because the
    /// author lists it.
    pub chosen_by_listing: bool,
    pub span: Span,
}

/// How a parameter is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Value,
    Ref,
    Out,
    In,
}

#[derive(Clone, Debug)]
pub(crate) struct Parameter {
    pub mode: Mode,
    pub ty: Type,
    pub name: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Signature {
    pub result: Type,
    pub parameters: Vec<Parameter>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub ty: Type,
    pub name: String,
    pub offset: Option<usize>,
    /// The length of a `fixed` buffer of `ty`.
    pub fixed: Option<usize>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Constant {
    pub name: String,
    pub value: i128,
    pub span: Span,
}

/// The kind of a type and its members, as the author or a source of types declares them.
#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Class,
    Delegate(Signature),
    Opaque,
    Struct {
        fields: Vec<Field>,
        size: Option<usize>,
        pack: Option<usize>,
    },
    Enum {
        underlying: Type,
        constants: Vec<Constant>,
    },
}

/// A way to print a type.
#[derive(Clone, Copy)]
pub(crate) enum Spelling<'a> {
    /// The spelling of `il2cpp_type_get_name`, which descriptions use.
    Canonical,
    /// The spelling of C# source, for messages and doc comments.
    CSharp,
    /// The spelling for a `delegates.toml`. A path gets `global::` before it if the function
    /// returns `true` for it.
    Manifest(&'a dyn Fn(&str) -> bool),
}

impl Type {
    /// Creates a type whose full name is known.
    pub fn rooted(path: &str, arguments: Vec<Self>, span: Span) -> Self {
        Self::Named(Name {
            path: path.to_owned(),
            arguments,
            rooted: true,
            span,
            ..Name::default()
        })
    }

    /// Returns the name that is left when array, pointer and `?` suffixes are removed.
    pub fn core(&self) -> &Name {
        match self {
            Self::Named(name) => name,
            Self::Array(inner, _) | Self::Pointer(inner) | Self::Optional(inner) => inner.core(),
        }
    }

    pub fn span(&self) -> Span {
        self.core().span
    }

    /// Returns how deep type arguments and suffixes nest in this type.
    pub fn depth(&self) -> usize {
        match self {
            Self::Named(name) => name
                .arguments
                .iter()
                .map(|ty| ty.depth() + 1)
                .max()
                .unwrap_or(0),
            Self::Array(inner, _) | Self::Pointer(inner) | Self::Optional(inner) => {
                inner.depth() + 1
            }
        }
    }

    /// Calls `visit` on this type and every type within it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        match self {
            Self::Named(name) => name
                .arguments
                .iter()
                .for_each(|argument| argument.walk(visit)),
            Self::Array(inner, _) | Self::Pointer(inner) | Self::Optional(inner) => {
                inner.walk(visit)
            }
        }
    }

    pub fn spell(&self, spelling: Spelling<'_>) -> String {
        match self {
            Self::Named(name) => name.spell(spelling),
            Self::Array(element, rank) => {
                format!("{}[{}]", element.spell(spelling), ",".repeat(rank - 1))
            }
            Self::Pointer(pointee) => pointee.spell(spelling) + "*",
            Self::Optional(value) => value.spell(spelling) + "?",
        }
    }

    pub fn canonical(&self) -> String {
        self.spell(Spelling::Canonical)
    }

    pub fn csharp(&self) -> String {
        self.spell(Spelling::CSharp)
    }
}

impl Name {
    pub fn spell(&self, spelling: Spelling<'_>) -> String {
        let (mut text, comma) = match spelling {
            Spelling::Canonical => (self.path.clone(), ","),
            Spelling::Manifest(needs_root) if needs_root(&self.path) => {
                (format!("global::{}", self.path), ", ")
            }
            _ => (
                primitive::keyword_of(&self.path)
                    .unwrap_or(&self.path)
                    .to_owned(),
                ", ",
            ),
        };
        if let Some(assembly) = &self.assembly {
            text = format!("{text}@{assembly}");
        }
        if !self.arguments.is_empty() {
            let arguments: Vec<_> = self.arguments.iter().map(|ty| ty.spell(spelling)).collect();
            text = format!("{text}<{}>", arguments.join(comma));
        }
        text
    }

    pub fn canonical(&self) -> String {
        self.spell(Spelling::Canonical)
    }

    pub fn csharp(&self) -> String {
        self.spell(Spelling::CSharp)
    }
}

impl Signature {
    /// Returns the result type, and then the type of each parameter.
    pub fn types(&self) -> impl Iterator<Item = &Type> {
        std::iter::once(&self.result).chain(self.parameters.iter().map(|parameter| &parameter.ty))
    }

    pub fn spell(&self, spelling: Spelling<'_>) -> String {
        let parameters = spell_parameters(&self.parameters, spelling);
        format!("{} ({parameters})", self.result.spell(spelling))
    }
}

/// Prints a list of parameters, without its parentheses.
fn spell_parameters(parameters: &[Parameter], spelling: Spelling<'_>) -> String {
    let parameter = |Parameter { mode, ty, name }: &Parameter| {
        let mode = match mode {
            Mode::Value => "",
            Mode::Ref => "ref ",
            Mode::Out => "out ",
            Mode::In => "in ",
        };
        match name {
            Some(name) => format!("{mode}{} {name}", ty.spell(spelling)),
            None => format!("{mode}{}", ty.spell(spelling)),
        }
    };
    Vec::from_iter(parameters.iter().map(parameter)).join(", ")
}

/// Returns the last segment of a dotted path. A dot inside the `<..>` of a compiler-generated name
/// does not separate segments.
pub(crate) fn last_segment(path: &str) -> &str {
    let searched = &path[..path.find('<').unwrap_or(path.len())];
    let tail = path
        .rfind('>')
        .and_then(|close| path[close..].rfind('.').map(|dot| close + dot));
    tail.or_else(|| searched.rfind('.'))
        .map_or(path, |dot| &path[dot + 1..])
}

/// Returns whether `short` is all of `path` or its last few segments.
pub(crate) fn ends_with_segments(path: &str, short: &str) -> bool {
    path.strip_suffix(short)
        .is_some_and(|head| head.is_empty() || head.ends_with('.'))
}

/// Returns whether `c` may appear in a C# name. This includes characters that only compilers and
/// obfuscators use.
pub(crate) fn is_name_char(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric() || matches!(c, '_' | '$' | '=');
    }
    // Unicode allows the zero-width joiners in an identifier. They are refused here because they
    // are invisible, and can be pasted by accident.
    unicode_ident::is_xid_continue(c) && !matches!(c, '\u{200C}' | '\u{200D}')
}

/// Describes `c` if it is invisible or looks like an ASCII character. Such characters come with
/// text that is pasted from a web page or a word processor.
pub(crate) fn lookalike(c: char) -> Option<String> {
    let what = match c {
        '\u{A0}' | '\u{202F}' | '\u{2007}' => "a non-breaking space",
        '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}' | '\u{AD}' => "an invisible character",
        '\u{2018}'..='\u{201F}' => "a curly quote",
        '\u{2010}'..='\u{2015}' | '\u{2212}' => "a typographic dash",
        '\u{FF01}'..='\u{FF5E}' => "a full-width character",
        c if !c.is_ascii() && c.is_whitespace() => "a special space",
        _ => return None,
    };
    Some(format!("{what} (U+{:04X})", u32::from(c)))
}

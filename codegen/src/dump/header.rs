//! Parses the line that starts a type in a dump.

use crate::syntax::is_name_char;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A class or an interface.
    Class,
    Delegate,
    Struct,
    Enum,
}

/// The first line of a type, with the unparsed text of the type's body.
pub(super) struct Header<'a> {
    pub kind: Kind,
    /// The number of the line, counted from 1.
    pub line: usize,
    /// The namespace in the comment above the header. It is empty for a nested type.
    pub namespace: &'a str,
    /// The name with its outer types and without type parameters.
    pub name: &'a str,
    /// The text between the angle brackets. It is empty unless the type is generic.
    pub type_parameters: &'a str,
    pub is_public: bool,
    /// The `TypeDefIndex`, from which the type's assembly follows.
    pub index: Option<usize>,
    /// The lines between the braces, or `None` if the closing brace is missing.
    pub body: Option<&'a str>,
}

impl<'a> Header<'a> {
    /// Parses a line such as `public sealed class Func<T, R> : MulticastDelegate // TypeDefIndex:
    /// 86`. The caller fills in `body` when it reaches the closing brace.
    pub fn parse(namespace: &'a str, text: &'a str, line: usize) -> Option<Self> {
        let (code, comment) = text.split_once('/').unwrap_or((text, ""));
        let (mut kind, declared) = split_at_kind(code)?;
        let (name, bases) = declared.split_once(':').unwrap_or((declared, ""));
        let (name, type_parameters) = split_type_parameters(name.trim_end());
        if kind == Kind::Class && bases.trim_start().starts_with("MulticastDelegate") {
            kind = Kind::Delegate;
        }
        let index = comment
            .rsplit_once(':')
            .and_then(|(_, index)| index.trim().parse().ok());
        // A type with any other character in its name is skipped, because neither a declaration
        // nor a description could hold that name.
        let usable = |text: &str| text.chars().all(|c| is_name_char(c) || ".<>-`".contains(c));
        (!name.is_empty() && usable(name) && usable(namespace)).then_some(Self {
            kind,
            line,
            namespace,
            name,
            type_parameters,
            is_public: code.starts_with("public"),
            index,
            body: None,
        })
    }
}

/// Skips the modifiers, and returns the kind that the keyword names and the text after the keyword.
fn split_at_kind(mut code: &str) -> Option<(Kind, &str)> {
    loop {
        let (word, rest) = code.split_once(' ')?;
        match word {
            "class" | "interface" => return Some((Kind::Class, rest)),
            "struct" => return Some((Kind::Struct, rest)),
            "enum" => return Some((Kind::Enum, rest)),
            _ => code = rest,
        }
    }
}

/// Splits `Func<T, R>` into `Func` and `T, R`. A compiler-generated name such as `<Module>` has no
/// type parameters.
fn split_type_parameters(name: &str) -> (&str, &str) {
    let Some(inner) = name.strip_suffix('>') else {
        return (name, "");
    };
    let mut depth = 1;
    let open = inner.rfind(|c| {
        depth += i32::from(c == '>') - i32::from(c == '<');
        depth == 0
    });
    match open {
        Some(open) if open > 0 => (&inner[..open], &inner[open + 1..]),
        _ => (name, ""),
    }
}

//! Parses the line that starts a type in a dump.

use super::spelling;
use crate::syntax::last_segment;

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
    /// The text between the angle brackets, if the type is generic.
    type_parameters: Option<&'a str>,
    /// The text after the colon, which lists the base class and the interfaces.
    pub bases: &'a str,
    pub is_interface: bool,
    /// The first modifier, such as `public`.
    pub access: &'a str,
    /// The `TypeDefIndex`.
    pub index: Option<usize>,
    /// The assembly that a `// Dll :` line names, or else the one that `index` falls in.
    pub assembly: Option<&'a str>,
    /// The lines between the braces, or `None` if the closing brace is missing.
    pub body: Option<&'a str>,
}

impl<'a> Header<'a> {
    /// Parses a line such as `public sealed class Func<T, R> : MulticastDelegate // TypeDefIndex:
    /// 86`. The caller fills in `assembly` and `body`.
    pub fn parse(namespace: &'a str, text: &'a str, line: usize) -> Option<Self> {
        let (code, comment) = text.split_once('/').unwrap_or((text, ""));
        let (mut kind, declared) = split_at_kind(code)?;
        let (name, bases) = declared.split_once(':').unwrap_or((declared, ""));
        let (name, type_parameters) = split_type_parameters(name.trim_ascii_end());
        if kind == Kind::Class && bases.trim_start().starts_with("MulticastDelegate") {
            kind = Kind::Delegate;
        }
        let index = comment
            .rsplit_once(':')
            .and_then(|(_, index)| index.trim().parse().ok());
        let (access, _) = code.split_once(' ')?;
        (!name.is_empty()).then_some(Self {
            kind,
            line,
            namespace,
            name,
            type_parameters,
            bases,
            is_interface: code[..code.len() - declared.len()].ends_with("interface "),
            access,
            index,
            assembly: None,
            body: None,
        })
    }

    pub fn type_parameter_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let names = self
            .type_parameters
            .into_iter()
            .flat_map(|it| it.split(','));
        names.map(str::trim_ascii)
    }

    /// Returns the number of type parameters, including those of the outer types.
    pub fn arity(&self) -> usize {
        self.type_parameter_names().count()
    }

    /// Returns the name of the outermost type, if this type is nested.
    pub fn outermost_name(&self) -> Option<&'a str> {
        if !self.namespace.is_empty() {
            return None;
        }
        let [name, _] = spelling::without_keyword(self.name);
        let (outermost, _) = self.name.split_once('.')?;
        Some(if name == self.name { outermost } else { name })
    }

    /// Returns whether the type's access modifier is one that only a nested type can have.
    pub fn is_surely_nested(&self) -> bool {
        matches!(self.access, "private" | "protected")
    }

    /// Returns whether `inner` could be nested in this type. A nested type repeats the type
    /// parameters of its outer type, and a type that the compiler made holds no delegate or enum.
    pub fn can_hold(&self, inner: &Self) -> bool {
        let is_container = |it: &Self| matches!(it.kind, Kind::Class | Kind::Struct);
        is_container(self)
            && self.arity() <= inner.arity()
            && (is_container(inner) || !self.name.starts_with('<'))
    }

    /// Returns how many outer types this type has.
    pub fn depth(&self) -> usize {
        let mut name = self.name;
        let mut depth = 0;
        while let Some(outer) = name
            .strip_suffix(last_segment(name))
            .and_then(|it| it.strip_suffix('.'))
        {
            name = outer;
            depth += 1;
        }
        depth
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
pub(super) fn split_type_parameters(name: &str) -> (&str, Option<&str>) {
    let Some(inner) = name.strip_suffix('>') else {
        return (name, None);
    };
    let mut depth = 1;
    let open = inner.rfind(|c| {
        depth += i32::from(c == '>') - i32::from(c == '<');
        depth == 0
    });
    match open {
        Some(open) if open > 0 && !inner[..open].ends_with('.') => {
            (&inner[..open], Some(&inner[open + 1..]))
        }
        _ => (name, None),
    }
}

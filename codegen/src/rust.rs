//! Rust identifiers and paths. An author's text becomes code only through this module. Everywhere
//! else in the output, that text is inside a string literal or a doc comment.

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::Token;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use unicode_ident::is_xid_start;

use crate::diagnostics::Problem;
use crate::syntax::{Parsed, Text, is_name_char};

/// The keywords of every edition that can be used as raw identifiers, sorted for binary search.
const KEYWORDS: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn",
    "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let",
    "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return",
    "static", "struct", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use",
    "virtual", "where", "while", "yield",
];

/// The words that cannot be identifiers, not even raw ones.
const UNUSABLE: &[&str] = &["_", "Self", "crate", "self", "super"];

/// Names that the generated code uses for its own purposes. No generated item may have one of them.
pub(crate) const RELIED_ON: &[&str] = &[
    "rt",
    "RECORD",
    "RECORDS",
    "__declarations",
    "__generated",
    "bool",
    "f32",
    "f64",
    "i8",
    "i16",
    "i32",
    "i64",
    "isize",
    "u8",
    "u16",
    "u32",
    "u64",
    "usize",
];

fn is_identifier_char(c: char) -> bool {
    is_name_char(c) && c != '$' && c != '='
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(|c| c == '_' || is_xid_start(c))
        && text.chars().all(is_identifier_char)
        && !UNUSABLE.contains(&text)
}

/// Turns `text` into an identifier. Each character that Rust does not allow becomes an underscore.
pub(crate) fn sanitize(text: &str) -> String {
    let mut name = text.replace(|c| !is_identifier_char(c), "_");
    if !name.starts_with(|c| c == '_' || is_xid_start(c)) {
        name.insert(0, '_');
    }
    if UNUSABLE.contains(&name.as_str()) {
        name.push('_');
    }
    name
}

/// Returns `name` as a token, which is a raw identifier if `name` is a keyword. Panics unless
/// `name` is valid, as the names from [`sanitize`], [`check_key`] and [`RustPath`] are.
pub(crate) fn ident(name: &str) -> Ident {
    if name.starts_with(char::is_lowercase) && KEYWORDS.binary_search(&name).is_ok() {
        Ident::new_raw(name, Span::call_site())
    } else {
        Ident::new(name, Span::call_site())
    }
}

/// Checks that a key of `[delegates]` or `[handlers]` can be the name of a Rust item unchanged.
pub(crate) fn check_key(Text { value, span }: Text<'_>) -> Parsed<()> {
    let refuse = |message: String, better: String| {
        Err(Problem::new(span, message).help(format!("this key names a Rust item: try `{better}`")))
    };
    if !is_identifier(value) {
        let message = format!("`{value}` is not a Rust identifier");
        return refuse(message, sanitize(value));
    }
    if RELIED_ON.contains(&value) {
        let message = format!("the generated code needs the name `{value}` for itself");
        return refuse(message, format!("{value}_"));
    }
    Ok(())
}

/// Reads the name that the author gives a member's function.
pub(crate) fn function_name(Text { value, span }: Text<'_>) -> Parsed<String> {
    if is_identifier(value) {
        return Ok(value.to_owned());
    }
    let problem = Problem::new(span, format!("`{value}` is not a Rust identifier"));
    Err(problem.help(format!("try `{}`", sanitize(value))))
}

/// The names that are taken in one Rust scope. Each maps to the last number that [`Scope::claim`]
/// appended to it, so that many equal names do not take quadratic time.
#[derive(Default)]
pub(crate) struct Scope(HashMap<String, usize>);

impl Scope {
    pub fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Takes and returns the first free name among `name`, `name_2`, `name_3` and so on.
    pub fn claim(&mut self, name: &str) -> String {
        let mut free = name.to_owned();
        while self.contains(&free) {
            let number = self.0.get_mut(name).expect("the first try was taken");
            *number += 1;
            free = format!("{name}_{number}");
        }
        self.0.insert(free.clone(), 1);
        free
    }
}

impl<'a> FromIterator<&'a str> for Scope {
    fn from_iter<I: IntoIterator<Item = &'a str>>(names: I) -> Self {
        Self(names.into_iter().map(|name| (name.to_owned(), 1)).collect())
    }
}

/// A path to one of the author's items, such as `crate::handlers::on_click`.
///
/// The segments are strings because the model is shared between threads, and an [`Ident`] cannot
/// be.
#[derive(Clone)]
pub(crate) struct RustPath {
    pub leading_colons: bool,
    /// The identifiers, without `r#`.
    pub segments: Vec<String>,
}

impl RustPath {
    /// Parses a path of two or more identifiers. A keyword is accepted with or without `r#`.
    pub fn parse(Text { value, span }: Text<'_>) -> Parsed<Self> {
        let Some(path) = Self::from_source(value).filter(Self::names_an_item) else {
            return Err(
                Problem::new(span, "expected a Rust path such as `crate::module::name`")
                    .note("a path is identifiers joined by `::`, with no generic arguments"),
            );
        };
        if let [name] = &path.segments[..] {
            let message = format!("`{name}` alone would be looked up among the generated items");
            return Err(Problem::new(span, message).help(format!("write `crate::{name}`")));
        }
        Ok(path)
    }

    fn from_source(source: &str) -> Option<Self> {
        let tokens: TokenStream = source.parse().ok()?;
        // A path has no brackets. They are refused here because syn recurses into them without a
        // limit, and could overflow the stack.
        let is_group = |token| matches!(token, TokenTree::Group(_));
        if tokens.clone().into_iter().any(is_group) {
            return None;
        }
        let path = |input: ParseStream<'_>| {
            let leading_colons = input.parse::<Option<Token![::]>>()?.is_some();
            let segments = Punctuated::<_, Token![::]>::parse_separated_nonempty_with(
                input,
                Ident::parse_any,
            )?;
            Ok(Self {
                leading_colons,
                segments: segments.iter().map(|it| it.unraw().to_string()).collect(),
            })
        };
        path.parse2(tokens).ok()
    }

    /// Returns whether `crate`, `self` and `super` appear only where Rust allows them, and are
    /// followed by at least one name.
    fn names_an_item(&self) -> bool {
        let prefix = match self.segments[0].as_str() {
            _ if self.leading_colons => 0,
            "crate" | "self" => 1,
            _ => self.segments.iter().take_while(|it| *it == "super").count(),
        };
        let names = &self.segments[prefix..];
        !names.is_empty() && names.iter().all(|name| is_identifier(name))
    }
}

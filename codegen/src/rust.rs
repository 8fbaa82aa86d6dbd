//! Rust's identifiers and paths: the only way in which an author's text becomes code.

use std::collections::HashMap;

use proc_macro2::{Ident, Span};
use unicode_ident::is_xid_start;

use crate::diagnostics::Problem;
use crate::syntax::{Parsed, Text, is_name_char};

/// Keywords of any edition that `r#` turns into identifiers, in order.
const KEYWORDS: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn",
    "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let",
    "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return",
    "static", "struct", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use",
    "virtual", "where", "while", "yield",
];

/// Words that no identifier can be.
const UNUSABLE: &[&str] = &["_", "Self", "crate", "self", "super"];

/// Names that generated code relies on, so that no generated item can have them.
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

/// The identifier nearest to `text`: anything else in it becomes an underscore.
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

/// A name from [`sanitize`], [`check_key`] or a [`RustPath`] as a token, raw if it is a keyword.
pub(crate) fn ident(name: &str) -> Ident {
    if name.starts_with(char::is_lowercase) && KEYWORDS.binary_search(&name).is_ok() {
        Ident::new_raw(name, Span::call_site())
    } else {
        Ident::new(name, Span::call_site())
    }
}

/// Checks that a key of `[delegates]` or `[handlers]` can name an item as it stands.
pub(crate) fn check_key(Text { value, span }: Text<'_>) -> Parsed<()> {
    let (message, better) = if !is_identifier(value) {
        (
            format!("`{value}` is not a Rust identifier"),
            sanitize(value),
        )
    } else if RELIED_ON.contains(&value) {
        (
            format!("the generated code needs the name `{value}` for itself"),
            format!("{value}_"),
        )
    } else {
        return Ok(());
    };
    Err(Problem::new(span, message).help(format!("this key names a Rust item: try `{better}`")))
}

/// The names that are taken in one Rust scope, each with the last number that was tried after it.
#[derive(Default)]
pub(crate) struct Scope(HashMap<String, usize>);

impl Scope {
    pub fn contains(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Takes `name`, or if that is taken the first free one of `name_2`, `name_3` and so on.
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

/// A path such as `crate::handlers::on_click`: identifiers only.
#[derive(Clone)]
pub(crate) struct RustPath {
    pub leading_colons: bool,
    pub segments: Vec<String>,
}

impl RustPath {
    pub fn parse(Text { value, span }: Text<'_>) -> Parsed<Self> {
        let path = value.trim();
        let (leading_colons, path) = path
            .strip_prefix("::")
            .map_or((false, path), |rest| (true, rest));
        let written: Vec<_> = path.split("::").map(str::trim).collect();
        let anchors = match written[0] {
            _ if leading_colons => 0,
            "crate" | "self" => 1,
            _ => written
                .iter()
                .take_while(|&&segment| segment == "super")
                .count(),
        };
        let segments: Vec<_> = written
            .iter()
            .map(|s| s.strip_prefix("r#").unwrap_or(s))
            .collect();
        if anchors == segments.len() || !segments[anchors..].iter().all(|s| is_identifier(s)) {
            return Err(
                Problem::new(span, "expected a Rust path such as `crate::module::name`")
                    .note("a path is identifiers joined by `::`, with no generic arguments"),
            );
        }
        if let [name] = segments[..] {
            let message = format!("`{name}` alone would be looked up among the generated items");
            return Err(Problem::new(span, message).help(format!("write `crate::{name}`")));
        }
        Ok(Self {
            leading_colons,
            segments: segments.into_iter().map(str::to_owned).collect(),
        })
    }
}

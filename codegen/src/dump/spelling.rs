//! Rewrites the names in a dump so that the parser of declarations can read them.
//!
//! An obfuscator can put any character in a name. Such a character is written as `_u` and its code,
//! in the same way wherever the name appears. That does no harm to the name of a type parameter,
//! a parameter or a field, which the game is never asked for. A type is looked up by its name, so a
//! type whose name has an escape cannot be used. A class's member gets its own name back.

use std::fmt::Write;

use crate::primitive;
use crate::syntax::{self, Text, is_name_char};

/// Returns whether `c` is neither part of a name nor of the syntax around it.
fn needs_escape(c: char) -> bool {
    match c {
        '!' | '#' | '%' | '^' | '~' => true,
        ' '..='}' | '\t' => false,
        _ => !is_name_char(c),
    }
}

/// Rewrites a member's line, or any part of one.
pub(super) fn line(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for word in text.split_inclusive([' ', '<', '(']) {
        for c in without_keyword(word).into_iter().flat_map(str::chars) {
            if needs_escape(c) {
                let _ = write!(result, "_u{:04X}", u32::from(c));
            } else {
                result.push(c);
            }
        }
    }
    result
}

/// Returns a member's `name` as the game has it, given the line from which [`line`] made that name.
pub(super) fn unescape(name: &str, original: &str) -> String {
    let escaped = original.chars().filter(|&c| needs_escape(c));
    escaped.fold(name.to_owned(), |name, c| {
        name.replace(&line(&c.to_string()), &c.to_string())
    })
}

/// Rewrites a namespace or a type's name. This also removes arity marks such as `` `1 ``, which
/// early versions of Il2CppDumper print.
pub(super) fn path(text: &str) -> String {
    if is_ordinary(text) {
        return without_keyword(text).concat();
    }
    let text = line(text);
    let mut pieces = text.split('`');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |name, piece| {
        name + piece.trim_start_matches(|c: char| c.is_ascii_digit())
    })
}

/// Returns whether a declaration can hold this namespace or type name as the game has it.
pub(super) fn is_declarable(text: &str) -> bool {
    is_ordinary(text)
        || !text.contains(needs_escape) && syntax::type_name(Text::unplaced(&path(text))).is_ok()
}

/// A quick test that nearly every name passes.
fn is_ordinary(text: &str) -> bool {
    let mut rest = text.as_bytes();
    while let [
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.',
        tail @ ..,
    ] = rest
    {
        rest = tail;
    }
    rest.is_empty()
}

/// Splits `name` into its first segment and the rest. A dump prints an outer type as its keyword if
/// it has one, as in `string.TrimType`, and here that segment becomes the type's own name.
pub(super) fn without_keyword(name: &str) -> [&str; 2] {
    let outer = name.starts_with(|c: char| c.is_ascii_lowercase());
    let outer = outer.then(|| name.split_once('.')).flatten();
    let renamed = outer.and_then(|(keyword, _)| {
        let own = primitive::path_of(keyword)?.strip_prefix("System.")?;
        Some([own, &name[keyword.len()..]])
    });
    renamed.unwrap_or([name, ""])
}

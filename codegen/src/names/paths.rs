//! The path of a generated type below the root module, such as `unity_engine::Vector3`.
//!
//! A path is computed from the type's C# name alone, and the name can be read back from the path.
//! So no other declaration can change a path, and two types never share one. Three rules make the
//! encoding reversible:
//!
//! - A *word* is an escaped segment of a C# name. It never contains `__` and never ends with `_`,
//!   so `__` can separate words.
//! - A module's name does not start with a capital, does not end with `_`, and is a single word. A
//!   type's name breaks at least one of these conditions. A class and the module of its nested
//!   types therefore differ, even though nothing in a dotted name tells a class from a namespace.
//! - A segment that equals one of the encoding's own words, such as `of`, is escaped.
//!
//! No case conversion from a library is used, because a new version could change its rules.

use crate::primitive;
use crate::syntax::{Name, Type};

/// The name of the module that holds all paths.
pub(super) const ROOT: &str = "by_namespace";

/// The most segments that a name is split into. Each segment is one level of nested modules, and
/// both the formatter and rustc recurse into those.
const MOST_SEGMENTS: usize = 16;

/// The words that give a type's name its structure, apart from `array`, `array2` and so on.
const CONNECTIVES: &[&str] = &["and", "end", "in", "of", "owned", "ptr"];

pub(crate) struct TypePath<'a> {
    /// The modules from the outermost to the innermost.
    pub modules: Vec<Module<'a>>,
    /// The words of the type's own name.
    words: Vec<String>,
}

/// The module for a namespace or an outer type.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Module<'a> {
    pub rust: String,
    pub csharp: &'a str,
}

impl<'a> TypePath<'a> {
    pub fn of(name: &'a Name) -> Self {
        let mut segments = segments(&name.path);
        let own = segments.pop().expect("a name has a segment");
        let mut words = vec![escape(own)];
        push_qualifiers(name, &mut words);
        Self {
            modules: segments.into_iter().map(Module::new).collect(),
            words,
        }
    }

    /// Returns the name of the type within its module.
    pub fn name(&self) -> String {
        match &self.words[..] {
            [word] if word == "Self" || !starts_with_capital(word) => format!("{word}_"),
            words => words.join("__"),
        }
    }

    /// Returns the name of the type's owned form within the same module.
    pub fn owned_name(&self) -> String {
        self.words.join("__") + "__owned"
    }
}

impl<'a> Module<'a> {
    fn new(csharp: &'a str) -> Self {
        let rust = reversible_snake_case(csharp).unwrap_or_else(|| format!("_{}", escape(csharp)));
        Self { rust, csharp }
    }
}

/// Splits a dotted name. A name with an empty segment or with too many segments is left whole, and
/// its dots are later escaped.
fn segments(name: &str) -> Vec<&str> {
    let segments: Vec<_> = name.split('.').collect();
    if segments.len() > MOST_SEGMENTS || segments.contains(&"") {
        return vec![name];
    }
    segments
}

/// Converts `UnityEngine` to `unity_engine`. Returns `None` for a segment such as `UI` or
/// `my_game`, whose snake case is also that of another segment (`Ui`, `MyGame`), and for one whose
/// snake case cannot be an identifier.
fn reversible_snake_case(segment: &str) -> Option<String> {
    let bytes = segment.as_bytes();
    let has_acronym = (bytes.windows(2)).any(|pair| pair.iter().all(u8::is_ascii_uppercase));
    if !starts_with_capital(segment)
        || !bytes.iter().all(u8::is_ascii_alphanumeric)
        || has_acronym
        || matches!(segment, "Crate" | "Self" | "Super")
    {
        return None;
    }
    let mut snake = String::new();
    for c in segment.chars() {
        if c.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(c.to_ascii_lowercase());
    }
    Some(snake)
}

/// Appends the words for the assembly and the type arguments of `name`.
fn push_qualifiers(name: &Name, words: &mut Vec<String>) {
    if let Some(assembly) = &name.assembly {
        words.push("in".to_owned());
        push_dotted(assembly, words);
    }
    for (index, argument) in name.arguments.iter().enumerate() {
        words.push(if index == 0 { "of" } else { "and" }.to_owned());
        push_argument(argument, words);
    }
}

/// Appends the words for a type argument, which keeps its namespace.
fn push_argument(ty: &Type, words: &mut Vec<String>) {
    match ty {
        Type::Named(name) => {
            match primitive::keyword_of(&name.path) {
                Some(keyword) => words.push(keyword.to_owned()),
                None => push_dotted(&name.path, words),
            }
            push_qualifiers(name, words);
            if !name.arguments.is_empty() {
                words.push("end".to_owned());
            }
        }
        Type::Array(element, rank) => {
            push_argument(element, words);
            words.push(match rank {
                1 => "array".to_owned(),
                _ => format!("array{rank}"),
            });
        }
        Type::Pointer(pointee) => {
            push_argument(pointee, words);
            words.push("ptr".to_owned());
        }
        Type::Optional(_) => unreachable!("resolving replaces `?`"),
    }
}

/// Appends a word for each segment of `name`. A segment that would read as a connective or as a C#
/// keyword has its first letter escaped.
fn push_dotted(name: &str, words: &mut Vec<String>) {
    for segment in segments(name) {
        let without_rank = segment.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_reserved = CONNECTIVES.contains(&segment)
            || without_rank == "array"
            || primitive::path_of(segment).is_some();
        words.push(if is_reserved {
            let (first, rest) = segment.split_at(1);
            code_units(first) + rest
        } else {
            escape(segment)
        });
    }
}

/// Turns a segment into a word. ASCII letters stay, and so do digits after the first character. An
/// underscore stays if a letter or digit follows it, unless it would then read as an escape.
///
/// Other letters are escaped even though Rust allows them. Rust takes some differently encoded
/// identifiers for the same one, and has lints for them that generated code cannot turn off.
fn escape(segment: &str) -> String {
    let mut word = String::new();
    for (index, c) in segment.char_indices() {
        let end = index + c.len_utf8();
        let stays = match c {
            '_' => is_plain_after_underscore(&segment.as_bytes()[end..]),
            '0'..='9' => index > 0,
            _ => c.is_ascii_alphabetic(),
        };
        if stays {
            word.push(c);
        } else {
            word += &code_units(&segment[index..end]);
        }
    }
    word
}

fn is_plain_after_underscore(rest: &[u8]) -> bool {
    match rest {
        [b'u', a, b, c, d, ..] if [a, b, c, d].into_iter().all(u8::is_ascii_hexdigit) => false,
        _ => rest.first().is_some_and(u8::is_ascii_alphanumeric),
    }
}

/// Writes `text` as C# writes escapes, with `_` in place of the backslash: `$` becomes `_u0024`.
fn code_units(text: &str) -> String {
    let escapes = text.encode_utf16().map(|unit| format!("_u{unit:04X}"));
    escapes.collect()
}

fn starts_with_capital(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_uppercase())
}

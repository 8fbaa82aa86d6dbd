//! Finds how the members in a dump refer to types.

use std::collections::HashSet;

use super::header::Header;
use crate::primitive;

/// The pairs of names that the dump joins with a dot, where the second could be a nested type's.
pub(super) struct Mentions<'a> {
    /// The [`tail`] of the first name, and the second name.
    pairs: HashSet<(&'a str, &'a str)>,
    first_names: HashSet<&'a str>,
    /// The names that several types have.
    shared_names: HashSet<&'a str>,
}

impl<'a> Mentions<'a> {
    pub fn find(text: &'a str, headers: &[Header<'a>]) -> Self {
        let without_namespace = headers.iter().filter(|it| it.namespace.is_empty());
        let wanted = Names::new(without_namespace.map(|it| it.name).collect());
        let mut pairs = HashSet::new();
        for (dot, _) in text.match_indices('.') {
            if let Some(second) = wanted.get(head(&text[dot + 1..])) {
                pairs.insert((tail(&text[..dot]), second));
            }
        }
        let first_names = pairs.iter().map(|&(first, _)| first).collect();
        let mut seen = HashSet::new();
        let names = headers.iter().map(|header| header.name);
        let shared_names = names.filter(|name| !seen.insert(*name)).collect();
        Self {
            pairs,
            first_names,
            shared_names,
        }
    }

    /// Returns whether the type's name is mentioned before a dot and the name of another type.
    pub fn is_outer(&self, header: &Header<'a>) -> bool {
        self.first_names.contains(tail(header.name))
    }

    /// Returns whether no other type has the name of this one.
    pub fn is_unique(&self, header: &Header<'a>) -> bool {
        !self.shared_names.contains(header.name)
    }

    /// Returns whether `inner` is mentioned as a type that is nested in `outer`.
    pub fn join(&self, outer: &Header<'a>, inner: &Header<'a>) -> bool {
        let is_mentioned_as = |name| self.pairs.contains(&(name, inner.name));
        let keyword = || primitive::keyword_of(&format!("{}.{}", outer.namespace, outer.name));
        is_mentioned_as(tail(outer.name))
            || outer.namespace == "System" && keyword().is_some_and(is_mentioned_as)
    }
}

/// A set of names that turns away most other words without hashing them, which is slow in an
/// unoptimised build script.
struct Names<'a> {
    names: HashSet<&'a str>,
    /// Whether some name has each [`Self::fingerprint`].
    fingerprints: Box<[bool]>,
}

impl<'a> Names<'a> {
    fn new(names: HashSet<&'a str>) -> Self {
        let mut fingerprints = vec![false; 1 << 16].into_boxed_slice();
        for name in &names {
            fingerprints[Self::fingerprint(name)] = true;
        }
        Self {
            names,
            fingerprints,
        }
    }

    fn fingerprint(word: &str) -> usize {
        match *word.as_bytes() {
            [first, .., last] => {
                (first as usize * 127 + last as usize + word.len() * 2039) & 0xFFFF
            }
            _ => 0,
        }
    }

    fn get(&self, word: &str) -> Option<&'a str> {
        match self.fingerprints[Self::fingerprint(word)] {
            true => self.names.get(word).copied(),
            false => None,
        }
    }
}

/// Returns those of `names` that a member uses without a dot before or after it.
pub(super) fn used_alone<'a>(names: HashSet<&'a str>, headers: &[Header<'_>]) -> HashSet<&'a str> {
    let names = Names::new(names);
    let lines = headers.iter().flat_map(Header::member_lines);
    let words = lines.flat_map(|line| line.split([' ', '<', '>', '(', ',', '[', '*']));
    words.filter_map(|word| names.get(word)).collect()
}

#[inline(always)]
fn is_name_byte(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | b'=' | 0x80..)
}

/// Returns the name at the start of `text`. A name that the compiler made starts with `<..>`.
fn head(text: &str) -> &str {
    let mut depth = 0;
    let mut length = 0;
    let bytes = text.as_bytes();
    while length < bytes.len() {
        let byte = bytes[length];
        match byte {
            b'<' if depth > 0 || length == 0 => depth += 1,
            b'>' if depth > 0 => depth -= 1,
            b' ' | b'.' | b'\n' => break,
            _ if depth == 0 && !is_name_byte(byte) => break,
            _ => {}
        }
        length += 1;
    }
    &text[..length]
}

/// Returns the name at the end of `text`, without any `<..>` that the compiler put at its start.
fn tail(text: &str) -> &str {
    let start = text.bytes().rposition(|byte| !is_name_byte(byte));
    &text[start.map_or(0, |start| start + 1)..]
}

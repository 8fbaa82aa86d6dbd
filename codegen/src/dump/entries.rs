//! Works out the full name and the assembly of each type in a dump.

use std::collections::HashMap;

use super::header::{Header, Kind};
use crate::syntax::{self, Text};
use crate::type_source::{Category, Entry, EntryKey};

/// The most namespaces under which one nested type is listed when its outer type is ambiguous.
const MOST_NAMESPACES: usize = 16;

/// An assembly, from the list at the top of a dump.
pub(super) struct Image {
    /// The `TypeDefIndex` of the assembly's first type.
    first_index: usize,
    name: String,
}

impl Image {
    /// Parses a line such as `// Image 1: System.dll - 1162`.
    pub fn parse(line: &str) -> Option<Self> {
        let (_, rest) = line.strip_prefix("// Image ")?.split_once(": ")?;
        let (name, first_index) = rest.rsplit_once(" - ")?;
        Some(Self {
            first_index: first_index.trim().parse().ok()?,
            name: syntax::assembly_name(Text::unplaced(name)).ok()?,
        })
    }
}

/// Returns the entries of the types that `headers` start. An entry's key is its header's index.
///
/// A dump prints no namespace for a nested type. The type has the namespace of its outermost type,
/// which is in the same assembly but is only named by its short name. If that name fits several
/// outer types, the nested type gets an entry under each of their namespaces.
pub(super) fn list(headers: &[Header<'_>], images: &[Image]) -> Vec<Entry> {
    let mut namespaces = HashMap::<_, Vec<&str>>::new();
    for header in headers {
        namespaces
            .entry((header.name, assembly_of(header, images)))
            .or_default()
            .push(header.namespace);
    }
    let mut seen = HashMap::new();
    let mut entries = Vec::with_capacity(headers.len());
    for (index, header) in headers.iter().enumerate() {
        let assembly = assembly_of(header, images);
        let outer = header
            .name
            .split_once('.')
            .filter(|_| header.namespace.is_empty());
        let mut spaces = match outer.and_then(|(outer, _)| namespaces.get(&(outer, assembly))) {
            // There are as many nested types of this name as outer types. So each outer type has
            // one, and the nested types appear in the same order as their outer types.
            Some(spaces)
                if spaces.len() > 1
                    && spaces.len() == namespaces[&(header.name, assembly)].len() =>
            {
                let earlier = seen.entry((header.name, assembly)).or_insert(0);
                *earlier += 1;
                vec![spaces[*earlier - 1]]
            }
            Some(spaces) => spaces.iter().copied().take(MOST_NAMESPACES).collect(),
            None => vec![header.namespace],
        };
        spaces.dedup();
        for namespace in spaces {
            entries.push(entry(EntryKey(index), header, namespace, assembly));
        }
    }
    entries
}

fn assembly_of<'a>(header: &Header<'_>, images: &'a [Image]) -> Option<&'a str> {
    let index = header.index?;
    let position = images
        .partition_point(|image| image.first_index <= index)
        .checked_sub(1)?;
    Some(&images[position].name)
}

fn entry(key: EntryKey, header: &Header<'_>, namespace: &str, assembly: Option<&str>) -> Entry {
    let prefix = if namespace.is_empty() {
        String::new()
    } else {
        without_arity(namespace) + "."
    };
    let parameters = header.type_parameters.split_terminator(',');
    Entry {
        key,
        path: format!("{prefix}{}", without_arity(header.name)),
        namespace_len: prefix.len(),
        type_parameters: parameters.map(|name| name.trim().to_owned()).collect(),
        assembly: assembly.map(str::to_owned),
        is_public: header.is_public,
        category: match header.kind {
            Kind::Class => Category::Class,
            Kind::Delegate => Category::Delegate,
            Kind::Struct | Kind::Enum => Category::ValueType,
        },
    }
}

/// Removes arity marks such as `` `1 ``, which early versions of the tool print.
fn without_arity(name: &str) -> String {
    let mut pieces = name.split('`');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |name, piece| {
        name + piece.trim_start_matches(|c: char| c.is_ascii_digit())
    })
}

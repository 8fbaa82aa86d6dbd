//! Il2CppDumper's `dump.cs`. One pass indexes the types; a body is read only when it is needed.

mod body;

use std::collections::HashMap;
use std::ops::Range;

use crate::catalog::{Definition, Origin};
use crate::diagnostics::Problem;
use crate::primitive::{self, Primitive};
use crate::syntax::{self, Text, is_name_char};

pub(crate) struct Dump<'a> {
    origin: &'a str,
    text: &'a str,
    /// Whether the offsets are those of a 32-bit build.
    is_32_bit: bool,
    /// The size of each struct behind a `fixed` buffer, where an attribute gives it.
    buffer_sizes: HashMap<&'a str, usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Class,
    Delegate,
    Struct,
    Enum,
}

/// Where a type stands in the dump.
#[derive(Clone)]
pub(crate) struct Body {
    kind: Kind,
    line: usize,
    /// The name as the header has it, without type parameters.
    name: Range<usize>,
    is_generic: bool,
    /// The lines between the braces. `None` if the closing one is missing.
    members: Option<Range<usize>>,
}

impl Body {
    pub fn is_value_type(&self) -> bool {
        matches!(self.kind, Kind::Struct | Kind::Enum)
    }

    pub fn is_delegate(&self) -> bool {
        self.kind == Kind::Delegate
    }
}

struct Header<'a> {
    namespace: &'a str,
    name: &'a str,
    type_parameters: &'a str,
    is_public: bool,
    index: Option<usize>,
    body: Body,
}

impl<'a> Dump<'a> {
    /// Finds the types in `text`.
    pub fn index(origin: &'a str, text: &'a str) -> Result<(Self, Vec<Definition>), Problem> {
        let mut dump = Self {
            origin,
            text,
            is_32_bit: false,
            buffer_sizes: HashMap::new(),
        };
        let (mut images, mut headers) = (Vec::new(), Vec::<Header<'a>>::new());
        let (mut namespace, mut members_start, mut buffer_size) = (None, None, None);
        let mut end = 0;
        for (number, line) in text.split_inclusive('\n').enumerate() {
            let start = end;
            end += line.len();
            match line.as_bytes()[0] {
                b'\t' | b' ' if buffer_size.is_some() || line.as_bytes().get(1) != Some(&b'/') => {
                    dump.note_buffer(line, &mut buffer_size);
                }
                b'/' => {
                    if let Some(name) = line.strip_prefix("// Namespace:") {
                        (namespace, members_start) = (Some(name.trim()), None);
                    }
                    images.extend(image(line));
                }
                b'{' if !line.starts_with("{}") => {}
                b'{' | b'}' => {
                    if let Some((header, from)) = headers.last_mut().zip(members_start.take()) {
                        header.body.members = Some(from..start);
                    }
                }
                b'a'..=b'z' => {
                    let found = namespace.and_then(|space| header(space, line, start, number + 1));
                    members_start = found.as_ref().map(|_| end);
                    headers.extend(found);
                }
                _ => {}
            }
        }
        if headers.is_empty() {
            return Err(Problem::unplaced(format!(
                "`{origin}` is not a `dump.cs` of Il2CppDumper"
            ))
            .note("it has no type after a `// Namespace:` line; other tools' dumps are not read"));
        }
        // An object's header is two words, and the first field follows it.
        dump.is_32_bit = headers.iter().any(|header| {
            matches!(
                (header.namespace, header.name),
                ("System", "String" | "Delegate")
            ) && dump.first_offset(&header.body) == Some(8)
        });
        Ok((dump, definitions(&headers, &images)))
    }

    /// Pairs `[FixedBuffer(typeof(byte), 16)]` with the field that follows it.
    fn note_buffer(&mut self, line: &'a str, pending: &mut Option<usize>) {
        let line = line.trim_ascii_start();
        if let Some(attribute) = line.strip_prefix('[') {
            *pending = buffer_size(attribute).or(*pending);
        } else if let Some(size) = pending.take() {
            let name = line.split(' ').find(|word| word.contains("__FixedBuffer"));
            self.buffer_sizes.extend(name.map(|name| (name, size)));
        }
    }

    pub fn place(&self, body: &Body) -> String {
        format!("{}:{}", self.origin, body.line)
    }
}

fn buffer_size(attribute: &str) -> Option<usize> {
    let (_, arguments) = attribute
        .strip_prefix("FixedBuffer")?
        .split_once("(typeof(")?;
    let (element, length) = arguments.split_once("), ")?;
    let element = Primitive::named(primitive::path_of(element)?)?;
    element
        .size
        .checked_mul(length.split_once(')')?.0.parse().ok()?)
}

/// `// Image 1: System.dll - 1162` as its first type's index and its name.
fn image(line: &str) -> Option<(usize, String)> {
    let (_, rest) = line.strip_prefix("// Image ")?.split_once(": ")?;
    let (name, first) = rest.rsplit_once(" - ")?;
    Some((
        first.trim().parse().ok()?,
        syntax::assembly_name(Text::unplaced(name)).ok()?,
    ))
}

/// `public sealed class Func<T, R> : MulticastDelegate // TypeDefIndex: 86`.
fn header<'a>(
    namespace: &'a str,
    line: &'a str,
    start: usize,
    number: usize,
) -> Option<Header<'a>> {
    let (code, comment) = line.split_once('/').unwrap_or((line, ""));
    let (mut rest, mut kind) = (code, None);
    while kind.is_none() {
        let word;
        (word, rest) = rest.split_once(' ')?;
        kind = match word {
            "class" | "interface" => Some(Kind::Class),
            "struct" => Some(Kind::Struct),
            "enum" => Some(Kind::Enum),
            _ => None,
        };
    }
    let (name, bases) = rest.split_once(':').unwrap_or((rest, ""));
    let (name, type_parameters) = split_type_parameters(name.trim_end());
    if kind == Some(Kind::Class) && bases.trim_start().starts_with("MulticastDelegate") {
        kind = Some(Kind::Delegate);
    }
    let name_start = start + code.len() - rest.len();
    let body = Body {
        kind: kind?,
        line: number,
        name: name_start..name_start + name.len(),
        is_generic: !type_parameters.is_empty(),
        members: None,
    };
    let index = comment
        .rsplit_once(':')
        .and_then(|(_, index)| index.trim().parse().ok());
    // Any other name could be neither written in a declaration nor described to the runtime.
    let usable = |text: &str| text.chars().all(|c| is_name_char(c) || ".<>-`".contains(c));
    let is_public = code.starts_with("public");
    (!name.is_empty() && usable(name) && usable(namespace)).then_some(Header {
        namespace,
        name,
        type_parameters,
        is_public,
        index,
        body,
    })
}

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

/// Drops the arity marks that early versions of the tool print.
fn without_arity(name: &str) -> String {
    let mut pieces = name.split('`');
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |name, piece| {
        name + piece.trim_start_matches(|c: char| c.is_ascii_digit())
    })
}

/// Gives each type its full name and its assembly.
fn definitions(headers: &[Header<'_>], images: &[(usize, String)]) -> Vec<Definition> {
    let assembly = |header: &Header<'_>| {
        let index = header.index?;
        let image = images
            .partition_point(|&(first, _)| first <= index)
            .checked_sub(1)?;
        Some(images[image].1.as_str())
    };
    // A nested type has no namespace of its own. It has that of its outermost type, which is in
    // the same assembly and known only by its short name.
    let mut namespaces = HashMap::<_, Vec<&str>>::new();
    for header in headers {
        namespaces
            .entry((header.name, assembly(header)))
            .or_default()
            .push(header.namespace);
    }
    let mut seen = HashMap::new();
    let mut definitions = Vec::with_capacity(headers.len());
    for header in headers {
        let assembly = assembly(header);
        let outer = header
            .name
            .split_once('.')
            .filter(|_| header.namespace.is_empty());
        let mut spaces = match outer.and_then(|(outer, _)| namespaces.get(&(outer, assembly))) {
            // Outer types of one name that each have such a nested type have them in their order.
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
        for space in spaces {
            let space = if space.is_empty() {
                String::new()
            } else {
                without_arity(space) + "."
            };
            let parameters = header.type_parameters.split_terminator(',');
            let parameters = parameters
                .map(|parameter| parameter.trim().to_owned())
                .collect();
            let path = format!("{space}{}", without_arity(header.name));
            let definition = Definition::new(
                path,
                space.len(),
                parameters,
                Origin::Dump(header.body.clone()),
            );
            definitions.push(Definition {
                assembly: assembly.map(str::to_owned),
                is_public: header.is_public,
                ..definition
            });
        }
    }
    qualify_duplicates(&mut definitions);
    definitions
}

/// How many namespaces a nested type is offered under, when its outer type is ambiguous.
const MOST_NAMESPACES: usize = 16;

/// Marks the types whose full name stands in more than one assembly.
fn qualify_duplicates(definitions: &mut [Definition]) {
    let mut first = HashMap::with_capacity(definitions.len());
    let mut duplicates = Vec::new();
    for (id, definition) in definitions.iter().enumerate() {
        let other = *first
            .entry((&definition.path, definition.type_parameters.len()))
            .or_insert(id);
        if definitions[other].assembly != definition.assembly {
            duplicates.extend([other, id]);
        }
    }
    for id in duplicates {
        definitions[id].qualified = true;
    }
}

//! A [`TypeSource`] that reads the `dump.cs` of Il2CppDumper.
//!
//! One pass over the text finds each type's header. The body of a type is parsed only when a
//! declaration needs it, because a dump can be hundreds of megabytes long.

mod body;
mod entries;
mod header;

use std::collections::HashMap;

use crate::diagnostics::Problem;
use crate::primitive::{self, Primitive};
use crate::source::{self, SourceFile};
use crate::syntax::{Parsed, Shape};
use crate::type_source::{Entry, EntryKey, TypeSource};

use entries::Image;
use header::Header;

pub(crate) struct Dump<'a> {
    /// The file's name in messages.
    origin: &'a str,
    images: Vec<Image>,
    headers: Vec<Header<'a>>,
    /// Whether the offsets come from a 32-bit build of the game.
    is_32_bit: bool,
    /// The size in bytes of each struct behind a `fixed` buffer, by the struct's name. Only newer
    /// dumps have the attribute that gives the size.
    buffer_sizes: HashMap<&'a str, usize>,
}

impl<'a> Dump<'a> {
    /// Finds the types in `file`. Fails if there are none.
    pub fn index(file: &'a SourceFile) -> Result<Self, Problem> {
        let mut dump = Self {
            origin: &file.origin,
            images: Vec::new(),
            headers: Vec::new(),
            is_32_bit: false,
            buffer_sizes: HashMap::new(),
        };
        dump.scan(&file.text);
        if dump.headers.is_empty() {
            let message = format!("`{}` is not a `dump.cs` of Il2CppDumper", dump.origin);
            return Err(Problem::unplaced(message)
                .note(
                    "it has no type after a `// Namespace:` line; other tools' dumps are not read",
                )
                .note(source::ENCODINGS));
        }
        // The first field of a class follows the object header, which is two pointers long.
        dump.is_32_bit = dump.headers.iter().any(|header| {
            header.namespace == "System"
                && matches!(header.name, "String" | "Delegate")
                && header.first_offset() == Some(8)
        });
        Ok(dump)
    }

    /// Collects the images, the headers and the buffer sizes. Each line is classified by its first
    /// byte, which keeps the pass fast in an unoptimised build script.
    fn scan(&mut self, text: &'a str) {
        let mut namespace = None;
        let mut body_start = None;
        let mut buffer_size = None;
        let mut end = 0;
        for (number, line) in text.split_inclusive('\n').enumerate() {
            let start = end;
            end += line.len();
            match line.as_bytes()[0] {
                b'\t' | b' ' if buffer_size.is_some() || line.as_bytes().get(1) != Some(&b'/') => {
                    self.note_buffer(line, &mut buffer_size);
                }
                b'/' => {
                    if let Some(name) = line.strip_prefix("// Namespace:") {
                        namespace = Some(name.trim());
                        body_start = None;
                    }
                    self.images.extend(Image::parse(line));
                }
                b'{' if !line.starts_with("{}") => {}
                b'{' | b'}' => {
                    if let Some((header, from)) = self.headers.last_mut().zip(body_start.take()) {
                        header.body = Some(&text[from..start]);
                    }
                }
                b'a'..=b'z' => {
                    let header = namespace.and_then(|name| Header::parse(name, line, number + 1));
                    body_start = header.as_ref().map(|_| end);
                    self.headers.extend(header);
                }
                _ => {}
            }
        }
    }

    /// Pairs an attribute such as `[FixedBuffer(typeof(byte), 16)]` with the field that follows it.
    /// `pending` carries the size from the attribute's line to the field's line.
    fn note_buffer(&mut self, line: &'a str, pending: &mut Option<usize>) {
        let line = line.trim_ascii_start();
        if let Some(attribute) = line.strip_prefix('[') {
            *pending = buffer_size(attribute).or(*pending);
        } else if let Some(size) = pending.take() {
            let name = line.split(' ').find(|word| word.contains("__FixedBuffer"));
            self.buffer_sizes.extend(name.map(|name| (name, size)));
        }
    }
}

impl TypeSource for Dump<'_> {
    fn title(&self) -> &str {
        "the dump"
    }

    fn entries(&self) -> Vec<Entry> {
        entries::list(&self.headers, &self.images)
    }

    fn shape(&self, key: EntryKey) -> Parsed<Shape> {
        let header = &self.headers[key.0];
        let size = self.buffer_sizes.get(header.name).copied();
        header.shape(self.is_32_bit, size).map_err(|cause| {
            let message = format!("cannot use `{}` from {}", header.name, self.cite(key));
            Problem::unplaced(message).because(&cause)
        })
    }

    fn cite(&self, key: EntryKey) -> String {
        let line = self.headers[key.0].line;
        format!("{} ({}:{line})", self.title(), self.origin)
    }

    fn writes_full_names(&self) -> bool {
        false
    }
}

/// Returns the size in bytes that a `FixedBuffer` attribute gives. `attribute` starts after the
/// `[`.
fn buffer_size(attribute: &str) -> Option<usize> {
    let (_, arguments) = attribute
        .strip_prefix("FixedBuffer")?
        .split_once("(typeof(")?;
    let (element, rest) = arguments.split_once("), ")?;
    let (length, _) = rest.split_once(')')?;
    let element = Primitive::named(primitive::path_of(element)?)?;
    element.size.checked_mul(length.parse().ok()?)
}

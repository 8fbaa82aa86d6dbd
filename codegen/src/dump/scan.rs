//! The one pass over a dump's text.

use std::collections::HashMap;

use super::attribute::Attribute;
use super::dialect::Marks;
use super::header::{Header, split_type_parameters};
use super::images::{self, Image};

/// Everything that is known about a dump before the body of any type is read.
#[derive(Default)]
pub(super) struct Scan<'a> {
    pub headers: Vec<Header<'a>>,
    pub marks: Marks,
    /// The length of each `fixed` buffer, by the name of the struct behind it. Only newer dumps
    /// have the attribute that gives the length. It is `None` if structs of one name differ.
    pub buffer_lengths: HashMap<&'a str, Option<usize>>,
    images: Vec<Image<'a>>,
    attribute: Attribute,
    /// What the last `// Namespace:` and `// Dll :` lines say.
    namespace: Option<&'a str>,
    dll: Option<&'a str>,
    /// Where the body of the last header starts, until its closing brace is reached.
    body_start: Option<usize>,
    /// The length that a `FixedBuffer` attribute gives, until the field that follows it is reached.
    buffer_length: Option<usize>,
}

impl<'a> Scan<'a> {
    /// Each line is classified by its first byte, which keeps the pass fast in an unoptimised build
    /// script.
    pub fn of(text: &'a str) -> Self {
        let mut scan = Self::default();
        let mut end = 0;
        for (number, line) in text.split_inclusive('\n').enumerate() {
            let start = end;
            end += line.len();
            match line.as_bytes() {
                _ if scan.attribute.continues_on(line) => {}
                [b'[', ..] => scan.attribute.start(line),
                [b'\t' | b' ', b'/', ..] => {}
                [b'\t' | b' ', ..] => scan.member(line),
                [b'/', ..] => scan.comment(line),
                [b'{', b'}', ..] | [b'}', ..] => {
                    let open = scan.headers.last_mut().zip(scan.body_start.take());
                    if let Some((header, from)) = open {
                        header.body = Some(&text[from..start]);
                    }
                }
                [b'a'..=b'z', ..] => scan.body_start = scan.header(line, number + 1).then_some(end),
                _ => {}
            }
        }
        scan
    }

    fn comment(&mut self, line: &'a str) {
        if let Some(name) = line.strip_prefix("// Namespace:") {
            self.namespace = Some(name.trim_ascii());
            self.body_start = None;
        } else if let Some(name) = line.strip_prefix("// Dll :") {
            self.dll = Some(images::assembly_name(name));
            self.marks.names_dlls = true;
        } else if let Some(image) = Image::parse(line) {
            self.images.push(image);
        } else if line.starts_with("// Image ") {
            self.marks.has_image_without_index = true;
        }
    }

    /// Adds the header on this line, and returns whether there is one.
    fn header(&mut self, line: &'a str, number: usize) -> bool {
        let parse = |namespace| Header::parse(namespace, line, number);
        let Some(mut header) = self.namespace.and_then(parse) else {
            self.marks.has_delegate_keyword |= line.contains(" delegate ");
            return false;
        };
        let by_index = header
            .index
            .and_then(|it| Image::assembly_of(&self.images, it));
        header.assembly = self.dll.take().or(by_index);
        self.headers.push(header);
        true
    }

    /// Pairs an attribute such as `[FixedBuffer(typeof(byte), 16)]` with the field that follows it.
    fn member(&mut self, line: &'a str) {
        let line = line.trim_ascii_start();
        if let Some(attribute) = line.strip_prefix('[') {
            self.attribute.start(line);
            self.buffer_length = buffer_length(attribute).or(self.buffer_length);
        } else if let Some(length) = self.buffer_length.take()
            && let Some(name) = type_of_field(line)
        {
            let known = self.buffer_lengths.entry(name).or_insert(Some(length));
            *known = known.filter(|&known| known == length);
        }
    }
}

/// Returns the name of the type of the field on `line`, without its type arguments.
fn type_of_field(line: &str) -> Option<&str> {
    let (code, _) = line.split_once(';')?;
    let (declaration, _) = code.rsplit_once(' ')?;
    let (declaration, _) = split_type_parameters(declaration);
    declaration.rsplit(' ').next()
}

/// Returns the length in `[FixedBuffer(typeof(byte), 16)]`, or in `[FixedBuffer(16)]` as the
/// `il2cpp_dumper` crate writes it. `attribute` starts after the `[`.
fn buffer_length(attribute: &str) -> Option<usize> {
    let (call, _) = attribute.strip_prefix("FixedBuffer")?.split_once(")]")?;
    call.rsplit(['(', ' ']).next()?.parse().ok()
}

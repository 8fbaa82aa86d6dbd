//! Finds the descriptions of delegate types in a library.
//!
//! A description has no symbol. It is recognised as a C string that holds [`DELEGATE_MARK`].

use std::borrow::Cow;
use std::iter;

use anyhow::{Result, bail, ensure};
use il2cpp_delegates_abi::description::{DELEGATE_MARK, Description};
use memchr::{memchr, memmem};

use super::elf::Library;
use super::section::Section;

/// The most descriptions that a library may have. Each can become a row of the report, which takes
/// far more memory than the description's text.
const MOST_DESCRIPTIONS: usize = 100_000;
/// The most characters of a name or a part that an error quotes.
const MOST_QUOTED: usize = 100;

/// One description in a library.
pub struct Found<'data> {
    pub address: u64,
    /// The text, with the terminating NUL.
    pub data: &'data [u8],
    name_length: usize,
}

impl Found<'_> {
    /// Returns the delegate type's name.
    ///
    /// Nothing marks the start of a C string, so the name can begin with the last bytes of the
    /// constant before it. For that reason the name is not checked against the grammar.
    pub fn name(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.data[..self.name_length])
    }

    /// Fails if a part after the name is unknown or malformed.
    fn check(&self) -> Result<()> {
        let parts = String::from_utf8_lossy(&self.data[self.name_length..self.data.len() - 1]);
        let text = format!("AnyName{parts}");
        let Err(error) = Description::parse(&text) else {
            return Ok(());
        };
        bail!(
            "the description of `{}` at address {:#x} has the unknown or malformed part `{}`; if \
             the library uses a newer il2cpp-delegates, install that version of this command",
            excerpt(&self.name()),
            self.address,
            excerpt(error.part)
        )
    }
}

/// Returns every description in the library's read-only data, and fails if one is malformed.
pub fn find<'data>(library: &Library<'data>) -> Result<Vec<Found<'data>>> {
    let mut found = Vec::new();
    for section in library.sections.iter().filter(|it| it.is_constant()) {
        found.extend(find_in(section).take(MOST_DESCRIPTIONS + 1));
        ensure!(
            found.len() <= MOST_DESCRIPTIONS,
            "with `{}`, it has more descriptions of delegate types than the limit of \
             {MOST_DESCRIPTIONS}",
            section.name.escape_debug()
        );
    }
    found.iter().try_for_each(Found::check)?;
    Ok(found)
}

/// Shortens text from the library, and escapes it so that it cannot control a terminal.
fn excerpt(text: &str) -> String {
    let start: String = text.chars().take(MOST_QUOTED).collect();
    start.escape_debug().to_string()
}

fn find_in<'data>(section: &Section<'data>) -> impl Iterator<Item = Found<'data>> {
    let data = section.data;
    let finder = memmem::Finder::new(DELEGATE_MARK);
    let mut from = 0;
    iter::from_fn(move || {
        let mark = from + finder.find(&data[from..])?;
        let end = mark + memchr(0, &data[mark..])? + 1;
        let before = data[from..mark].iter().rposition(u8::is_ascii_control);
        let start = from + before.map_or(0, |at| at + 1);
        from = end;
        Some(Found {
            address: section.address + start as u64,
            data: &data[start..end],
            name_length: mark - start,
        })
    })
}

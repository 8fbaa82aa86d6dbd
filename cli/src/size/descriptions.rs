//! Finds the descriptions of delegate types and of members in a library.
//!
//! A description has no symbol. It is recognised as a C string that holds [`DELEGATE_MARK`].

use std::borrow::Cow;
use std::iter;

use anyhow::{Result, bail, ensure};
use il2cpp_delegates_abi::description::{DELEGATE_MARK, Description, Member, MemberKind};
use memchr::{memchr, memmem, memrchr, memrchr_iter};

use super::elf::Library;
use super::member_name::MemberName;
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
    /// The member that this describes, or `None` if it describes a delegate type.
    pub member: Option<MemberName>,
}

impl Found<'_> {
    /// Returns the delegate type's name.
    ///
    /// Nothing marks the start of a C string, so the name can begin with the last bytes of the
    /// constant before it. For that reason the name is not checked against the grammar.
    pub fn name(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.data[..self.name_length])
    }

    /// Decides whether this describes a member, and if so, drops the bytes before the member's head.
    /// Fails if a part is unknown or malformed.
    fn read(&mut self) -> Result<()> {
        if let Some(start) = head_start(&self.data[..self.name_length]) {
            let text = String::from_utf8_lossy(&self.data[start..self.data.len() - 1]);
            match Member::parse(&text) {
                Ok(member) => {
                    self.member = Some(MemberName::of(&member));
                    self.address += start as u64;
                    self.data = &self.data[start..];
                    self.name_length -= start;
                    return Ok(());
                }
                Err(error) if start == 0 => return self.refuse(error.part),
                // The constant before a delegate type's description happens to end like a head.
                Err(_) => {}
            }
        }
        let parts = String::from_utf8_lossy(&self.data[self.name_length..self.data.len() - 1]);
        let text = format!("AnyName{parts}");
        Description::parse(&text).map_or_else(|error| self.refuse(error.part), |_| Ok(()))
    }

    fn refuse(&self, part: &str) -> Result<()> {
        bail!(
            "the description of `{}` at address {:#x} has the unknown or malformed part `{}`; if \
             the library uses a newer il2cpp-delegates, install that version of this command",
            excerpt(&self.name()),
            self.address,
            excerpt(part)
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
            "with `{}`, it has more descriptions than the limit of {MOST_DESCRIPTIONS}",
            section.name.escape_debug()
        );
    }
    found.iter_mut().try_for_each(Found::read)?;
    Ok(found)
}

/// Returns where a member's head starts in `name`, which is all the text before the mark.
///
/// The head may follow the last bytes of another constant, so this takes the longest text before the
/// last semicolon that is a valid head.
fn head_start(name: &[u8]) -> Option<usize> {
    let before = &name[..memrchr(b';', name)?];
    let is_head = |&start: &usize| {
        let head = String::from_utf8_lossy(&before[start..]);
        !head.contains(';') && Member::parse(&format!("{head};A{DELEGATE_MARK}A")).is_ok()
    };
    // A keyword is followed by a space, and then by one name or two.
    let ends = memrchr_iter(b' ', before).take(2);
    let keywords = ends.flat_map(|end| MemberKind::ALL.map(|kind| (end, kind.keyword())));
    let starts = keywords.filter_map(|(end, word)| before[..end].strip_suffix(word.as_bytes()));
    let starts = starts.map(|rest| rest.strip_suffix(b"static ").unwrap_or(rest).len());
    starts.filter(is_head).min()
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
            member: None,
        })
    })
}

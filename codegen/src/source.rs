//! Files as text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::diagnostics::Problem;

/// A file's text, and the name that messages call it by.
pub(crate) struct SourceFile {
    pub origin: String,
    pub text: String,
    /// Whether bytes that could not be decoded were replaced with U+FFFD.
    malformed: bool,
}

impl SourceFile {
    pub fn from_text(origin: &str, text: &str) -> Self {
        let text = text.strip_prefix('\u{FEFF}').unwrap_or(text).to_owned();
        Self {
            origin: origin.to_owned(),
            text,
            malformed: false,
        }
    }

    /// Reads UTF-8, or the UTF-16 that a byte order mark announces.
    pub fn read(path: &Path, limit_mib: u64) -> Result<Self, Problem> {
        let origin = path.display().to_string();
        let bytes = read_at_most(path, limit_mib)
            .map_err(|error| Problem::unplaced(format!("cannot read `{origin}`: {error}")))?;
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if text.chars().take(2).any(|c| c == '\0') {
            return Err(
                Problem::unplaced(format!("`{origin}` starts with NUL bytes"))
                    .note("it is not text, or it is UTF-16 without a byte order mark")
                    .help("save it as UTF-8"),
            );
        }
        Ok(Self {
            origin,
            text: text.into_owned(),
            malformed,
        })
    }

    /// Points at the first byte that could not be decoded.
    pub fn encoding_error(&self) -> Option<Problem> {
        let start = self
            .malformed
            .then(|| self.text.find(char::REPLACEMENT_CHARACTER))
            .flatten()?;
        let span = start..start + char::REPLACEMENT_CHARACTER.len_utf8();
        Some(Problem::new(span.into(), "this file is not UTF-8").help("save it as UTF-8"))
    }
}

fn read_at_most(path: &Path, limit_mib: u64) -> io::Result<Vec<u8>> {
    let limit = limit_mib << 20;
    let too_large = || io::Error::other(format!("it is larger than the limit of {limit_mib} MiB"));
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length > limit {
        return Err(too_large());
    }
    // A pipe reports no length, so the limit applies to the reading as well.
    let mut bytes = Vec::with_capacity(length as usize);
    if file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(too_large());
    }
    Ok(bytes)
}

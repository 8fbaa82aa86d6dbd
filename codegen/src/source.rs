//! Reads and decodes an input file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::diagnostics::Problem;

/// The decoded text of a `delegates.toml` or a dump.
pub(crate) struct SourceFile {
    /// The file's name in messages.
    pub origin: String,
    pub text: String,
    /// Whether some bytes could not be decoded, and were replaced with U+FFFD.
    malformed: bool,
}

impl SourceFile {
    /// Decodes `bytes` as UTF-8, unless a byte order mark announces UTF-16. The mark is removed.
    pub fn decode(path: &Path, bytes: &[u8]) -> Self {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        Self {
            origin: path.display().to_string(),
            text: text.into_owned(),
            malformed,
        }
    }

    /// Reads and decodes the file at `path`, which may hold at most `limit_mib` mebibytes.
    pub fn read(path: &Path, limit_mib: u64) -> Result<Self, Problem> {
        match read_at_most(path, limit_mib) {
            Ok(bytes) => Ok(Self::decode(path, &bytes)),
            Err(error) => {
                let message = format!("cannot read `{}`: {error}", path.display());
                Err(Problem::unplaced(message))
            }
        }
    }

    /// Returns an error at the first byte that could not be decoded, if there is one.
    pub fn encoding_error(&self) -> Option<Problem> {
        if !self.malformed {
            return None;
        }
        let start = self.text.find(char::REPLACEMENT_CHARACTER)?;
        let span = start..start + char::REPLACEMENT_CHARACTER.len_utf8();
        let problem = Problem::new(span.into(), "this file is not UTF-8");
        Some(problem.note(ENCODINGS).help("save it as UTF-8"))
    }
}

/// A note for a file that may have failed because of its encoding.
pub(crate) const ENCODINGS: &str =
    "UTF-16 without a byte order mark, and encodings other than UTF-8 and UTF-16, are not read";

fn read_at_most(path: &Path, limit_mib: u64) -> io::Result<Vec<u8>> {
    let limit = limit_mib << 20;
    let too_large = || io::Error::other(format!("it is larger than the limit of {limit_mib} MiB"));
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length > limit {
        return Err(too_large());
    }
    // A pipe reports no length, so the limit is also enforced while reading.
    let mut bytes = Vec::with_capacity(length as usize);
    if file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(too_large());
    }
    Ok(bytes)
}

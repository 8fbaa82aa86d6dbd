//! Reports a file that is not valid TOML, with a hint for each of the common mistakes.
//!
//! The parser's errors carry only a span and a sentence, and the sentence may change between
//! versions. So a hint is chosen from what the faulty line holds, never from the sentence.

use std::ops::Range;

use toml_parser::Source;
use toml_parser::parser::{Event, EventKind, RecursionGuard, parse_document};

use crate::diagnostics::Problem;
use crate::syntax;

/// How deep arrays and inline tables are searched for keys. A valid file nests five deep at most.
const MOST_NESTING: u32 = 16;

/// A likely cause of a syntax error.
enum Mistake {
    /// The line holds NUL characters, as UTF-16 does when it is read as UTF-8.
    WrongEncoding,
    /// The line holds a character that only looks like the intended one. The text describes it.
    Lookalike(String),
    /// The line holds a backslash, which is probably part of a Windows path.
    Backslash,
    /// The line holds a key with type arguments and without quotes.
    UnquotedKey,
}

impl Mistake {
    /// Diagnoses the line at `range`. `unquoted_keys` comes from [`unquoted_generic_keys`].
    fn on_line(text: &str, range: Range<usize>, unquoted_keys: &[usize]) -> Option<Self> {
        let line = &text[range.clone()];
        let next_key = unquoted_keys.partition_point(|&start| start < range.start);
        if line.contains('\0') {
            Some(Self::WrongEncoding)
        } else if let Some(description) = line.chars().find_map(syntax::lookalike) {
            Some(Self::Lookalike(description))
        } else if line.contains('\\') {
            Some(Self::Backslash)
        } else {
            let key = unquoted_keys.get(next_key)?;
            range.contains(key).then_some(Self::UnquotedKey)
        }
    }

    fn explain(&self, problem: Problem) -> Problem {
        match self {
            Self::WrongEncoding => problem
                .note("the file is not text, or it is UTF-16 without a byte order mark")
                .help("save it as UTF-8"),
            Self::Lookalike(what) => problem.help(format!("this line holds {what}: type it again")),
            Self::Backslash => problem
                .help("a backslash starts an escape: write a path with `/`, or in 'single quotes'"),
            Self::UnquotedKey => {
                problem.help("put quotes around a key such as \"Pair<int, float>\"")
            }
        }
    }
}

/// Returns a problem for the first syntax error on each line. Further errors on the same line are
/// dropped, because they usually follow from the first.
pub(super) fn problems(text: &str, errors: &[toml::de::Error]) -> Vec<Problem> {
    let mut errors: Vec<_> = errors
        .iter()
        .map(|error| (error.span().unwrap_or(0..0), error.message()))
        .collect();
    errors.sort_by_key(|(span, _)| span.start);
    let unquoted_keys = unquoted_generic_keys(text);

    let mut problems = Vec::new();
    let mut next_line = 0;
    for (span, message) in errors {
        if span.start < next_line {
            continue;
        }
        let line = line_around(text, span.start);
        next_line = line.end + 1;
        let problem = Problem::new(span.into(), format!("invalid TOML: {message}"));
        match Mistake::on_line(text, line, &unquoted_keys) {
            // The wrong encoding spoils every line, so one error is enough.
            Some(mistake @ Mistake::WrongEncoding) => return vec![mistake.explain(problem)],
            Some(mistake) => problems.push(mistake.explain(problem)),
            None => problems.push(problem),
        }
    }
    problems
}

/// Returns the range of the line that contains `position`, without its line feed.
fn line_around(text: &str, position: usize) -> Range<usize> {
    let (before, after) = text.split_at(text.floor_char_boundary(position));
    let start = before.rfind('\n').map_or(0, |newline| newline + 1);
    start..before.len() + after.find('\n').unwrap_or(after.len())
}

/// Returns the position of each key that has no quotes and contains a `<`, in ascending order.
fn unquoted_generic_keys(text: &str) -> Vec<usize> {
    let source = Source::new(text);
    let mut starts = Vec::new();
    let mut visit = |event: Event| {
        if event.kind() == EventKind::SimpleKey
            && event.encoding().is_none()
            && source
                .get(event)
                .is_some_and(|key| key.as_str().contains('<'))
        {
            starts.push(event.span().start());
        }
    };
    let mut receiver = RecursionGuard::new(&mut visit, MOST_NESTING);
    parse_document(&source.lex().into_vec(), &mut receiver, &mut ());
    starts
}

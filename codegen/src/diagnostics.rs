//! Errors and warnings, and how they are printed.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::limits;

/// A range of bytes in the author's file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
}

impl From<Range<usize>> for Span {
    fn from(Range { start, end }: Range<usize>) -> Self {
        Self { start, end }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Advice {
    Note,
    Help,
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Problem {
    span: Option<Span>,
    pub message: String,
    is_error: bool,
    advice: Vec<(Advice, String)>,
}

impl Problem {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self::unplaced(message).at(span)
    }

    /// Creates an error that has no span, such as one about a file as a whole.
    pub fn unplaced(message: impl Into<String>) -> Self {
        Self {
            span: None,
            message: message.into(),
            is_error: true,
            advice: Vec::new(),
        }
    }

    pub fn at(self, span: Span) -> Self {
        Self {
            span: Some(span),
            ..self
        }
    }

    pub fn warning(self) -> Self {
        Self {
            is_error: false,
            ..self
        }
    }

    pub fn is_error(&self) -> bool {
        self.is_error
    }

    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.advice.push((Advice::Note, text.into()));
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.advice.push((Advice::Help, text.into()));
        self
    }

    /// Adds the message and the advice of `cause` to this problem. The span of `cause` is not
    /// shown.
    pub fn because(self, cause: &Self) -> Self {
        let mut problem = self.note(&cause.message);
        problem.advice.extend_from_slice(&cause.advice);
        problem
    }

    /// Adds a "did you mean" line if one of the `known` names resembles `typed`.
    pub fn suggest<'a>(self, typed: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest(typed, known.into_iter().map(|name| (name, name))) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self,
        }
    }
}

/// Returns the value whose name is nearest to `typed`, if it is near enough for `typed` to be a
/// misspelling of it.
pub(crate) fn nearest<'a, T>(
    typed: &str,
    known: impl IntoIterator<Item = (&'a str, T)>,
) -> Option<T> {
    // Computing an edit distance takes quadratic time, so a very long name gets no suggestion.
    let typed = (typed.len() <= 256).then(|| typed.to_lowercase())?;
    let tolerance = (typed.len() / 3).clamp(1, 3);
    known
        .into_iter()
        .filter(|(name, _)| name.len().abs_diff(typed.len()) <= tolerance)
        .map(|(name, value)| (strsim::osa_distance(&typed, &name.to_lowercase()), value))
        .filter(|&(distance, _)| distance <= tolerance)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, value)| value)
}

/// The errors and warnings of one run, in the order of the file.
///
/// `Display` shows them as rustc would, each with its file, line and column. The alternate form
/// (`{:#}`) adds terminal colours.
#[derive(Clone)]
pub struct Diagnostics {
    origin: String,
    text: String,
    problems: Vec<Problem>,
}

impl Diagnostics {
    pub(crate) fn new(origin: &str, text: &str, mut problems: Vec<Problem>) -> Self {
        problems.sort();
        problems.dedup();
        Self {
            origin: origin.to_owned(),
            text: text.to_owned(),
            problems,
        }
    }

    /// Wraps a single problem that has no span.
    pub(crate) fn alone(problem: Problem) -> Self {
        Self::new("", "", vec![problem])
    }

    /// Returns the number of errors and warnings.
    pub fn len(&self) -> usize {
        self.problems.len()
    }

    /// Returns whether there are no errors and no warnings.
    pub fn is_empty(&self) -> bool {
        self.problems.is_empty()
    }

    /// Returns one line for each problem, with its file, line number and message.
    pub(crate) fn summaries(&self) -> impl Iterator<Item = String> {
        self.problems
            .iter()
            .take(limits::PROBLEMS_SHOWN)
            .map(|problem| {
                let line = problem.span.map_or(1, |span| self.line_of(span).0);
                visible(&format!("{}:{line}: {}", self.origin, problem.message))
            })
    }

    /// Returns the number and the byte range of the line on which `span` starts.
    fn line_of(&self, span: Span) -> (usize, Range<usize>) {
        let (before, after) = self
            .text
            .split_at(self.text.floor_char_boundary(span.start));
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let end = before.len() + after.find(['\r', '\n']).unwrap_or(after.len());
        (before.matches('\n').count() + 1, start..end)
    }

    fn render(&self, problem: &Problem, renderer: &Renderer) -> String {
        let level = if problem.is_error {
            Level::ERROR
        } else {
            Level::WARNING
        };
        let snippet = problem.span.map(|span| {
            let (number, line) = self.line_of(span);
            let within = |at: usize| self.text.floor_char_boundary(at.min(line.end)) - line.start;
            Snippet::source(&self.text[line.clone()])
                .path(visible(&self.origin))
                .line_start(number)
                .annotation(AnnotationKind::Primary.span(within(span.start)..within(span.end)))
        });
        let advice = problem.advice.iter().map(|(kind, text)| match kind {
            Advice::Note => Level::NOTE.message(visible(text)),
            Advice::Help => Level::HELP.message(visible(text)),
        });
        let title = level.primary_title(visible(&problem.message));
        renderer.render(&[title.elements(snippet).elements(advice)])
    }
}

/// Escapes control characters, so that input which a message quotes cannot send commands to a
/// terminal or to Cargo.
fn visible(text: &str) -> String {
    let escape = |c: char| {
        if c.is_control() {
            c.escape_default().to_string()
        } else {
            c.into()
        }
    };
    text.chars().map(escape).collect()
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let renderer = if f.alternate() {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        let shown = self.problems.iter().take(limits::PROBLEMS_SHOWN);
        let mut blocks: Vec<_> = shown
            .map(|problem| self.render(problem, &renderer))
            .collect();
        if self.len() > blocks.len() {
            blocks.push(format!("and {} more", self.len() - blocks.len()));
        }
        f.write_str(&blocks.join("\n\n"))
    }
}

/// Prints the same text as `Display`, so that the output of `unwrap`, or of `?` in `main`, is
/// readable.
impl fmt::Debug for Diagnostics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

impl std::error::Error for Diagnostics {}

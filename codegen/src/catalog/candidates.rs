//! The definitions that a name could mean, and the error for a name that could mean several.

use std::collections::BTreeSet;

use super::Definition;
use crate::diagnostics::{Problem, Span};

/// Definitions, each with its index in the catalog.
pub(super) type Candidates<'a> = Vec<(usize, &'a Definition)>;

/// Keeps only the `preferred` candidates. If no candidate is preferred, keeps them all.
pub(super) fn prefer(candidates: &mut Candidates<'_>, preferred: impl Fn(&Definition) -> bool) {
    if candidates.iter().any(|(_, found)| preferred(found)) {
        candidates.retain(|(_, found)| preferred(found));
    }
}

pub(super) fn rooted_spelling(path: &str, global: bool) -> String {
    if global {
        format!("global::{path}")
    } else {
        path.to_owned()
    }
}

/// Returns, for each candidate, a spelling that can only mean that candidate.
pub(super) fn spellings(candidates: &Candidates<'_>) -> BTreeSet<String> {
    let spelling = |found: &Definition| {
        let global =
            found.namespace_len == 0 && (found.is_from_game() || !found.path.contains('.'));
        let path = rooted_spelling(&found.path, global);
        match found.assembly.as_ref().filter(|_| found.is_qualified) {
            Some(assembly) => format!("{path}@{assembly}"),
            None => path,
        }
    };
    candidates
        .iter()
        .map(|(_, found)| spelling(found))
        .collect()
}

pub(super) fn ambiguous(path: &str, span: Span, spellings: &BTreeSet<String>) -> Problem {
    let problem = Problem::new(span, format!("`{path}` is ambiguous"));
    spellings.iter().fold(problem, |problem, spelling| {
        problem.note(format!("it could be `{spelling}`"))
    })
}

//! Errors for a name that has no definition, with the name that the author probably meant.

use super::{Catalog, Definition};
use crate::diagnostics::{Problem, nearest};
use crate::primitive;
use crate::syntax::{Name, ends_with_segments, last_segment};

impl Catalog<'_> {
    /// Returns the error for a name that the source of the game's types does not define.
    pub fn not_in_game(&self, name: &Name) -> Problem {
        let message = format!("`{}` is not in {}", name.csharp(), self.game_title());
        let problem = Problem::new(name.span, message);
        // The name of a built-in type is not misspelt: the type was stripped from the game.
        if self.definition(name).is_some_and(Definition::is_built_in) {
            return problem;
        }
        self.suggest(problem, name, |found| {
            found.is_from_game() || found.path != name.path
        })
    }

    /// Adds a "did you mean" line to `problem`, if an `eligible` definition resembles `name`.
    pub fn suggest(
        &self,
        problem: Problem,
        name: &Name,
        eligible: impl Fn(&Definition) -> bool,
    ) -> Problem {
        let Some(found) = self.most_similar(name, eligible) else {
            return problem;
        };
        let mut text = found.path.clone();
        if !found.type_parameters.is_empty() {
            text = format!("{text}<{}>", found.type_parameters.join(", "));
        }
        match (&name.assembly, &found.assembly) {
            (Some(_), Some(assembly)) => problem.help(format!(
                "did you mean `{text}`, of the assembly `{assembly}`?"
            )),
            _ => problem.help(format!("did you mean `{text}`?")),
        }
    }

    /// Finds an `eligible` definition with the same last segment as `name`, or else the one whose
    /// last segment is nearest in spelling.
    fn most_similar(
        &self,
        name: &Name,
        eligible: impl Fn(&Definition) -> bool,
    ) -> Option<&Definition> {
        let arity_gap =
            |found: &Definition| found.type_parameters.len().abs_diff(name.arguments.len());
        let namesake = self
            .with_last_segment(&name.path)
            .map(|(_, found)| found)
            .filter(|found| eligible(found))
            .min_by_key(|found| {
                let other_namespace = !ends_with_segments(&found.path, &name.path);
                (other_namespace, arity_gap(found))
            });
        if namesake.is_some() {
            return namesake;
        }
        self.searches_left
            .set(self.searches_left.get().checked_sub(1)?);
        let others = self
            .definitions
            .iter()
            .filter(|found| arity_gap(found) == 0 && eligible(found));
        nearest(
            last_segment(&name.path),
            others.map(|found| (last_segment(&found.path), found)),
        )
    }
}

/// Returns the C# keyword that a mistake such as `Float`, `int32` or `i32` stands for.
pub(super) fn meant_keyword(path: &str) -> Option<&'static str> {
    // The search runs backwards so that `u16` finds `ushort` rather than `char`.
    let rust = primitive::PRIMITIVES
        .iter()
        .rev()
        .find(|primitive| primitive.rust == path);
    let miscased = primitive::keywords().find(|&(keyword, full)| {
        [keyword, full, &full["System.".len()..]]
            .iter()
            .any(|name| name.eq_ignore_ascii_case(path))
    });
    rust.map(|primitive| primitive.keyword)
        .or(miscased.map(|(keyword, _)| keyword))
}

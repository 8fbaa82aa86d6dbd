//! The state that all checks share, and the ways in which they report a problem.

use std::collections::HashMap;

use super::drafts::Drafts;
use crate::catalog::Catalog;
use crate::diagnostics::{Problem, Span};
use crate::manifest::Listed;
use crate::model::{Base, Delegate, ItemId, Ty};
use crate::syntax::{Name, Parsed};

pub(super) struct Checker<'a> {
    pub catalog: &'a Catalog<'a>,
    pub problems: &'a mut Vec<Problem>,
    /// The entries of `[types]`, by canonical name.
    pub listed: HashMap<String, &'a Listed>,
    pub drafts: Drafts,
    /// Every draft with a lower id has been defined.
    pub next_to_define: ItemId,
    /// How many more structs the type that is being checked may cause to be defined.
    pub structs_left: usize,
    /// Whether a struct has been found to contain itself. A trial of a namesake resets and reads it.
    pub met_a_circle: bool,
    /// The delegates that have passed their checks.
    pub delegates: Vec<Delegate>,
    /// The resolved `base` of each listed class, by canonical name.
    pub declared_bases: HashMap<String, Vec<Base>>,
}

impl<'a> Checker<'a> {
    pub fn new(catalog: &'a Catalog<'a>, problems: &'a mut Vec<Problem>) -> Self {
        Self {
            catalog,
            problems,
            listed: HashMap::new(),
            drafts: Drafts::default(),
            next_to_define: 0,
            structs_left: 0,
            met_a_circle: false,
            delegates: Vec::new(),
            declared_bases: HashMap::new(),
        }
    }

    /// Runs `check` for the entry at `span`, and fails if the file then exceeds the limit on
    /// expansion. In that case the entry's other problems are dropped, because the limit may have
    /// caused them.
    pub fn entry<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> T) -> Parsed<T> {
        let earlier = self.problems.len();
        let checked = check(self);
        let within_limit = self.catalog.expansion.check(span);
        within_limit.inspect_err(|_| self.problems.truncate(earlier))?;
        Ok(checked)
    }

    /// Runs a check whose failure is not an error, and returns its problems in place of reporting
    /// them. They stay reported if the check has left an item with errors behind.
    pub fn attempt<T>(
        &mut self,
        check: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Result<T, Vec<Problem>> {
        let earlier = self.problems.len();
        let delegates = self.delegates.len();
        check(self).ok_or_else(|| {
            self.delegates.truncate(delegates);
            match self.drafts.any_has_failed() {
                true => Vec::new(),
                false => self.problems.split_off(earlier),
            }
        })
    }

    /// Returns the value of `result`, or reports its error.
    pub fn keep<T>(&mut self, result: Parsed<T>) -> Option<T> {
        result.map_err(|problem| self.problems.push(problem)).ok()
    }

    /// Reports `problem` and returns `None`.
    pub fn fail<T>(&mut self, problem: Problem) -> Option<T> {
        self.keep(Err(problem))
    }

    /// Warns if the game's types are known and `name` is not among them, or may not be.
    pub fn warn_if_not_in_game(&mut self, name: &Name) {
        self.problems.extend(self.catalog.doubt(name));
        let in_game = self
            .catalog
            .definition(name)
            .is_some_and(|found| found.is_from_game());
        if self.catalog.knows_game() && !in_game {
            let problem = self.catalog.not_in_game(name).warning();
            self.problems
                .push(problem.note("so it cannot be checked now, and the game may not have it"));
        }
    }

    /// Warns if `ty` is a struct that is opaque although the author did not ask for that.
    pub fn warn_if_opaque(&mut self, ty: &Ty, span: Span) {
        if let Some((draft, reason)) = self.drafts.opaque(ty)
            && self
                .listed
                .get(&draft.canonical)
                .is_none_or(|entry| entry.shape.is_none())
        {
            let problem = Problem::new(
                span,
                format!("`{}` is generated without its fields", draft.name.csharp()),
            );
            self.problems.push(
                problem
                    .warning()
                    .because(reason)
                    .help("if that will do, list it as `{ opaque = true }`"),
            );
        }
    }
}

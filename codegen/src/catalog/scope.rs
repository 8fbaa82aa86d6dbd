//! Resolves a name that a source of types writes without its namespace.
//!
//! A dump writes a type's name with all its outer types and with no namespace, so the name can fit
//! several types. These are its *namesakes*. The checker may rule some out by a struct's offsets,
//! and C#'s rules of access and scope choose among the rest.

use super::candidates::{Candidates, ambiguous, prefer, spellings};
use super::{Catalog, Definition};
use crate::primitive;
use crate::syntax::{Name, Parsed, ends_with_segments, last_segment};

/// The groups of assemblies, in the order in which Unity builds on them. An assembly refers only to
/// assemblies of its own tier or a lower one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    CoreLibrary,
    Framework,
    Engine,
    Package,
    Game,
}

impl Tier {
    fn of(definition: &Definition) -> Option<Self> {
        Some(match definition.assembly.as_deref()? {
            "mscorlib" => Self::CoreLibrary,
            name if name == "System" || name.starts_with("System.") => Self::Framework,
            name if name.starts_with("UnityEngine.") && name.ends_with("Module") => Self::Engine,
            "Assembly-CSharp" => Self::Game,
            _ => Self::Package,
        })
    }
}

/// The definition that a name has been resolved to.
pub(super) struct Choice {
    pub id: usize,
    /// Whether the author's `[types]` decided among several definitions.
    pub by_listing: bool,
}

impl Catalog<'_> {
    /// Finds the definition of a name that a source uses in its definition of `owner`. If `allowed`
    /// holds some of the name's namesakes, the others are ruled out.
    pub(super) fn find_inside(
        &self,
        name: &Name,
        owner: &Name,
        allowed: &[usize],
    ) -> Parsed<Choice> {
        let choice = |id, by_listing| Choice { id, by_listing };
        let Some(scope) = self.scope_of(owner) else {
            let found = self.find_exactly(&name.path, name.arguments.len());
            let found = found.map(|id| choice(id, false));
            return found.ok_or_else(|| self.not_in_game(name).at(owner.span));
        };
        let mut candidates = self.namesakes_in_scope(name, scope);
        if candidates.len() > 1 {
            if candidates.iter().any(|(id, _)| allowed.contains(id)) {
                candidates.retain(|(id, _)| allowed.contains(id));
            }
            let mut in_scope = candidates.clone();
            narrow_to_scope(&mut in_scope, scope);
            // The rules of scope cannot favour a type whose own place is a guess.
            if !in_scope.iter().any(|(_, found)| self.is_guess(found)) {
                candidates = in_scope;
            }
        }
        let unsettled = candidates.len();
        prefer(&mut candidates, |found| found.is_listed);
        let spellings = spellings(&candidates);
        let problem = match candidates.first() {
            Some(&(id, _)) if spellings.len() == 1 => {
                return Ok(choice(
                    self.usable(id, owner.span)?,
                    candidates.len() < unsettled,
                ));
            }
            Some(_) => ambiguous(&name.path, owner.span, &spellings),
            None => self.not_in_game(name).at(owner.span),
        };
        let place = format!("{} uses that name in `{}`", self.cite(owner), owner.path);
        Err(problem
            .note(place)
            .help("list the type that is meant under `[types]`, by its full name"))
    }

    /// Returns the indices of the definitions that `name` can mean in the definition of `owner`.
    pub fn namesakes_inside(&self, name: &Name, owner: &Name) -> Vec<usize> {
        let namesakes = (self.scope_of(owner)).map(|scope| self.namesakes_in_scope(name, scope));
        namesakes.into_iter().flatten().map(|(id, _)| id).collect()
    }

    /// Returns the definition of `owner`, if its source leaves the namespaces out of names.
    fn scope_of(&self, owner: &Name) -> Option<&Definition> {
        let (source, _) = self.source_of(owner)?;
        self.definition(owner)
            .filter(|_| !source.writes_full_names())
    }

    /// Returns the definitions that `name` can mean inside `scope`, whatever the C# source said.
    fn namesakes_in_scope(&self, name: &Name, scope: &Definition) -> Candidates<'_> {
        let fits = |found: &Definition| {
            let is_named = found.path == name.path
                || !name.rooted && found.short_name() == name.path
                || !name.rooted
                    && found.is_from_author()
                    && ends_with_segments(&found.path, &name.path);
            is_named && found.type_parameters.len() == name.arguments.len()
        };
        let same_last_segment = self.with_last_segment(&name.path);
        let mut candidates: Candidates<'_> = same_last_segment.filter(|(_, it)| fits(it)).collect();
        if candidates.len() > 1 {
            // A type that has a keyword is written as that keyword.
            prefer(&mut candidates, |found| !is_written_as_keyword(&found.path));
            // A type that the game's source lacks is meant only if the author says so.
            if candidates.iter().any(|(_, found)| found.is_from_game()) {
                candidates.retain(|(_, found)| {
                    found.is_from_game() || found.is_listed && !self.is_nested_deeper(found, name)
                });
            }
            prefer(&mut candidates, |found| {
                Tier::of(scope).is_none_or(|own| Tier::of(found).is_none_or(|tier| tier <= own))
            });
        }
        candidates
    }

    /// Returns whether `found`, whose path ends in `name`, has an outer type that `name` lacks. The
    /// path of a type that only the author lists does not show where its namespace ends.
    fn is_nested_deeper(&self, found: &Definition, name: &Name) -> bool {
        let before = found.path.strip_suffix(&name.path);
        let Some(before) = before.and_then(|it| it.strip_suffix('.')) else {
            return false;
        };
        let mut outer_types = self.with_last_segment(last_segment(before));
        found.is_from_author() && outer_types.any(|(_, it)| ends_with_segments(&it.path, before))
    }
}

fn is_written_as_keyword(path: &str) -> bool {
    primitive::keyword_of(path).is_some_and(|it| !matches!(it, "nint" | "nuint" | "decimal"))
}

/// Keeps the candidates that C# would take a name without a namespace for, inside the definition of
/// `scope`.
fn narrow_to_scope(candidates: &mut Candidates<'_>, scope: &Definition) {
    let same_assembly = |found: &Definition| found.assembly == scope.assembly;
    prefer(candidates, |found| found.is_public || same_assembly(found));
    let closeness = |found: &Definition| {
        let namespace = found.namespace();
        let encloses = scope.namespace().starts_with(namespace);
        // The global namespace encloses every type, but a library cannot see the game's global
        // types.
        let visible = !namespace.is_empty() || same_assembly(found);
        (encloses && visible).then_some((namespace.len(), same_assembly(found)))
    };
    let closest = candidates
        .iter()
        .map(|(_, found)| closeness(found))
        .max()
        .flatten();
    prefer(candidates, |found| closeness(found) == closest);
}

//! Adds the names in the author's file to the catalog.

use super::{Catalog, Definition};
use crate::syntax::{Name, Parsed, Shape, last_segment};

impl Catalog<'_> {
    /// Records that the author's file uses `name`. If the name is qualified, a bare name with the
    /// same last segment is then ambiguous, where it would otherwise mean a built-in type.
    pub fn mention(&mut self, name: &Name) {
        let last = last_segment(&name.path);
        if name.rooted || last != name.path {
            let mentions = self.mentions.entry(last.to_owned()).or_default();
            mentions.insert((name.path.clone(), name.arguments.len()));
        }
    }

    /// Records an entry of `[types]`, and returns the index of its definition. `shape` is the shape
    /// that the author wrote, if any.
    ///
    /// The key of an entry with a shape counts as a full name unless it matches one of the game's
    /// types. So an entry `Color` declares a type in the global namespace, and does not redeclare
    /// `UnityEngine.Color`.
    pub fn list(&mut self, name: &Name, shape: Option<&Shape>) -> Parsed<usize> {
        let candidates = self.candidates(name);
        let matches_game = candidates.iter().any(|(_, found)| found.is_from_game());
        let found = if matches_game || shape.is_none() {
            self.find(name)?
        } else {
            self.find(&Name {
                rooted: true,
                ..name.clone()
            })?
        };
        let id = found.unwrap_or_else(|| self.add(Definition::from_author(name)));
        let definition = &mut self.definitions[id];
        definition.is_listed = true;
        if let Some(shape) = shape {
            definition.is_value_type = !matches!(shape, Shape::Class);
        }
        if name.assembly.is_some() && !definition.is_from_game() {
            definition.assembly = name.assembly.clone();
            definition.is_qualified = true;
        }
        Ok(id)
    }
}

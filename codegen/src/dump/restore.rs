//! Restores the outer types that the `il2cpp_dumper` crate leaves out of headers.
//!
//! That tool heads a nested type with its own name alone, so it looks like a type of the global
//! namespace. But members still refer to it as `Outer.Inner`, and IL2CPP keeps a type and all its
//! nested types together. A type is therefore nested in a neighbour if some member *mentions* the
//! two names joined by a dot.

use std::collections::HashSet;

use super::header::{Header, Kind};
use super::mentions::Mentions;
use super::place::{Certainty, Place};

/// The deepest nesting that is restored.
const MOST_OPEN: usize = 16;

/// Returns the places of all the types, or `None` if the members do not name outer types either.
pub(super) fn places<'a>(text: &'a str, headers: &[Header<'a>]) -> Option<Vec<Place<'a>>> {
    let mentions = Mentions::find(text, headers);
    // Depending on its version, IL2CPP puts a type before or after its nested types.
    let forwards = Walk::new(&mentions).through(headers.iter().enumerate());
    let backwards = Walk::new(&mentions).through(headers.iter().enumerate().rev());
    let walk = std::cmp::max_by_key(forwards, backwards, |walk| walk.confirmed.len());
    // A method's name can look like a mention, so a few prove nothing.
    let surely_nested = headers.iter().filter(|it| it.is_surely_nested()).count();
    if walk.confirmed.len() * 2 <= surely_nested {
        return None;
    }
    let mut places = walk.places;
    places.sort_by_key(|place| place.header);
    Some(places)
}

/// A pass over the headers in the direction that meets each type before its nested types.
struct Walk<'m, 'a> {
    mentions: &'m Mentions<'a>,
    /// A type and the nested types that lead down from it, each with its index in `places`. The
    /// next type can be nested in any of them.
    open: Vec<(&'m Header<'a>, usize)>,
    /// The nested types that a mention has confirmed: the outer type's index in `places`, and the
    /// nested type's name and arity.
    confirmed: HashSet<(usize, &'a str, usize)>,
    places: Vec<Place<'a>>,
}

impl<'m, 'a> Walk<'m, 'a> {
    fn new(mentions: &'m Mentions<'a>) -> Self {
        Self {
            mentions,
            open: Vec::new(),
            confirmed: HashSet::new(),
            places: Vec::new(),
        }
    }

    fn through(mut self, headers: impl Iterator<Item = (usize, &'m Header<'a>)>) -> Self {
        for (position, header) in headers {
            let is_elsewhere = |(open, _): &(&Header<'_>, _)| open.assembly != header.assembly;
            if !header.namespace.is_empty() || self.open.first().is_some_and(is_elsewhere) {
                self.open.clear();
            }
            let place = self.places.len();
            if let Some(depth) = self.mentioned_outer(header) {
                self.open.truncate(depth + 1);
                let (_, outer) = self.open[depth];
                self.confirmed.insert((outer, header.name, header.arity()));
                self.places.push(self.places[outer].nest(position, header));
            } else {
                self.guess(position, header);
                // A mention spells out every outer type. So a type that is mentioned as an outer
                // type, and never as a nested one, is at the top level, unless a namesake was meant.
                let is_outer = self.mentions.is_outer(header) && !header.is_surely_nested();
                if is_outer && self.mentions.is_unique(header) {
                    self.places.truncate(place + 1);
                    self.places[place].certainty = Certainty::Sure;
                    self.open.clear();
                } else if !is_outer && !self.open.is_empty() {
                    continue;
                }
            }
            self.open.truncate(MOST_OPEN - 1);
            self.open.push((header, place));
        }
        self
    }

    /// Returns the index in `open` of the innermost type that is mentioned as the outer type of
    /// `header`, and that does not have such a nested type already.
    fn mentioned_outer(&self, header: &Header<'a>) -> Option<usize> {
        self.open.iter().rposition(|&(outer, place)| {
            outer.can_hold(header)
                && self.mentions.join(outer, header)
                && !self
                    .confirmed
                    .contains(&(place, header.name, header.arity()))
        })
    }

    /// Adds each place that a type could have although nothing mentions it as a nested type. No
    /// member can refer to the nested places, so only a name that the author writes can choose one.
    fn guess(&mut self, position: usize, header: &Header<'a>) {
        let outers = self.open.iter().filter(|(it, _)| it.can_hold(header));
        let nested: Vec<_> = outers
            .map(|&(_, it)| Place {
                certainty: Certainty::Likely,
                ..self.places[it].nest(position, header)
            })
            .collect();
        if nested.is_empty() || !header.is_surely_nested() {
            let certainty = match header.kind {
                _ if header.is_surely_nested() => Certainty::Doubtful,
                _ if nested.is_empty() => Certainty::Sure,
                // A game has many classes that nothing refers to, and most are at the top level.
                Kind::Class => Certainty::Likely,
                Kind::Delegate | Kind::Struct | Kind::Enum => Certainty::Doubtful,
            };
            self.places.push(Place {
                certainty,
                ..Place::new(position, header.namespace, header)
            });
        }
        self.places.extend(nested);
    }
}

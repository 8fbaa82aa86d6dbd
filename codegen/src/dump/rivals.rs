//! Settles the names that several types of a dump could have.
//!
//! A type whose outer type is unknown has a place for each possibility. Another type can then have
//! the same place, although no two types of an assembly have one full name. Such types are *rivals*.

use std::collections::HashMap;

use super::header::{Header, Kind};
use super::place::{Certainty, Place};

/// Removes the places that a type cannot have because a rival surely has them, and marks those for
/// which the dump does not show which rival is right. `places` is in the order of the headers.
pub(super) fn settle(places: &mut Vec<Place<'_>>, headers: &[Header<'_>]) {
    let mut is_guess = Vec::with_capacity(places.len());
    for same in places.chunk_by(|a, b| a.header == b.header) {
        let guessed = |place: &Place<'_>| same.len() > 1 || place.certainty != Certainty::Sure;
        is_guess.extend(same.iter().map(guessed));
    }
    let full_name = |index: usize| {
        let place = &places[index];
        let header = &headers[place.header];
        (
            &*place.name,
            place.namespace,
            header.arity(),
            header.assembly,
        )
    };
    let mut claims = HashMap::<_, Vec<usize>>::new();
    for index in (0..places.len()).filter(|&index| is_guess[index]) {
        claims.entry(full_name(index)).or_default().push(index);
    }
    if claims.is_empty() {
        return;
    }

    let mut is_kept = vec![true; places.len()];
    for index in (0..places.len()).filter(|&index| !is_guess[index]) {
        for &beaten in claims.get(&full_name(index)).into_iter().flatten() {
            is_kept[beaten] = false;
        }
    }
    let mut contested = Vec::new();
    for rivals in claims.into_values() {
        // Which of several classes is meant matters only to their members, so all keep their places.
        let is_class = |index: usize| headers[places[index].header].kind == Kind::Class;
        let Some(&kept) = rivals.iter().find(|&&index| !is_class(index)) else {
            for pair in rivals.windows(2) {
                contested.push((pair[0], places[pair[1]].header));
                contested.push((pair[1], places[pair[0]].header));
            }
            continue;
        };
        for index in rivals.into_iter().filter(|&index| index != kept) {
            is_kept[index] = false;
            contested.push((kept, places[index].header));
        }
    }
    for (index, rival) in contested {
        places[index].rival = Some(rival);
    }
    let mut is_kept = is_kept.into_iter();
    places.retain(|_| is_kept.next() == Some(true));
}

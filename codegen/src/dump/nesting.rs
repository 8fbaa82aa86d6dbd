//! Finds the outermost type of each nested type in a dump.
//!
//! A dump prints no namespace for a nested type. The type has the namespace of its outermost type,
//! which is in the same assembly but is named only by its short name. When several types of the
//! assembly have that name, the order of the dump shows which one is meant.

use std::collections::HashMap;

use super::header::Header;
use super::place::Place;

/// The most outer types that are returned for one nested type.
const MOST_OUTER_TYPES: usize = 16;

/// Where a version of IL2CPP puts nested types. In every order, the nested types of one depth
/// follow the order of their outermost types.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    /// Straight after their outermost type.
    AfterOuter,
    /// Straight before their outermost type.
    BeforeOuter,
    /// After all the top-level types of the assembly.
    Apart,
}

/// A nested type. Every number here is a position in the list of headers.
struct Nested<'a> {
    position: usize,
    /// The top-level types that have the name of its outermost type, in ascending order.
    namesakes: &'a [usize],
    /// The nearest top-level type on each side, unless the indices show that types in between have
    /// been cut from the dump.
    previous: Option<usize>,
    next: Option<usize>,
}

/// Returns the places of all the types.
pub(super) fn places<'a>(headers: &[Header<'a>]) -> Vec<Place<'a>> {
    let mut places = Vec::with_capacity(headers.len());
    for (position, outers) in outer_types(headers).into_iter().enumerate() {
        let header = &headers[position];
        if outers.is_empty() {
            places.push(Place::new(position, header.namespace, header));
        }
        for same in outers.chunk_by(|&a, &b| headers[a].namespace == headers[b].namespace) {
            places.push(Place::new(position, headers[same[0]].namespace, header));
        }
    }
    places
}

/// Returns, for each header, the positions of the headers that can be its outermost type. There is
/// none for a top-level type, and there are several only if the dump does not show which is meant.
fn outer_types(headers: &[Header<'_>]) -> Vec<Vec<usize>> {
    let mut top_level = Vec::new();
    let mut by_name = HashMap::<_, Vec<usize>>::with_capacity(headers.len());
    for (position, header) in headers.iter().enumerate() {
        if header.outermost_name().is_none() {
            top_level.push(position);
            let name = (header.name, header.assembly);
            by_name.entry(name).or_default().push(position);
        }
    }
    let nested: Vec<_> = (headers.iter().enumerate())
        .filter_map(|(position, header)| {
            let namesakes = by_name.get(&(header.outermost_name()?, header.assembly))?;
            Some(Nested::new(position, namesakes, &top_level, headers))
        })
        .collect();

    let order = commonest_order(&nested);
    let mut outers = vec![Vec::new(); headers.len()];
    let mut undecided = Vec::new();
    for it in &nested {
        outers[it.position] = it.adjacent_outers(order);
        if outers[it.position].len() != 1 {
            undecided.push(it);
        }
    }
    if !undecided.is_empty() {
        decide_by_sequence(&undecided, headers, &mut outers);
    }
    outers
}

impl<'a> Nested<'a> {
    fn new(
        position: usize,
        namesakes: &'a [usize],
        top_level: &[usize],
        headers: &[Header<'_>],
    ) -> Self {
        let is_contiguous = |other: &usize| match (headers[*other].index, headers[position].index) {
            (Some(a), Some(b)) => a.abs_diff(b) == other.abs_diff(position),
            _ => true,
        };
        let (before, after) = top_level.split_at(top_level.partition_point(|&it| it < position));
        Self {
            position,
            namesakes,
            previous: before.last().copied().filter(is_contiguous),
            next: after.first().copied().filter(is_contiguous),
        }
    }

    /// Returns the order that this type shows, if its outermost type is beyond doubt.
    fn order(&self) -> Option<Order> {
        match *self.namesakes {
            [outer] if self.previous == Some(outer) => Some(Order::AfterOuter),
            [outer] if self.next == Some(outer) => Some(Order::BeforeOuter),
            [_] => Some(Order::Apart),
            _ => None,
        }
    }

    /// Returns the only namesake, or else the namesakes that stand where `order` puts an outermost
    /// type.
    fn adjacent_outers(&self, order: Option<Order>) -> Vec<usize> {
        let places = match order {
            _ if self.namesakes.len() == 1 => return self.namesakes.to_vec(),
            Some(Order::AfterOuter) => [self.previous, None],
            Some(Order::BeforeOuter) => [None, self.next],
            Some(Order::Apart) => [None, None],
            None => [self.previous, self.next],
        };
        let is_namesake = |place: &usize| self.namesakes.binary_search(place).is_ok();
        places.into_iter().flatten().filter(is_namesake).collect()
    }
}

/// Returns the order that most of the dump's nested types show, or `None` if none shows one.
fn commonest_order(nested: &[Nested<'_>]) -> Option<Order> {
    let shown: Vec<_> = nested.iter().filter_map(Nested::order).collect();
    let count = |order: &Order| shown.iter().filter(|it| *it == order).count();
    let orders = [Order::AfterOuter, Order::BeforeOuter, Order::Apart].into_iter();
    orders.max_by_key(count).filter(|_| !shown.is_empty())
}

/// Finds outer types by the rule that nested types of one depth follow the order of their outermost
/// types.
fn decide_by_sequence(
    undecided: &[&Nested<'_>],
    headers: &[Header<'_>],
    outers: &mut [Vec<usize>],
) {
    let depth = |position: usize| headers[position].depth();
    let twin_key = |position: usize| {
        let header = &headers[position];
        (header.name, header.arity(), header.assembly)
    };
    // For each depth, the nested types whose outermost type is known, each with that type.
    let mut known = HashMap::<_, Vec<(usize, usize)>>::new();
    // The nested types that differ only in their outermost type.
    let mut twins = HashMap::<_, Vec<usize>>::new();
    for (position, outer) in outers.iter().enumerate() {
        if let [outer] = outer[..] {
            let known = known.entry(depth(position)).or_default();
            known.push((position, outer));
        }
    }
    for it in undecided {
        let twins = twins.entry(twin_key(it.position)).or_default();
        twins.push(it.position);
    }

    for it in undecided {
        let twins = &twins[&twin_key(it.position)];
        let possible = if twins.len() == it.namesakes.len() {
            // No type has two nested types of one name, so each namesake has one of the twins.
            let rank = twins.partition_point(|&twin| twin < it.position);
            &it.namesakes[rank..=rank]
        } else if outers[it.position].is_empty() {
            let known = known
                .get(&depth(it.position))
                .map_or(&[][..], Vec::as_slice);
            between_neighbours(it, known)
        } else {
            continue;
        };
        outers[it.position] = possible.iter().copied().take(MOST_OUTER_TYPES).collect();
    }
}

/// Returns the namesakes that lie between the outermost types of the `known` nested types on either
/// side of `nested`. If there is none, the dump has been rearranged, and all are returned.
fn between_neighbours<'a>(nested: &Nested<'a>, known: &[(usize, usize)]) -> &'a [usize] {
    let split = known.partition_point(|&(position, _)| position < nested.position);
    let lowest = known[..split].last().map_or(0, |&(_, outer)| outer);
    let highest = known.get(split).map_or(usize::MAX, |&(_, outer)| outer);
    let all = nested.namesakes;
    let start = all.partition_point(|&outer| outer < lowest);
    let end = all.partition_point(|&outer| outer <= highest);
    if start < end { &all[start..end] } else { all }
}

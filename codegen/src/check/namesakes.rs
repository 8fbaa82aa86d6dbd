//! Uses a struct's offsets to rule out namesakes of its fields' types.
//!
//! A dump leaves out the namespace of a field's type, so the field may have several *readings*. Each
//! reading is laid out on trial, and is ruled out if it does not fit between the neighbouring
//! offsets or if the struct would contain itself.

use std::collections::HashSet;
use std::mem;

use super::checker::Checker;
use super::drafts::Progress;
use super::offsets::{PACKS, follows};
use crate::catalog::Context;
use crate::model::{ItemTable, Layout, Ty};
use crate::syntax::{Field, Name, Type};

/// The most readings that are tried for one field. A field with more is resolved without its
/// offset.
const MOST_READINGS: usize = 32;

/// One meaning that a field's type can have.
struct Reading {
    /// One definition for each name in the type that has several namesakes.
    choices: Vec<usize>,
    /// The layout of the field, if it is known. An unknown layout fits any offsets.
    layout: Option<Layout>,
}

impl Checker<'_> {
    /// Returns, for each field of `owner`, the definitions that the ambiguous names in its type can
    /// still mean. The list is empty if the field's type has no such name.
    pub(super) fn allowed_namesakes(
        &mut self,
        owner: &Name,
        fields: &[Field],
        depth: usize,
    ) -> Vec<Vec<usize>> {
        let choices: Vec<_> = fields
            .iter()
            .map(|it| self.choices(&it.ty, owner))
            .collect();
        if choices.iter().all(|choices| choices.len() == 1) {
            return vec![Vec::new(); fields.len()];
        }
        let mut readings: Vec<_> = (fields.iter().zip(choices.clone()))
            .map(|(field, choices)| self.readings(owner, field, choices, depth))
            .collect();
        // Ruling out a reading can rule out one of the next field, or of the previous field.
        let pairs = 1..fields.len();
        for second in pairs.clone().chain(pairs.rev()) {
            if let (Some(start), Some(next)) = (fields[second - 1].offset, fields[second].offset) {
                let (before, after) = readings.split_at_mut(second);
                keep_fitting(&mut before[second - 1], start, &mut after[0], next);
            }
        }
        prefer_one_meaning(&choices, &readings)
    }

    /// Returns every way to choose one definition for each ambiguous name in `ty`.
    fn choices(&self, ty: &Type, owner: &Name) -> Vec<Vec<usize>> {
        let mut ambiguous = Vec::new();
        ty.walk(&mut |part| {
            if let Type::Named(name) = part
                && self
                    .catalog
                    .type_argument(name, Context::Inside(owner))
                    .is_none()
            {
                let namesakes = self.catalog.namesakes_inside(name, owner);
                if namesakes.len() > 1 && !ambiguous.contains(&namesakes) {
                    ambiguous.push(namesakes);
                }
            }
        });
        let mut all = vec![Vec::new()];
        for namesakes in ambiguous {
            if all.len() * namesakes.len() > MOST_READINGS {
                return vec![Vec::new()];
            }
            let extend = |id: usize| all.iter().map(move |chosen| [chosen, &[id][..]].concat());
            all = namesakes.into_iter().flat_map(extend).collect();
        }
        all
    }

    /// Lays out `field` in each of its readings, and leaves out those in which a struct would
    /// contain itself.
    fn readings(
        &mut self,
        owner: &Name,
        field: &Field,
        choices: Vec<Vec<usize>>,
        depth: usize,
    ) -> Vec<Reading> {
        let is_only_reading = choices.len() == 1;
        let mut readings = Vec::new();
        for choices in choices {
            let lay_out = |this: &mut Self| this.field_layout(owner, field, &choices, depth);
            let (layout, is_circular) = if is_only_reading {
                (lay_out(self), false)
            } else {
                self.on_trial(lay_out)
            };
            if layout.is_some() || !is_circular {
                readings.push(Reading { choices, layout });
            }
        }
        readings
    }

    fn field_layout(
        &mut self,
        owner: &Name,
        field: &Field,
        allowed: &[usize],
        depth: usize,
    ) -> Option<Layout> {
        let member = self.member(owner, field, Context::Inside(owner), allowed, depth);
        let ty: Ty = member.ok()?.ty;
        let is_known = self.drafts.opaque(&ty).is_none() && !self.drafts.has_failed(&ty);
        is_known.then(|| self.drafts.layout(&ty))
    }

    /// Runs `check` and then forgets the items that it defined and the problems that it found,
    /// because they may rest on a wrong reading. Also returns whether it met a struct that contains
    /// itself.
    fn on_trial<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let mut drafts = Default::default();
        mem::swap(&mut drafts, &mut self.drafts);
        for name in drafts.started() {
            let id = self.intern(name);
            self.drafts.advance(id, Progress::Started);
        }
        let problems = self.problems.len();
        let earlier = mem::take(&mut self.met_a_circle);

        let result = check(self);

        self.drafts = drafts;
        self.problems.truncate(problems);
        (result, mem::replace(&mut self.met_a_circle, earlier))
    }
}

/// Returns the definitions in the `readings` that are left for each field, which began with
/// `choices`.
///
/// A name usually means one type throughout a struct, so a definition that one field rules out is
/// dropped from every field that has another reading. That settles the last field, which has no
/// next offset.
fn prefer_one_meaning(choices: &[Vec<Vec<usize>>], readings: &[Vec<Reading>]) -> Vec<Vec<usize>> {
    let mut ruled_out = HashSet::<usize>::new();
    for (choices, readings) in choices.iter().zip(readings) {
        let is_left = |id: &usize| readings.iter().any(|it| it.choices.contains(id));
        ruled_out.extend(choices.iter().flatten().filter(|id| !is_left(id)));
    }
    let is_usual = |it: &Reading| !it.choices.iter().any(|id| ruled_out.contains(id));
    let allowed = |readings: &Vec<Reading>| {
        let has_usual = readings.iter().any(is_usual);
        let kept = readings.iter().filter(|it| !has_usual || is_usual(it));
        kept.flat_map(|it| it.choices.clone()).collect()
    };
    readings.iter().map(allowed).collect()
}

/// Keeps the readings of two neighbouring fields that can start at `start` and at `next`. A reading
/// that needs a `Pack` is kept only if no other fits. If nothing fits, the struct's layout is
/// explicit, and its offsets rule out nothing.
fn keep_fitting(first: &mut Vec<Reading>, start: usize, second: &mut Vec<Reading>, next: usize) {
    for pack in PACKS {
        let fit = |a: &Reading, b: &Reading| match (a.layout, b.layout) {
            (Some(a), Some(b)) => follows(start + a.size, next, b.align.min(pack)),
            (Some(a), None) => PACKS.iter().any(|&it| follows(start + a.size, next, it)),
            (None, b) => start < next && b.is_none_or(|b| next.is_multiple_of(b.align.min(pack))),
        };
        if first.iter().any(|a| second.iter().any(|b| fit(a, b))) {
            first.retain(|a| second.iter().any(|b| fit(a, b)));
            second.retain(|b| first.iter().any(|a| fit(a, b)));
            return;
        }
    }
}

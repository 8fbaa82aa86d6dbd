//! Where a struct's fields lie, and whether they may lie there.

use std::collections::HashSet;

use crate::diagnostics::Problem;
use crate::limits;
use crate::model::{Field, Holds, Layout, Model, Struct};
use crate::syntax::{self, Name, Parsed};

const TRUSTED: &str = "the collector, and safe Rust, must be able to trust a reference";

/// Lays out `fields`, at the offsets of their `written` forms or else in order.
///
/// A dump gives offsets for every struct, so unless they were written `by_hand` they count as
/// explicit only where they differ from the usual ones.
pub(super) fn arrange(
    model: &Model,
    name: &Name,
    mut fields: Vec<Field>,
    written: &[syntax::Field],
    size: Option<usize>,
    pack: Option<usize>,
    by_hand: bool,
) -> Parsed<Struct> {
    let fail = |index: usize, message: String| {
        Problem::new(
            written
                .get(index)
                .filter(|_| by_hand)
                .map_or(name.span, |field| field.span),
            message,
        )
    };
    let mut names = HashSet::new();
    if let Some(index) = fields
        .iter()
        .position(|field| !names.insert(&field.name))
        .filter(|_| by_hand)
    {
        return Err(fail(
            index,
            format!("there is already a field `{}`", fields[index].name),
        ));
    }
    let has_offsets = written.iter().any(|field| field.offset.is_some());
    if let Some(index) = written
        .iter()
        .position(|field| has_offsets && field.offset.is_none())
    {
        let problem = fail(
            index,
            format!(
                "`{}` has no offset, though other fields do",
                fields[index].name
            ),
        );
        return Err(problem.help("give every field an offset, as in `int rgba @ 0`, or none"));
    }

    let mut layouts: Vec<_> = fields.iter().map(|field| model.layout(&field.ty)).collect();
    let pack = if by_hand {
        pack
    } else {
        implied_pack(written, &layouts)
    };
    for (index, layout) in layouts.iter_mut().enumerate() {
        if let Some(pack) = pack.filter(|&pack| pack < layout.align) {
            if layout.holds.references {
                let field = &fields[index].name;
                let message = format!("`{field}` holds a reference, so `pack` cannot be {pack}");
                return Err(fail(index, message).note(TRUSTED));
            }
            (layout.align, layout.holds.packed) = (pack, true);
        }
    }
    let (mut explicit, mut misaligned) = (has_offsets && by_hand, false);
    let (mut end, mut align, mut holds) = (0_usize, 1, Holds::default());
    for (index, (field, layout)) in fields.iter_mut().zip(&layouts).enumerate() {
        let usual = end.next_multiple_of(layout.align);
        field.offset = written
            .get(index)
            .and_then(|field| field.offset)
            .unwrap_or(usual);
        explicit |= field.offset != usual;
        misaligned |= !field.offset.is_multiple_of(layout.align);
        end = end
            .max(field.offset.saturating_add(layout.size))
            .min(limits::STRUCT_SIZE + 1);
        (align, holds) = (align.max(layout.align), holds.and(layout.holds));
    }
    holds.packed |= misaligned;
    // A misaligned field in a dump is the mark of `Pack`, which also drops the padding at the end.
    let size = size
        .or((misaligned && !by_hand).then_some(end))
        .or(fields.is_empty().then_some(1));
    let sized = size.is_some();
    let size = size.unwrap_or(end.next_multiple_of(align));

    let whole = |message: String| {
        Err(Problem::new(
            name.span,
            format!("`{}` {message}", name.csharp()),
        ))
    };
    if size.max(end) > limits::STRUCT_SIZE {
        return whole(format!(
            "is larger than the limit of {} bytes",
            limits::STRUCT_SIZE
        ));
    }
    if size < end {
        return whole(format!(
            "has a `size` of {size}, but its fields take {end} bytes"
        ));
    }
    if !size.is_multiple_of(align) {
        if holds.references {
            return whole(format!(
                "holds references, so its `size` must be a multiple of {align}"
            ));
        }
        if !explicit {
            return whole(format!(
                "is aligned to {align}, which does not divide its `size`"
            ))
            .map_err(|problem| problem.help("if `StructLayout` gives it a `Pack`, add `pack`"));
        }
        (align, holds.packed) = (1, true);
    }
    if explicit && let Some((index, message)) = misplaced_reference(&fields, &layouts) {
        return Err(fail(index, message).note(TRUSTED));
    }
    if explicit && let Some((index, other)) = overlap(&fields, &layouts, |it| it.guarded_pointers) {
        let message = format!(
            "`{}` holds a pointer in a `rust` type, and overlaps `{}`",
            fields[index].name, fields[other].name
        );
        return Err(fail(index, message)
            .note("safe code could set the pointer to any address through the other field")
            .help("remove `rust` from the struct that holds the pointer"));
    }
    Ok(Struct {
        fields,
        explicit,
        sized,
        pack,
        layout: Layout { size, align, holds },
    })
}

/// The least `Pack` that puts a dump's fields where they are, if they are not in the usual places.
fn implied_pack(written: &[syntax::Field], layouts: &[Layout]) -> Option<usize> {
    let fits = |pack: usize| {
        let mut end = 0_usize;
        written.iter().zip(layouts).all(|(field, layout)| {
            let usual = end.next_multiple_of(layout.align.min(pack));
            end = usual + layout.size;
            field.offset.is_none_or(|offset| offset == usual)
        })
    };
    let can_pack = !fits(usize::MAX) && layouts.iter().all(|layout| !layout.holds.references);
    [1, 2, 4].into_iter().find(|&pack| can_pack && fits(pack))
}

/// The first field whose references are misaligned, or could be overwritten with something else.
fn misplaced_reference(fields: &[Field], layouts: &[Layout]) -> Option<(usize, String)> {
    let is_misaligned = |(field, layout): (&Field, &Layout)| {
        layout.holds.references && !field.offset.is_multiple_of(layout.align)
    };
    let misaligned = fields
        .iter()
        .zip(layouts)
        .position(is_misaligned)
        .map(|index| (index, "so its offset must be a multiple of 8".to_owned()));
    let overlapping = overlap(fields, layouts, |holds| holds.references)
        .map(|(index, other)| (index, format!("and overlaps `{}`", fields[other].name)));
    let (index, fault) = misaligned
        .into_iter()
        .chain(overlapping)
        .min_by_key(|found| found.0)?;
    Some((
        index,
        format!("`{}` holds a reference, {fault}", fields[index].name),
    ))
}

/// A field that `is_protected`, and another that shares bytes with it without being the same type
/// at the same offset.
fn overlap(
    fields: &[Field],
    layouts: &[Layout],
    is_protected: fn(Holds) -> bool,
) -> Option<(usize, usize)> {
    let mut order: Vec<_> = (0..fields.len()).collect();
    order.sort_by_key(|&index| fields[index].offset);
    let end = |index: usize| fields[index].offset + layouts[index].size;
    // Of the fields so far, the one that ends last, and the protected one that does.
    let (mut last, mut last_protected) = (None, None);
    for index in order {
        let field = &fields[index];
        let clashes = |other: &usize| {
            let is_same = fields[*other].offset == field.offset && fields[*other].ty == field.ty;
            field.offset < end(*other) && !is_same
        };
        if let Some(protected) = last_protected.filter(clashes) {
            return Some((protected, index));
        }
        if is_protected(layouts[index].holds) {
            if let Some(other) = last.filter(clashes) {
                return Some((index, other));
            }
            last_protected = Some(index);
        }
        if last.is_none_or(|last| end(last) < end(index)) {
            last = Some(index);
        }
    }
    None
}

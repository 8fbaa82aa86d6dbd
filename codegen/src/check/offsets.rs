//! Decides what it means when a source's offsets are not those that a struct's fields would have in
//! order.
//!
//! A dump does not show `StructLayout`. Unusual offsets can mean that the struct has a `Pack` or an
//! explicit layout. But they can also mean that a field's type is not the one that was chosen, or
//! that it has a `Size`. So an explicit layout is assumed only if the offsets prove it.

use super::layout::{Member, Plan};
use crate::diagnostics::Problem;
use crate::syntax::Parsed;

/// The limits that `Pack` can put on a field's alignment, starting with the one that has no effect.
pub(super) const PACKS: [usize; 4] = [8, 4, 2, 1];

/// Returns whether a field of alignment `align` starts at `offset` when the previous one ends at
/// `end`.
pub(super) fn follows(end: usize, offset: usize, align: usize) -> bool {
    end.next_multiple_of(align) == offset
}

/// Fails if only the size of a field's type stands between the given offsets and an ordinary
/// layout.
pub(super) fn check_against_types(plan: &Plan<'_>) -> Parsed<()> {
    let members = &plan.members;
    let Some(offsets) = members
        .iter()
        .map(|it| it.given_offset)
        .collect::<Option<Vec<_>>>()
    else {
        return Ok(());
    };
    if offsets.first() != Some(&0) || !offsets.is_sorted_by(|a, b| a < b) {
        return Ok(());
    }
    // Each field that the next one does not follow under any `Pack`, with the room that it has.
    let mut misfits = (members.windows(2).zip(offsets.windows(2))).filter_map(|(pair, at)| {
        let end = at[0] + pair[0].layout.size;
        let fits = |pack: &usize| follows(end, at[1], pair[1].layout.align.min(*pack));
        (!PACKS.iter().any(fits)).then_some((&pair[0], at[1] - at[0]))
    });
    match misfits.next() {
        Some((member, room)) if member.size_in_doubt && misfits.all(|(it, _)| it.size_in_doubt) => {
            Err(contradiction(plan, member, room))
        }
        _ => Ok(()),
    }
}

fn contradiction(plan: &Plan<'_>, member: &Member, room: usize) -> Problem {
    let owner = plan.name.csharp();
    let ty = member.written.csharp();
    let message = format!(
        "the offsets of `{owner}` leave {room} bytes for `{}`, but `{ty}` takes {}",
        member.name, member.layout.size
    );
    Problem::new(member.span, message)
        .note(format!(
            "a dump does not show whether `{ty}` has a `Size`, or `{owner}` an explicit layout"
        ))
        .help(format!(
            "list `{ty}` under `[types]` with its fields and `size`, or `{owner}` with its offsets"
        ))
}

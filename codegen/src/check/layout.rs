//! Computes the offsets and the size of a struct, and checks that the layout is safe to generate.

use std::collections::HashSet;

use crate::diagnostics::{Problem, Span};
use crate::limits;
use crate::model::{Field, Holds, Layout, Struct, Ty};
use crate::syntax::{Name, Parsed, Type};

const TRUSTED: &str = "the collector, and safe Rust, must be able to trust a reference";

/// The structs that hold a reference into an object or a stack frame, which the metadata shows as an
/// `IntPtr`. Safe C# can neither forge nor keep one, so each counts as a raw pointer.
const SPANS: [&str; 4] = [
    "System.ByReference",
    "System.ReadOnlySpan",
    "System.Span",
    "System.TypedReference",
];

/// A field whose type has been checked and which has no final offset yet.
pub(super) struct Member {
    pub name: String,
    pub written: Type,
    pub ty: Ty,
    pub layout: Layout,
    /// Whether the field's real size could differ from that in `layout`, because its type has
    /// namesakes or is a struct whose `Size` the source would not show.
    pub size_in_doubt: bool,
    /// The offset that the author or the source of types gives.
    pub given_offset: Option<usize>,
    /// The place in the author's file that an error about this field points at.
    pub span: Span,
}

/// A struct that is ready to be laid out.
pub(super) struct Plan<'a> {
    pub name: &'a Name,
    pub members: Vec<Member>,
    pub size: Option<usize>,
    pub pack: Option<usize>,
    /// Whether the author wrote the struct. If so, offsets make the layout explicit. A dump gives
    /// offsets for every struct, so those count as explicit only if they are not the usual ones.
    pub by_hand: bool,
}

/// Where the fields of a struct lie.
struct Placement {
    offsets: Vec<usize>,
    /// Where the last field ends. It is capped just above the limit on a struct's size.
    end: usize,
    align: usize,
    holds: Holds,
    is_explicit: bool,
    /// Whether some field is not at a multiple of its alignment.
    is_misaligned: bool,
}

impl Plan<'_> {
    /// Lays out the fields at their given offsets, or else in order.
    pub fn arrange(mut self) -> Parsed<Struct> {
        if self.by_hand {
            self.check_names_are_unique()?;
        } else {
            self.pack = self.implied_pack();
        }
        self.check_offsets_are_all_or_none()?;
        self.apply_pack()?;
        let is_span = SPANS.contains(&self.name.path.as_str());
        let mut placement = self.place();
        placement.holds.pointers |= is_span;
        let fixed_size = self.fixed_size(&placement);
        let layout = self.overall_layout(&placement, fixed_size)?;
        if placement.is_explicit {
            self.check_references(&placement.offsets)?;
            self.check_guarded_pointers(&placement.offsets)?;
        }
        let placed = self.members.into_iter().zip(placement.offsets);
        let fields = placed.map(|(member, offset)| Field {
            name: member.name,
            written: member.written,
            ty: member.ty,
            offset,
        });
        Ok(Struct {
            fields: fields.collect(),
            explicit: placement.is_explicit,
            sized: fixed_size.is_some(),
            pack: self.pack,
            is_span,
            layout,
            in_game: None,
        })
    }

    fn check_names_are_unique(&self) -> Parsed<()> {
        let mut names = HashSet::new();
        for member in &self.members {
            if !names.insert(&member.name) {
                let message = format!("there is already a field `{}`", member.name);
                return Err(Problem::new(member.span, message));
            }
        }
        Ok(())
    }

    fn has_given_offsets(&self) -> bool {
        self.members.iter().any(|it| it.given_offset.is_some())
    }

    fn check_offsets_are_all_or_none(&self) -> Parsed<()> {
        match self.members.iter().find(|it| it.given_offset.is_none()) {
            Some(member) if self.has_given_offsets() => {
                let message = format!("`{}` has no offset, though other fields do", member.name);
                Err(Problem::new(member.span, message)
                    .help("give every field an offset, as in `int rgba @ 0`, or none"))
            }
            _ => Ok(()),
        }
    }

    /// Returns the smallest `Pack` that explains the given offsets, if they are not the usual ones.
    /// A dump does not show the attribute itself.
    fn implied_pack(&self) -> Option<usize> {
        let fits = |pack: usize| {
            let mut end = 0_usize;
            self.members.iter().all(|member| {
                let usual = end.next_multiple_of(member.layout.align.min(pack));
                end = usual + member.layout.size;
                member.given_offset.is_none_or(|offset| offset == usual)
            })
        };
        let holds_references = self.members.iter().any(|it| it.layout.holds.references);
        if holds_references || fits(usize::MAX) {
            return None;
        }
        [1, 2, 4].into_iter().find(|&pack| fits(pack))
    }

    /// Lowers the alignment of each field to at most `pack`.
    fn apply_pack(&mut self) -> Parsed<()> {
        let Some(pack) = self.pack else {
            return Ok(());
        };
        for member in self.members.iter_mut().filter(|it| pack < it.layout.align) {
            if member.layout.holds.references {
                let field = &member.name;
                let message = format!("`{field}` holds a reference, so `pack` cannot be {pack}");
                return Err(Problem::new(member.span, message).note(TRUSTED));
            }
            member.layout.align = pack;
            member.layout.holds.packed = true;
        }
        Ok(())
    }

    fn place(&self) -> Placement {
        let mut placement = Placement {
            offsets: Vec::with_capacity(self.members.len()),
            end: 0,
            align: 1,
            holds: Holds::default(),
            is_explicit: self.by_hand && self.has_given_offsets(),
            is_misaligned: false,
        };
        for member in &self.members {
            let Layout { size, align, holds } = member.layout;
            let usual = placement.end.next_multiple_of(align);
            let offset = member.given_offset.unwrap_or(usual);
            let end = offset.saturating_add(size).min(limits::STRUCT_SIZE + 1);
            placement.offsets.push(offset);
            placement.end = placement.end.max(end);
            placement.align = placement.align.max(align);
            placement.holds = placement.holds.and(holds);
            placement.is_explicit |= offset != usual;
            placement.is_misaligned |= !offset.is_multiple_of(align);
        }
        placement.holds.packed |= placement.is_misaligned;
        placement
    }

    /// Returns the size of the struct if it is not simply the end of the fields, rounded up to the
    /// alignment.
    fn fixed_size(&self, placement: &Placement) -> Option<usize> {
        // A misaligned field in a dump means that the struct has a `Pack`, which also removes the
        // padding at the end.
        let is_packed = placement.is_misaligned && !self.by_hand;
        self.size
            .or(is_packed.then_some(placement.end))
            .or(self.members.is_empty().then_some(1))
    }

    /// Returns the layout of the whole struct, after checking its size against its fields.
    fn overall_layout(&self, placement: &Placement, fixed_size: Option<usize>) -> Parsed<Layout> {
        let Placement {
            end,
            mut align,
            mut holds,
            ..
        } = *placement;
        let size = fixed_size.unwrap_or(end.next_multiple_of(align));
        let problem = |fault: String| {
            Problem::new(self.name.span, format!("`{}` {fault}", self.name.csharp()))
        };
        let limit = limits::STRUCT_SIZE;
        if size.max(end) > limit {
            let fault = format!("is larger than the limit of {limit} bytes");
            return Err(problem(fault));
        }
        if size < end {
            let fault = format!("has a `size` of {size}, but its fields take {end} bytes");
            return Err(problem(fault));
        }
        if !size.is_multiple_of(align) {
            if holds.references {
                let fault =
                    format!("holds references, so its `size` must be a multiple of {align}");
                return Err(problem(fault));
            }
            if !placement.is_explicit {
                let fault = format!("is aligned to {align}, which does not divide its `size`");
                return Err(problem(fault).help("if `StructLayout` gives it a `Pack`, add `pack`"));
            }
            align = 1;
            holds.packed = true;
        }
        Ok(Layout { size, align, holds })
    }

    /// Checks that every field that holds references is aligned, and that no other field can
    /// overwrite it. The error is about the first field that breaks either rule.
    fn check_references(&self, offsets: &[usize]) -> Parsed<()> {
        let mut placed = self.members.iter().zip(offsets);
        let misaligned = placed
            .position(|(Member { layout, .. }, offset)| {
                layout.holds.references && !offset.is_multiple_of(layout.align)
            })
            .map(|index| (index, "so its offset must be a multiple of 8".to_owned()));
        let overlapping = self
            .find_overlap(offsets, |holds| holds.references)
            .map(|(index, other)| (index, format!("and overlaps `{}`", other.name)));
        let faults = misaligned.into_iter().chain(overlapping);
        let Some((index, fault)) = faults.min_by_key(|(index, _)| *index) else {
            return Ok(());
        };
        let member = &self.members[index];
        let message = format!("`{}` holds a reference, {fault}", member.name);
        Err(Problem::new(member.span, message).note(TRUSTED))
    }

    /// Checks that no field can overwrite a pointer inside a Rust type that the author supplies.
    fn check_guarded_pointers(&self, offsets: &[usize]) -> Parsed<()> {
        let Some((index, other)) = self.find_overlap(offsets, |holds| holds.guarded_pointers)
        else {
            return Ok(());
        };
        let member = &self.members[index];
        let message = format!(
            "`{}` holds a pointer in a `rust` type, and overlaps `{}`",
            member.name, other.name
        );
        Err(Problem::new(member.span, message)
            .note("safe code could set the pointer to any address through the other field")
            .help("remove `rust` from the struct that holds the pointer"))
    }

    /// Finds a field that `is_protected` and that shares bytes with another field. Returns the
    /// index of the protected field, and the other field. Two fields of the same type at the same
    /// offset do not count, because either can only hold values that are valid for the other.
    fn find_overlap(
        &self,
        offsets: &[usize],
        is_protected: fn(Holds) -> bool,
    ) -> Option<(usize, &Member)> {
        let members = &self.members;
        let mut order: Vec<_> = (0..members.len()).collect();
        order.sort_by_key(|&index| offsets[index]);
        let end = |index: usize| offsets[index] + members[index].layout.size;
        // Among the fields visited so far: the field that ends last, and the last protected field.
        let mut furthest = None;
        let mut last_protected = None;
        for index in order {
            let clashes = |&other: &usize| {
                let is_same =
                    offsets[other] == offsets[index] && members[other].ty == members[index].ty;
                offsets[index] < end(other) && !is_same
            };
            if let Some(protected) = last_protected.filter(clashes) {
                return Some((protected, &members[index]));
            }
            if is_protected(members[index].layout.holds) {
                if let Some(other) = furthest.filter(clashes) {
                    return Some((index, &members[other]));
                }
                last_protected = Some(index);
            }
            if furthest.is_none_or(|other| end(other) < end(index)) {
                furthest = Some(index);
            }
        }
        None
    }
}

//! The size, alignment and contents of a value on a 64-bit platform.

use crate::primitive::Primitive;

#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub size: usize,
    pub align: usize,
    pub holds: Holds,
}

/// What a value contains, directly or in nested structs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Holds {
    pub references: bool,
    pub pointers: bool,
    pub floats: bool,
    /// A field that may not be at its natural alignment.
    pub packed: bool,
    /// A `bool` or a `Nullable`. Their bytes are converted between the game's form and Rust's.
    pub converted: bool,
    /// A Rust type that the author supplies. `Copy` is the only standard trait that it must have.
    pub foreign: bool,
    /// A pointer inside a Rust type that the author supplies. That type keeps safe code from
    /// setting the pointer.
    pub guarded_pointers: bool,
    pub nullables: bool,
}

impl Holds {
    /// Returns the contents of a value that holds both `self` and `other`.
    pub fn and(self, other: Self) -> Self {
        Self {
            references: self.references || other.references,
            pointers: self.pointers || other.pointers,
            floats: self.floats || other.floats,
            packed: self.packed || other.packed,
            converted: self.converted || other.converted,
            foreign: self.foreign || other.foreign,
            guarded_pointers: self.guarded_pointers || other.guarded_pointers,
            nullables: self.nullables || other.nullables,
        }
    }

    /// Returns whether every bit pattern is a valid value.
    pub fn is_plain(self) -> bool {
        !(self.references || self.pointers || self.converted)
    }
}

impl Layout {
    pub(super) fn empty() -> Self {
        Self {
            size: 0,
            align: 1,
            holds: Holds::default(),
        }
    }

    fn word(holds: Holds) -> Self {
        Self {
            size: 8,
            align: 8,
            holds,
        }
    }

    pub(super) fn pointer() -> Self {
        Self::word(Holds {
            pointers: true,
            ..Holds::default()
        })
    }

    pub(super) fn reference() -> Self {
        Self::word(Holds {
            references: true,
            ..Holds::default()
        })
    }

    pub(super) fn primitive(primitive: &Primitive) -> Self {
        Self {
            size: primitive.size,
            align: primitive.size,
            holds: Holds {
                floats: primitive.is_float(),
                converted: primitive.is_bool(),
                ..Holds::default()
            },
        }
    }

    /// Returns the layout of a `Nullable` of this value. Padding makes its flag as large as the
    /// value's alignment.
    pub(super) fn in_nullable(mut self) -> Self {
        self.size += self.align;
        self.holds.converted = true;
        self.holds.nullables = true;
        self
    }

    /// Returns the layout of this value when the author supplies its Rust type. That type is
    /// responsible for its own pointers and `bool`s.
    pub(super) fn in_alias(mut self) -> Self {
        self.holds.foreign = true;
        self.holds.guarded_pointers |= self.holds.pointers;
        self.holds.pointers = false;
        self.holds.converted = false;
        self
    }
}

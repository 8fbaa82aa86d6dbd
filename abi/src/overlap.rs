//! Decides whether the fields that only one of two structs has change any of its bytes.
//!
//! From Unity 2022, `System.Decimal` has a `ulong` that lies over two of its four `int`s. Such a
//! field is only another way to read bytes that both structs take for integers. Any other extra
//! field is a real difference: it may lie in padding, which a copy need not keep, or give its bytes
//! a meaning that the other struct does not protect, as a reference or a `bool` does.

/// The integer fields of a struct, as far as they are within its first 64 bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overlap {
    /// One bit for each byte of an integer field that both structs have.
    shared: u64,
    /// One bit for each byte of a field that only one struct has.
    extra: u64,
    has_unfit_extra: bool,
}

impl Overlap {
    /// Adds a field that both structs have if `is_shared`, and that only one has otherwise.
    /// `integer_size` is its size in bytes if it is an integer, and 0 if it is anything else.
    pub const fn add(&mut self, is_shared: bool, offset: usize, integer_size: usize) {
        let is_tracked = integer_size != 0 && offset + integer_size <= u64::BITS as usize;
        let bytes = match is_tracked {
            true => ((1 << integer_size) - 1) << offset,
            false => 0,
        };
        if is_shared {
            self.shared |= bytes;
        } else {
            self.extra |= bytes;
            self.has_unfit_extra |= !is_tracked;
        }
    }

    /// Whether each field that only one struct has is an integer that lies wholly over integers that
    /// both have.
    pub const fn is_harmless(self) -> bool {
        !self.has_unfit_extra && self.extra & !self.shared == 0
    }
}

//! Decides whether the fields that only one of two structs has change any of its bytes.
//!
//! From Unity 2022, `System.Decimal` has a `ulong` that lies over two of its four `int`s. Such a
//! field is only another way to read bytes that both structs take for integers. Any other extra
//! field is a real difference: it may lie in padding, which a copy need not keep, or give its bytes
//! a meaning that the other struct does not protect, as a reference or a `bool` does.
//!
//! An extra field must also never be the only misaligned field of a struct that fits in registers,
//! because x86-64 then passes that struct in memory.

/// The size of the largest struct that x86-64 passes in registers.
const TWO_REGISTERS: usize = 16;

/// The aligned integer fields of a struct, as far as they are within its first 64 bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overlap {
    /// One bit for each byte of an integer field that both structs have.
    shared: u64,
    /// One bit for each byte of a field that only one struct has.
    extra: u64,
    /// The size of the widest integer field that both structs have.
    widest_shared: usize,
    /// The size of the widest field that only one struct has.
    widest_extra: usize,
    has_unfit_extra: bool,
}

impl Overlap {
    /// Adds a field that both structs have if `is_shared`, and that only one has otherwise.
    /// `integer_size` is its size in bytes if it is an integer, and 0 if it is anything else.
    pub fn add(&mut self, is_shared: bool, offset: usize, integer_size: usize) {
        let is_tracked = integer_size != 0
            && offset.is_multiple_of(integer_size)
            && offset + integer_size <= u64::BITS as usize;
        if !is_tracked {
            self.has_unfit_extra |= !is_shared;
            return;
        }
        let (bytes, widest) = match is_shared {
            true => (&mut self.shared, &mut self.widest_shared),
            false => (&mut self.extra, &mut self.widest_extra),
        };
        *bytes |= ((1 << integer_size) - 1) << offset;
        *widest = integer_size.max(*widest);
    }

    /// Whether each field that only one struct has is an aligned integer that lies wholly over
    /// integers that both have. `size` is the size of either struct.
    pub fn is_harmless(self, size: usize) -> bool {
        // A packed struct can hold this one at any offset. If that misaligns an extra field, it must
        // also misalign a shared field, or make the packed struct too large for registers.
        let stays_aligned = self.widest_extra <= self.widest_shared || size >= TWO_REGISTERS;
        !self.has_unfit_extra && stays_aligned && self.extra & !self.shared == 0
    }
}

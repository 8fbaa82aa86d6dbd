//! Copying many plain elements into or out of an array at once.

use std::mem::MaybeUninit;

use super::place::At;
use super::{Array, Plain};
use crate::object::{Local, Named, SafePtr};
use crate::runtime::Result;

impl<T: Plain + Named> Array<T> {
    /// Makes an array that holds a copy of `values`.
    pub fn from_slice(values: &[T]) -> Result<SafePtr<Self>> {
        let array = Self::new(values.len())?;
        array.get().map_or(Ok(()), |array| array.write(0, values))?;
        Ok(array)
    }
}

impl<T: Plain, const RANK: usize> Local<'_, Array<T, RANK>> {
    /// Copies `values` into the array, from the element `start` on. If they do not all fit, this
    /// fails and writes nothing.
    pub fn write(self, start: usize, values: &[T]) -> Result<()> {
        let place = self.range(start, values.len())?;
        // SAFETY: the range is within the array, and plain elements need no write barrier.
        unsafe { copy(values.as_ptr().cast(), place, size_of_val(values)) };
        Ok(())
    }

    /// Fills `buffer` with the elements from `start` on. If there are not enough, this fails and
    /// leaves the buffer as it is.
    pub fn read(self, start: usize, buffer: &mut [T]) -> Result<()> {
        let place = self.range(start, buffer.len())?;
        // SAFETY: the range is within the array, and any bytes are a valid `T`.
        unsafe { copy(place, buffer.as_mut_ptr().cast(), size_of_val(buffer)) };
        Ok(())
    }

    /// Returns a copy of all the elements.
    pub fn to_vec(self) -> Vec<T> {
        let mut values = Vec::<T>::with_capacity(self.len());
        // SAFETY: the vector has room for the elements, and any bytes are a valid `T`.
        unsafe {
            let size = self.len() * size_of::<T>();
            copy(self.place(0), values.as_mut_ptr().cast(), size);
            values.set_len(self.len());
        }
        values
    }
}

/// Copies memory that the game's threads may be using. Like [`load`](super::load), it is volatile. It
/// moves whole words, so a race cannot give half of a pointer.
///
/// # Safety
///
/// `from` is readable and `to` writable for `size` bytes, and the two do not overlap.
#[inline(never)]
unsafe fn copy(from: *const u8, to: *mut u8, size: usize) {
    unsafe fn step<T>(from: *const u8, to: *mut u8, offset: usize) {
        // SAFETY: the contract of `copy`, whose loops keep the `T` within both blocks.
        unsafe {
            let value = from.add(offset).cast::<T>().read_volatile();
            to.add(offset).cast::<T>().write_volatile(value);
        }
    }
    let words = size / size_of::<u64>() * size_of::<u64>();
    // SAFETY: neither type has an alignment or an invalid value.
    unsafe {
        for offset in (0..words).step_by(size_of::<u64>()) {
            step::<At<u64, 0>>(from, to, offset);
        }
        for offset in words..size {
            step::<MaybeUninit<u8>>(from, to, offset);
        }
    }
}

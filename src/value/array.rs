//! Managed arrays.

use std::marker::PhantomData;

use super::Type;
use super::place::load;
use crate::object::{Class, Local, Marker, Named};
use crate::runtime::{ClassRef, Result, Vm};

/// C#'s `T[]` or, with a `RANK` above one, `T[,]` and so on.
///
/// A `Local<Array<T>>` gives out copies of its elements, and never a slice, because the game may
/// write to the array at any time. An element that is a reference is returned as a
/// [`SafePtr`](crate::SafePtr).
#[derive(Debug)]
pub struct Array<T, const RANK: usize = 1>(
    #[allow(dead_code, reason = "never made")] Marker,
    PhantomData<fn() -> T>,
);

// SAFETY: `T::class` checks the element's class, and with it the element's layout.
unsafe impl<T: Named, const RANK: usize> Named for Array<T, RANK> {
    fn class() -> Result<ClassRef> {
        const { assert!(matches!(RANK, 1..=32), "an array has 1 to 32 dimensions") };
        let element = T::class()?;
        element.array(&Vm::resume(), RANK)
    }
}

// SAFETY: an array is a reference type.
unsafe impl<T: Named, const RANK: usize> Class for Array<T, RANK> {}

// SAFETY: an array is a reference type.
unsafe impl<T: 'static, const RANK: usize> Type for Array<T, RANK> {
    crate::__reference_type!();
}

impl<T, const RANK: usize> Local<'_, Array<T, RANK>> {
    /// Returns the number of elements, in all dimensions together.
    pub fn len(self) -> usize {
        // SAFETY: the object is an array.
        unsafe { self.raw().len() }
    }

    /// Whether the array has no elements.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Returns the length of each dimension.
    pub fn lengths(self) -> [usize; RANK] {
        std::array::from_fn(|dimension| match RANK {
            1 => self.len(),
            // SAFETY: the object is an array of this rank.
            _ => unsafe { self.raw().len_of(dimension) },
        })
    }
}

impl<T: Type, const RANK: usize> Local<'_, Array<T, RANK>> {
    /// Returns a copy of an element, or `None` if `index` is past the end. The elements of an array
    /// with several dimensions are counted row by row.
    pub fn get(self, index: usize) -> Option<T::Owned> {
        // SAFETY: the array is alive, its elements are `T`s, and the index is within it.
        (index < self.len()).then(|| unsafe { self.read(index) })
    }

    /// Iterates over copies of the elements, in the order of [`get`](Self::get).
    pub fn iter(self) -> impl ExactSizeIterator<Item = T::Owned> + DoubleEndedIterator {
        // SAFETY: as in `get`.
        (0..self.len()).map(move |index| unsafe { self.read(index) })
    }

    /// # Safety
    ///
    /// `index` is less than the array's length.
    unsafe fn read(self, index: usize) -> T::Owned {
        // SAFETY: the caller has checked the index.
        unsafe { load::<T>(self.raw().elements::<T::Arg<'static>>().add(index).cast()) }
    }
}

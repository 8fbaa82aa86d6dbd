//! Managed arrays.

use std::marker::PhantomData;

use super::{Class, Local, Marker, Named};
use crate::Result;
use crate::runtime::{RawClass, Vm};
use crate::value::{self, Type};

/// C#'s `T[]` or, with a `RANK` above one, `T[,]` and so on.
///
/// A `Local<Array<T>>` reads elements by copy and never as a slice, since the game may write to
/// the array at any time. References come out as [`SafePtr`](crate::SafePtr)s.
#[derive(Debug)]
pub struct Array<T, const RANK: usize = 1>(
    #[allow(dead_code, reason = "never made")] Marker,
    PhantomData<fn() -> T>,
);

// SAFETY: the element's class is checked, and with it its layout.
unsafe impl<T: Named, const RANK: usize> Named for Array<T, RANK> {
    fn class() -> Result<RawClass> {
        const { assert!(matches!(RANK, 1..=32), "an array has 1 to 32 dimensions") };
        let element = T::class()?;
        Vm::resume().array_class(element, RANK)
    }
}

// SAFETY: an array is a reference type.
unsafe impl<T: Named, const RANK: usize> Class for Array<T, RANK> {}

// SAFETY: an array is a reference type.
unsafe impl<T: 'static, const RANK: usize> Type for Array<T, RANK> {
    crate::__reference_type!();
}

impl<T, const RANK: usize> Local<'_, Array<T, RANK>> {
    /// The number of elements in all dimensions together.
    pub fn len(self) -> usize {
        // SAFETY: the object is an array.
        unsafe { self.raw().len() }
    }

    /// Whether the array has no elements.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The length of each dimension.
    pub fn lengths(self) -> [usize; RANK] {
        std::array::from_fn(|dimension| match RANK {
            1 => self.len(),
            // SAFETY: the object is an array of this rank.
            _ => unsafe { self.raw().len_of(dimension) },
        })
    }
}

impl<T: Type, const RANK: usize> Local<'_, Array<T, RANK>> {
    /// A copy of an element, or `None` past the end. Several dimensions are counted row by row.
    pub fn get(self, index: usize) -> Option<T::Owned> {
        // SAFETY: the array is alive, its elements are `T`s, and the index is within it.
        (index < self.len()).then(|| unsafe { self.read(index) })
    }

    /// Copies of the elements, in the order of [`get`](Self::get).
    pub fn iter(self) -> impl ExactSizeIterator<Item = T::Owned> + DoubleEndedIterator {
        // SAFETY: as in `get`.
        (0..self.len()).map(move |index| unsafe { self.read(index) })
    }

    unsafe fn read(self, index: usize) -> T::Owned {
        // SAFETY: the caller has checked the index.
        unsafe { value::load::<T>(self.raw().elements::<T::Arg<'static>>().add(index).cast()) }
    }
}

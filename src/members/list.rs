//! Reading a `List<T>`.
//!
//! The list's two fields are read directly. Its methods may have been stripped or, for a value type
//! before Unity 2022, never compiled.

use std::fmt;
use std::iter::FusedIterator;
use std::ops::Range;

use super::field::Field;
use crate::object::{Class, Derefs, Local, Receiver, SafePtr};
use crate::runtime::{Result, bail};
use crate::value::{Array, Type};

/// A generated `System.Collections.Generic.List<T>`.
pub trait List: Class + Derefs {
    /// The list's `T`.
    type Element: Type + 'static;
    /// The array whose first elements are those of the list.
    const ITEMS: Field<Self, Array<Self::Element>>;
    /// The number of the list's elements.
    const SIZE: Field<Self, i32>;
}

/// An iterator over copies of the elements of a `List<T>`. `iter` on a pointer to the list returns it.
///
/// It yields as many elements as the list had when `iter` was called. If the game changes the list
/// meanwhile, they may be a mix of old and new elements and default values.
pub struct Elements<T> {
    items: SafePtr<Array<T>>,
    indices: Range<usize>,
}

impl<L: List> Local<'_, L> {
    /// Iterates over copies of the elements of a `List<T>`.
    pub fn iter(self) -> Result<Elements<L::Element>> {
        let list = Receiver::lend(&self);
        let size = usize::try_from(L::SIZE.__get(list)?).unwrap_or(0);
        let items = L::ITEMS.__get(list)?;
        // Another thread may have replaced the array since the size was read.
        let length = items.get().map_or(0, |items| items.len().min(size));
        Ok(Elements {
            items,
            indices: 0..length,
        })
    }
}

impl<L: List> SafePtr<L> {
    /// Iterates over copies of the elements of a `List<T>`. Fails if this pointer is empty or null.
    pub fn iter(&self) -> Result<Elements<L::Element>> {
        match self.get() {
            Some(list) => list.iter(),
            None => bail!(Null, "the list is null"),
        }
    }
}

impl<T: Type> Elements<T> {
    fn at(&self, index: Option<usize>) -> Option<T::Owned> {
        self.items.get()?.get(index?)
    }
}

impl<T: Type> Iterator for Elements<T> {
    type Item = T::Owned;

    fn next(&mut self) -> Option<T::Owned> {
        self.nth(0)
    }

    fn nth(&mut self, skipped: usize) -> Option<T::Owned> {
        let index = self.indices.nth(skipped);
        self.at(index)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.indices.size_hint()
    }
}

impl<T: Type> DoubleEndedIterator for Elements<T> {
    fn next_back(&mut self) -> Option<T::Owned> {
        let index = self.indices.next_back();
        self.at(index)
    }
}

impl<T: Type> ExactSizeIterator for Elements<T> {}

impl<T: Type> FusedIterator for Elements<T> {}

impl<T> fmt::Debug for Elements<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Elements").field(&self.indices).finish()
    }
}

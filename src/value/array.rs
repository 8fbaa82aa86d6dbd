//! Managed arrays.

use std::marker::PhantomData;

use super::place::{load, store};
use super::{Char, Type, export};
use crate::object::{Class, Extends, Local, Marker, Named, Object, SafePtr};
use crate::runtime::roots::Root;
use crate::runtime::{ClassRef, RawObject, Result, Vm, bail};

/// C#'s `T[]` or, with a `RANK` above one, `T[,]` and so on.
///
/// A `Local<Array<T>>` gives out copies of its elements, and never a slice, because the game may
/// write to the array at any time. An element that is a reference is returned as a
/// [`SafePtr`].
///
/// ```
/// use il2cpp_delegates::{Array, Str};
/// # il2cpp_delegates_host::start();
///
/// let names = Array::<Str>::new(2)?;
/// names.get().unwrap().set(1, Str::new("Escape")?.get())?;
///
/// let samples = Array::from_slice(&[0.0_f32; 4])?;
/// let samples = samples.get().unwrap();
/// samples.write(2, &[0.5, 1.0])?;
/// assert_eq!(samples.to_vec(), [0.0, 0.0, 0.5, 1.0]);
/// # Ok::<(), il2cpp_delegates::Error>(())
/// ```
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

impl<T, const RANK: usize> Extends<Object> for Array<T, RANK> {
    crate::__extends_object!();
}

impl<const RANK: usize> Extends<Array<u16, RANK>> for Array<Char, RANK> {
    fn __upcast(array: Local<'_, Self>) -> Result<Local<'_, Array<u16, RANK>>> {
        // SAFETY: generated code writes a `char[]` as an `Array<u16>`.
        Ok(unsafe { Local::new(array.raw()) })
    }
}

impl<T: Type + Named> Array<T> {
    /// Makes an array of zeros or nulls. Fails if it would take 2 GiB or more.
    #[allow(clippy::new_ret_no_self, reason = "`Array` has no values")]
    pub fn new(length: usize) -> Result<SafePtr<Self>> {
        Self::with_lengths([length])
    }
}

impl<T: Type + Named, const RANK: usize> Array<T, RANK> {
    /// Like [`new`](Array::new), for any number of dimensions.
    pub fn with_lengths(lengths: [usize; RANK]) -> Result<SafePtr<Self>> {
        let element = T::class()?;
        let vm = Vm::resume();
        let array = element.new_array(&vm, &lengths)?;
        // SAFETY: the object is an array of this type.
        Ok(unsafe { SafePtr::from_root(Root::new(&vm, array)) })
    }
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
        (index < self.len()).then(|| unsafe { load::<T>(self.place(index)) })
    }

    /// Iterates over copies of the elements, in the order of [`get`](Self::get).
    pub fn iter(self) -> impl ExactSizeIterator<Item = T::Owned> + DoubleEndedIterator {
        // SAFETY: as in `get`.
        (0..self.len()).map(move |index| unsafe { load::<T>(self.place(index)) })
    }

    /// Writes an element, which is counted as in [`get`](Self::get). A value that holds a raw pointer
    /// needs [`set_trusted`](Self::set_trusted).
    ///
    /// Fails if `index` is past the end. It also fails if the array is really one of a subclass of `T`
    /// that `value` does not have, as when a `string[]` is passed for an `object[]`.
    pub fn set(self, index: usize, value: T::Arg<'_>) -> Result<()> {
        const {
            assert!(
                !T::HOLDS_POINTERS,
                "the value holds a raw pointer: use `set_trusted`"
            )
        };
        // SAFETY: it holds no pointer.
        unsafe { self.set_trusted(index, value) }
    }

    /// Like [`set`](Self::set), for a value that holds raw pointers.
    ///
    /// # Safety
    ///
    /// The pointers are valid for whatever the game does with them.
    pub unsafe fn set_trusted(self, index: usize, value: T::Arg<'_>) -> Result<()> {
        let place = self.range(index, 1)?;
        let bytes = export::<T>(value);
        // SAFETY: an address that the collector traces is a reference. The element is a `T` within the
        // array, and may hold the value.
        unsafe {
            if T::IS_ADDRESS && T::HOLDS_REFERENCES {
                check_element(self.raw(), *bytes.as_ptr().cast())?;
            }
            store::<T>(place, bytes);
        }
        Ok(())
    }

    /// Returns the address of the element `start`, if `count` elements from there are within the array.
    #[inline]
    pub(super) fn range(self, start: usize, count: usize) -> Result<*mut u8> {
        #[cold]
        fn outside(start: usize, count: usize, length: usize) -> Result<*mut u8> {
            let end = start.saturating_add(count);
            bail!(
                OutOfRange,
                "the elements {start}..{end} are outside an array of {length}"
            )
        }
        if start > self.len() || count > self.len() - start {
            return outside(start, count, self.len());
        }
        Ok(self.place(start))
    }

    #[inline(always)]
    pub(super) fn place(self, index: usize) -> *mut u8 {
        let elements = self.raw().elements::<T::Arg<'static>>();
        elements.wrapping_add(index).cast()
    }
}

/// Fails unless `array`, which is an array of references, may hold `value`.
fn check_element(array: RawObject, value: Option<RawObject>) -> Result<()> {
    let vm = Vm::resume();
    if let Some(value) = value
        && !value.class().is_a(&vm, array.class().element())?
    {
        let from = value.class().full_name(&vm);
        let to = array.class().full_name(&vm);
        bail!(InvalidCast, "a `{from}` cannot be stored in a `{to}`");
    }
    Ok(())
}

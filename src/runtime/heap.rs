//! Objects and arrays on the managed heap. Their layout is the same in every Unity version.

use std::ffi::c_void;

use super::exports::{ClassRef, RawObject};
use super::state::Runtime;

/// The size of the class and monitor words that every object starts with.
pub(crate) const OBJECT_HEADER: usize = 2 * size_of::<usize>();

#[repr(C)]
struct ArrayHeader {
    object: [usize; 2],
    bounds: *const Bound,
    length: usize,
}

#[repr(C)]
struct Bound {
    length: usize,
    lower: i32,
}

impl RawObject {
    /// Wraps a reference that the runtime returned or stored. The pointer must be null or a live
    /// object, because the safe methods of the result read it.
    #[inline]
    pub(crate) fn from_ptr(pointer: *mut c_void) -> Option<Self> {
        std::ptr::NonNull::new(pointer).map(Self)
    }

    /// Returns the address of `object`, or null.
    #[inline]
    pub(crate) fn to_ptr(object: Option<Self>) -> *mut c_void {
        object.map_or(std::ptr::null_mut(), Self::as_ptr)
    }

    #[inline]
    pub(crate) fn as_ptr(self) -> *mut c_void {
        self.0.as_ptr()
    }

    #[inline]
    pub(crate) fn class(self) -> ClassRef {
        // SAFETY: a live object starts with its class.
        unsafe { self.0.cast().read() }
    }

    /// Returns the address that lies `offset` bytes from the start of the object's header.
    #[inline]
    pub(crate) fn at<T>(self, offset: usize) -> *mut T {
        self.as_ptr().wrapping_byte_add(offset).cast()
    }

    /// Returns the address of an array's first element.
    #[inline]
    pub(crate) fn elements<T>(self) -> *mut T {
        self.at(size_of::<ArrayHeader>())
    }

    /// Returns the number of elements of an array, in all dimensions together.
    ///
    /// # Safety
    ///
    /// The object is an array.
    #[inline]
    pub(crate) unsafe fn len(self) -> usize {
        // SAFETY: an array's header never changes.
        unsafe { (*self.at::<ArrayHeader>(0)).length }
    }

    /// Returns the length of one dimension of an array.
    ///
    /// # Safety
    ///
    /// The object is an array of two or more dimensions, and `dimension` is one of them.
    pub(crate) unsafe fn len_of(self, dimension: usize) -> usize {
        // SAFETY: such an array has a bound for each dimension.
        unsafe { (*(*self.at::<ArrayHeader>(0)).bounds.add(dimension)).length }
    }
}

impl Runtime {
    /// Stores a word that may be a reference, with the write barrier. An incremental collection
    /// misses a reference that is stored in any other way, and may free its object.
    ///
    /// # Safety
    ///
    /// `place` is an aligned, writable word that may hold `value`. The thread is attached.
    #[inline]
    pub(crate) unsafe fn store(&self, place: *mut *mut c_void, value: *mut c_void) {
        // SAFETY: the caller's contract; the barrier needs no owner.
        unsafe { (self.exports.gc_wbarrier_set_field)(None, place, value) }
    }

    /// Stores a reference in an array, with the write barrier.
    ///
    /// # Safety
    ///
    /// `array` has an element `index`, which may hold `value`. The thread is attached.
    #[inline]
    pub(crate) unsafe fn store_element(&self, array: RawObject, index: usize, value: RawObject) {
        // SAFETY: the caller's contract.
        unsafe { self.store(array.elements::<*mut c_void>().add(index), value.as_ptr()) }
    }

    /// Makes an `object[]` of nulls.
    #[inline]
    pub(crate) fn new_objects(&self, length: usize) -> RawObject {
        // SAFETY: the class is an array class.
        unsafe { (self.exports.array_new_specific)(self.objects_class, length) }
    }

    /// Makes a `ulong[]` of zeros. The collector does not scan its elements.
    #[inline]
    pub(crate) fn new_words(&self, length: usize) -> RawObject {
        // SAFETY: the class is an array class.
        unsafe { (self.exports.array_new_specific)(self.words_class, length) }
    }

    /// Checks the layout that this module assumes against a newly made array.
    pub(super) fn knows_heap_layout(&self) -> bool {
        let array = self.new_words(3);
        // SAFETY: it is an array, and larger than `ArrayHeader` whatever its layout.
        array.class() == (self.exports.object_get_class)(array) && unsafe { array.len() } == 3
    }
}

/// Makes the compiler keep `value` in this frame up to this point. The collector scans the stack,
/// so any object that `value` refers to stays alive until then.
#[inline(always)]
pub(crate) fn keep_alive<T>(value: &T) {
    if size_of::<T>() == size_of::<usize>() {
        // SAFETY: the sizes are equal, and `MaybeUninit` admits any bytes.
        let word: std::mem::MaybeUninit<usize> = unsafe { std::mem::transmute_copy(value) };
        // SAFETY: the assembly is empty.
        unsafe { std::arch::asm!("/* {} */", in(reg) word, options(nostack, preserves_flags)) }
    } else {
        // SAFETY: the assembly is empty.
        unsafe { std::arch::asm!("/* {} */", in(reg) value, options(nostack, preserves_flags)) }
    }
}

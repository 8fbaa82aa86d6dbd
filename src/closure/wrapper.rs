//! A closure with its type erased.

use std::mem::MaybeUninit;

/// The space for a closure, or for the box of one that does not fit.
type Room = MaybeUninit<[usize; 4]>;

const fn fits<F>() -> bool {
    size_of::<F>() <= size_of::<Room>() && align_of::<F>() <= align_of::<Room>()
}

/// A closure of any type. It holds a function pointer because the vtable of a `Box<dyn Trait>` would
/// cost relocations for each type of closure.
pub(super) struct Wrapper {
    room: Room,
    destroy: unsafe fn(*mut Room),
}

impl Wrapper {
    #[inline]
    pub(super) fn new<F: 'static>(closure: F) -> Self {
        // SAFETY: the closure fits, or else its box does.
        unsafe {
            match const { fits::<F>() } {
                true => Self::holding(closure),
                false => Self::holding(Box::new(closure)),
            }
        }
    }

    /// Returns the closure. This takes a pointer because a call may change the closure's captures.
    ///
    /// # Safety
    ///
    /// The wrapper holds an `F`, and stays where it is for `'a`.
    #[inline(always)]
    pub(super) unsafe fn closure<'a, F>(this: *const Self) -> &'a F {
        // SAFETY: the caller's contract, and `new` made the same choice.
        unsafe {
            let room = &raw const (*this).room;
            match const { fits::<F>() } {
                true => &*room.cast::<F>(),
                false => &*room.cast::<Box<F>>(),
            }
        }
    }

    /// # Safety
    ///
    /// A `T` fits in the room.
    #[inline]
    unsafe fn holding<T>(value: T) -> Self {
        unsafe fn destroy<T>(room: *mut Room) {
            // SAFETY: the room holds the value that is written below, and `Drop` runs once.
            unsafe { room.cast::<T>().drop_in_place() }
        }
        let mut room = Room::uninit();
        // SAFETY: the caller's contract.
        unsafe { room.as_mut_ptr().cast::<T>().write(value) };
        Self {
            room,
            destroy: destroy::<T>,
        }
    }
}

impl Drop for Wrapper {
    fn drop(&mut self) {
        // SAFETY: the two fields were made together.
        unsafe { (self.destroy)(&raw mut self.room) }
    }
}

//! A closure with its type erased, and the block of native memory that holds it.

use std::cell::UnsafeCell;
use std::mem::{ManuallyDrop, MaybeUninit};

use super::call_counter::CallCounter;

/// The space for a closure, or for the box of one that does not fit.
type Room = MaybeUninit<[usize; 4]>;

const fn fits<F>() -> bool {
    size_of::<F>() <= size_of::<Room>() && align_of::<F>() <= align_of::<Room>()
}

/// A closure of any type. It holds a function pointer because the vtable of a `Box<dyn Trait>` would
/// cost relocations for each type of closure.
#[repr(C)]
pub(super) struct Wrapper {
    /// This field comes first, so that a pointer to the wrapper also points to it.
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

/// The place of one heap closure after another. Like the counter in it, a block is never freed. It
/// fills one cache line, so a small closure needs no allocation and no other memory.
#[repr(align(64))]
pub(super) struct Block {
    pub(super) counter: CallCounter,
    contents: UnsafeCell<Contents>,
}

union Contents {
    wrapper: ManuallyDrop<Wrapper>,
    next_free: Option<&'static Block>,
}

// SAFETY: the contents are written only under the table's lock, while the counter admits no call. A
// closure that is not `Send` and `Sync` is called and dropped only on its owner's thread.
unsafe impl Sync for Block {}

impl Block {
    /// Returns the block's closure.
    ///
    /// # Safety
    ///
    /// The closure is an `F`, and the counter has admitted a call that outlasts the result.
    #[inline(always)]
    pub(super) unsafe fn closure<F>(&self) -> &F {
        let room = self.contents.get();
        // SAFETY: the caller's contract, and `Wrapper::new` made the same choice.
        unsafe {
            match const { fits::<F>() } {
                true => &*room.cast::<F>(),
                false => &*room.cast::<Box<F>>(),
            }
        }
    }
}

/// The blocks that hold no closure, as a linked list.
pub(super) struct FreeBlocks(Option<&'static Block>);

impl FreeBlocks {
    pub(super) const fn new() -> Self {
        Self(None)
    }

    /// Moves `wrapper` into a free block.
    #[inline]
    pub(super) fn fill(&mut self, wrapper: Wrapper) -> &'static Block {
        let block = self.0.unwrap_or_else(Self::allocate);
        let wrapper = ManuallyDrop::new(wrapper);
        // SAFETY: nothing else uses the contents of a free block, which are the link to the next.
        self.0 = unsafe { block.contents.get().replace(Contents { wrapper }).next_free };
        block
    }

    /// Moves the closure out of `block`, and makes the block free.
    ///
    /// # Safety
    ///
    /// The block came from [`Self::fill`], and its counter has been retired since. No other call of
    /// this function has emptied it.
    #[inline]
    pub(super) unsafe fn empty(&mut self, block: &'static Block) -> Wrapper {
        let next_free = self.0.replace(block);
        // SAFETY: the caller's contract.
        ManuallyDrop::into_inner(unsafe {
            block.contents.get().replace(Contents { next_free }).wrapper
        })
    }

    /// Returns the first of a list of new blocks.
    #[cold]
    fn allocate() -> &'static Block {
        const CHUNK: usize = 64;
        let [last, rest @ ..] = Box::leak(Box::new([const { MaybeUninit::uninit() }; CHUNK]));
        let block = |next_free| Block {
            counter: CallCounter::default(),
            contents: UnsafeCell::new(Contents { next_free }),
        };
        let last = &*last.write(block(None));
        rest.iter_mut()
            .rfold(last, |next, place| place.write(block(Some(next))))
    }
}

//! The table of all closures on the native heap.
//!
//! Each closure lies in a [`Block`], and blocks are allocated in chunks. The sweep goes through them in
//! order, so it reads memory in sequence however many closures there are.

use std::cell::{Cell, UnsafeCell};
use std::mem::MaybeUninit;

use super::call_counter::CallCounter;
use super::wrapper::Wrapper;
use crate::runtime::{GcHandle, Runtime, thread};

/// The `owner` of a closure that any thread may call and drop.
pub(super) const ANY_THREAD: u64 = 0;

/// The number of blocks in a chunk.
const CHUNK: usize = u64::BITS as usize;
/// How many blocks ahead the table prefetches. A block waits a whole collection between two uses, so it
/// has left the cache by then.
const AHEAD: usize = 8;

/// The memory for one heap closure. Like the counter in it, a block is reused but never freed.
pub(super) struct Block {
    pub(super) counter: CallCounter,
    wrapper: UnsafeCell<MaybeUninit<Wrapper>>,
    watch: UnsafeCell<MaybeUninit<Watch>>,
}

impl Block {
    /// Returns the block's closure.
    ///
    /// # Safety
    ///
    /// The closure is an `F`, and the counter has admitted a call that outlasts the result.
    #[inline(always)]
    pub(super) unsafe fn closure<F>(&self) -> &F {
        // SAFETY: the table moves a closure only after it has retired the counter.
        unsafe { Wrapper::closure(self.wrapper.get().cast()) }
    }
}

/// What the sweep knows about a closure.
pub(super) struct Watch {
    /// A weak handle to the closure's cell. It is not to the delegate, because clones of the
    /// delegate share the cell and may outlive the original.
    pub(super) cell: GcHandle,
    pub(super) owner: u64,
}

impl Watch {
    /// Whether the closure's cell has been collected, and this thread may drop the closure.
    #[inline]
    pub(super) fn is_collected(&self) -> bool {
        (self.owner == ANY_THREAD || self.owner == thread::id())
            && self.cell.is_cleared(Runtime::found())
    }
}

/// The blocks of one allocation. Its `Cell`s and its blocks' watches are used only through the table.
#[repr(C)]
struct Chunk {
    /// Bit *i* is set if block *i* holds a closure and its watch.
    used: Cell<u64>,
    /// The next chunk in the list [`Table::open`].
    next_open: Cell<Option<&'static Self>>,
    blocks: [Block; CHUNK],
}

impl Chunk {
    /// Starts to load the block `index % CHUNK`, and this chunk's own fields.
    #[inline(always)]
    fn prefetch(&self, index: usize) {
        let block = &raw const self.blocks[index % CHUNK];
        prefetch(&raw const self.used);
        prefetch(block);
        prefetch(block.wrapping_byte_add(64));
    }
}

/// The progress of a pass over the table. It is the number of blocks that are still to be examined.
///
/// A pass runs from the last chunk to the first, and a chunk only ever moves towards the first. So a
/// pass misses no closure that was there at its start, however the table changes meanwhile.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Pass(usize);

impl Pass {
    pub(super) const START: Self = Self(usize::MAX);
    pub(super) const END: Self = Self(0);
}

pub(super) struct Table {
    /// The chunks that hold a closure.
    chunks: Vec<&'static Chunk>,
    /// The list of the chunks that have a free block.
    open: Option<&'static Chunk>,
    len: usize,
    /// The state of the sequence from which [`Self::sample`] picks.
    dice: u32,
    /// The pass that the automatic sweep is making.
    pub(super) automatic_pass: Pass,
}

// SAFETY: other threads reach only a block's counter, and the closure that the counter guards. The sweep
// drops a closure that is not `Send` only on its owner's thread.
unsafe impl Send for Table {}

impl Table {
    pub(super) const fn new() -> Self {
        Self {
            chunks: Vec::new(),
            open: None,
            len: 0,
            dice: 0,
            automatic_pass: Pass::END,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Moves a closure into a free block.
    #[inline]
    pub(super) fn add(&mut self, watch: Watch, wrapper: Wrapper) -> &'static Block {
        let chunk = match self.open {
            Some(chunk) if chunk.used.get() != 0 => chunk,
            _ => self.start_chunk(),
        };
        let index = chunk.used.get().trailing_ones() as usize % CHUNK;
        chunk.used.set(chunk.used.get() | 1 << index);
        if chunk.used.get() == u64::MAX {
            self.open = chunk.next_open.take();
        }
        self.len += 1;
        let block = &chunk.blocks[index];
        match chunk.next_open.get() {
            Some(next) if index >= CHUNK - AHEAD => next.prefetch(index + AHEAD),
            _ => chunk.prefetch(index + AHEAD),
        }
        // SAFETY: the block was free, and no call has its counter's current generation yet.
        unsafe {
            (*block.watch.get()).write(watch);
            (*block.wrapper.get()).write(wrapper);
        }
        block
    }

    /// Adds the first open chunk, which is empty, to `chunks`. If none is open, this allocates one.
    ///
    /// It is `extern "C"` so that it cannot unwind, and its caller needs no landing pad for it.
    #[cold]
    extern "C" fn start_chunk(&mut self) -> &'static Chunk {
        // SAFETY: a chunk of zeros has unused blocks, and counters in their initial state.
        let allocate = || &*Box::leak(unsafe { Box::new_zeroed().assume_init() });
        let chunk = *self.open.get_or_insert_with(allocate);
        self.chunks.push(chunk);
        chunk
    }

    /// Moves `pass` on to the next closure. Returns that closure's watch, or `None` at the end.
    #[inline]
    pub(super) fn advance(&self, pass: &mut Pass) -> Option<&Watch> {
        pass.0 = pass.0.min(self.chunks.len() * CHUNK);
        loop {
            let last = pass.0.checked_sub(1)?;
            let chunk = self.chunks.get(last / CHUNK)?;
            match chunk.used.get() << (CHUNK - 1 - last % CHUNK) {
                0 => pass.0 = last - last % CHUNK,
                unseen => {
                    pass.0 = last - unseen.leading_zeros() as usize;
                    let ahead = pass.0.wrapping_sub(AHEAD);
                    if let Some(chunk) = self.chunks.get(ahead / CHUNK) {
                        chunk.prefetch(ahead);
                    }
                    // SAFETY: the block's bit is set.
                    return Some(unsafe { self.watch(chunk, pass.0) });
                }
            }
        }
    }

    /// Moves the closure at which `pass` stands to `place`, unless it is running. Returns whether it did.
    ///
    /// # Safety
    ///
    /// [`Self::advance`] has returned a watch for `pass`, and neither has changed since. The runtime
    /// has not shut down.
    #[inline]
    pub(super) unsafe fn remove(&mut self, pass: Pass, place: &mut MaybeUninit<Wrapper>) -> bool {
        let (position, index) = (pass.0 / CHUNK, pass.0 % CHUNK);
        let chunk = self.chunks[position];
        let block = &chunk.blocks[index];
        if !block.counter.retire() {
            return false;
        }
        // SAFETY: the block holds a closure, which no call can reach any more. Its bit is cleared below.
        unsafe {
            place.write((*block.wrapper.get()).assume_init_read());
            ((*block.watch.get()).assume_init_read().cell).free(Runtime::found());
        }
        if chunk.used.get() == u64::MAX {
            chunk.next_open.set(self.open.replace(chunk));
        }
        chunk.used.set(chunk.used.get() & !(1 << index));
        if chunk.used.get() == 0 {
            self.chunks.swap_remove(position);
        }
        self.len -= 1;
        true
    }

    /// Returns the watch of some closure. Successive calls spread evenly over the table.
    pub(super) fn sample(&mut self) -> Option<&Watch> {
        // `dice` is a fraction between 0 and 1 that advances by the golden ratio. Multiplied by the number
        // of chunks, its whole part picks a chunk, and the remainder picks a closure in that chunk.
        self.dice = self.dice.wrapping_add(0x9E37_79B9);
        let scaled = u64::from(self.dice) * self.chunks.len() as u64;
        let chunk = self.chunks.get((scaled >> 32) as usize)?;
        let mut used = chunk.used.get();
        for _ in 0..(u64::from(scaled as u32) * u64::from(used.count_ones())) >> 32 {
            used &= used - 1;
        }
        // SAFETY: fewer bits were cleared than were set, so this is the index of a set bit.
        Some(unsafe { self.watch(chunk, used.trailing_zeros() as usize) })
    }

    /// # Safety
    ///
    /// The block `index % CHUNK` of the chunk holds a closure.
    #[inline]
    unsafe fn watch(&self, chunk: &'static Chunk, index: usize) -> &Watch {
        // SAFETY: the caller's contract, and a watch changes only through `&mut Table`.
        unsafe { (*chunk.blocks[index % CHUNK].watch.get()).assume_init_ref() }
    }
}

#[inline(always)]
#[allow(unused_variables, reason = "on other processors it does nothing")]
fn prefetch<T>(address: *const T) {
    // SAFETY: a prefetch has no effect that a program can see, whatever the address.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::asm!("prefetcht0 [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    // SAFETY: as above.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("prfm pstl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
}

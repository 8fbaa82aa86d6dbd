//! The list of all closures on the native heap.

use std::collections::VecDeque;

use super::wrapper::{Block, FreeBlocks, Wrapper};
use crate::runtime::{GcHandle, Runtime, thread};

/// The `owner` of a closure that any thread may call and drop.
pub(super) const ANY_THREAD: u64 = 0;

/// A heap closure that the sweep is watching.
pub(super) struct Watched {
    /// A weak handle to the closure's cell. It is not to the delegate, because clones of the
    /// delegate share the cell and may outlive the original.
    cell: GcHandle,
    block: &'static Block,
    pub(super) owner: u64,
}

/// A closure that has left the table. Dropping this destroys the closure.
pub(super) struct Dead {
    _cell: GcHandle,
    _wrapper: Wrapper,
}

impl Watched {
    /// Whether the closure's cell has been collected, and this thread may drop the closure.
    #[inline]
    pub(super) fn is_collected(&self) -> bool {
        (self.owner == ANY_THREAD || self.owner == thread::id())
            && self.cell.is_cleared(Runtime::found())
    }
}

pub(super) struct Table {
    /// The sweep takes closures from the front, and puts the live ones at the back.
    queue: VecDeque<Watched>,
    /// The capacity below which the queue does not shrink.
    reserved: usize,
    free: FreeBlocks,
    /// The state of the sequence from which [`Self::expects_dead`] picks its samples.
    dice: u32,
    /// How many closures remain to be examined in the pass that a dead sample started.
    pass_left: usize,
}

impl Table {
    pub(super) const fn new() -> Self {
        Self {
            queue: VecDeque::new(),
            reserved: 0,
            free: FreeBlocks::new(),
            dice: 0,
            pass_left: 0,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.queue.len()
    }

    /// Keeps `wrapper` until the weak handle `cell` has cleared.
    #[inline]
    pub(super) fn add(&mut self, cell: GcHandle, wrapper: Wrapper, owner: u64) -> &'static Block {
        let block = self.free.fill(wrapper);
        self.queue.push_back(Watched { cell, block, owner });
        block
    }

    /// Examines the closure at the front of the queue. If `is_done` accepts it and it is not
    /// running, this removes and returns it. Otherwise the closure moves to the back.
    #[inline]
    pub(super) fn examine_next(&mut self, is_done: impl Fn(&Watched) -> bool) -> Option<Dead> {
        // These closures have waited for a collection, so their memory is no longer in the cache.
        if let Some(ahead) = self.queue.get(16) {
            prefetch(std::ptr::from_ref(ahead.block).cast());
        }
        let watched = self.queue.pop_front()?;
        self.pass_left = self.pass_left.saturating_sub(1);
        if is_done(&watched) && watched.block.counter.retire() {
            return Some(Dead {
                _cell: watched.cell,
                // SAFETY: the block was filled for this entry, which has now left the queue.
                _wrapper: unsafe { self.free.empty(watched.block) },
            });
        }
        self.queue.push_back(watched);
        None
    }

    /// Whether the queue probably holds dead closures. This samples one closure. If that one is
    /// dead, a collection has happened, and one pass over the whole queue is worth its cost.
    pub(super) fn expects_dead(&mut self) -> bool {
        if self.pass_left == 0 {
            // Steps of the golden ratio cover the table evenly.
            self.dice = self.dice.wrapping_add(0x9E37_79B9);
            let position = (u64::from(self.dice) * self.len() as u64) >> 32;
            if self
                .queue
                .get(position as usize)
                .is_some_and(Watched::is_collected)
            {
                self.pass_left = self.len();
            }
        }
        self.pass_left > 0
    }

    /// Makes room for `additional` more closures, and keeps that room for good.
    pub(super) fn reserve(&mut self, additional: usize) {
        self.queue.reserve(additional);
        self.reserved = self.queue.capacity();
    }

    /// Frees the queue's spare capacity, if the queue was once much longer.
    pub(super) fn shrink(&mut self) {
        if self.queue.capacity() > 4 * self.queue.len().max(64) {
            self.queue.shrink_to(self.reserved);
        }
    }
}

#[inline(always)]
#[allow(unused_variables, reason = "on other processors it does nothing")]
fn prefetch(address: *const ()) {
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

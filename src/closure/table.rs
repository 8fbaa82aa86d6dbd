//! The list of all closures on the native heap.

use std::collections::VecDeque;

use super::slot::{Generation, Slot};
use super::wrapper::Wrapper;
use crate::runtime::{Handle, Runtime, thread};

/// The `owner` of a closure that any thread may call and drop.
pub(super) const ANY_THREAD: u64 = 0;

/// Dropping one destroys its closure.
pub(super) struct Watched {
    /// Weak, on the closure's cell. Clones of the delegate share that, and may outlive it.
    cell: Handle,
    slot: &'static Slot,
    pub(super) owner: u64,
    wrapper: Wrapper,
}

impl Watched {
    /// Whether the game has let go of the closure, and this thread may drop it.
    #[inline]
    pub(super) fn is_collected(&self) -> bool {
        (self.owner == ANY_THREAD || self.owner == thread::id())
            && self.cell.is_cleared(Runtime::found())
    }
}

pub(super) struct Table {
    /// The sweep takes from the front, and puts what still lives at the back.
    queue: VecDeque<Watched>,
    free: Vec<&'static Slot>,
    /// The state of a sequence of random positions.
    dice: u32,
    /// How many closures are left of a pass that a dead sample started.
    pass_left: usize,
}

impl Table {
    pub(super) const fn new() -> Self {
        Self {
            queue: VecDeque::new(),
            free: Vec::new(),
            dice: 0,
            pass_left: 0,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.queue.len()
    }

    /// Keeps `wrapper` until the weak handle `cell` has cleared.
    #[inline]
    pub(super) fn add(
        &mut self,
        cell: Handle,
        wrapper: Wrapper,
        owner: u64,
    ) -> (&'static Slot, Generation) {
        let slot = self.free.pop().unwrap_or_else(|| self.new_slot());
        if let Some(&next) = self.free.last() {
            prefetch(std::ptr::from_ref(next).cast());
        }
        self.queue.push_back(Watched {
            cell,
            slot,
            owner,
            wrapper,
        });
        (slot, slot.generation())
    }

    #[cold]
    fn new_slot(&mut self) -> &'static Slot {
        const CHUNK: usize = 64;
        let [first, rest @ ..] = Box::leak(Box::new([(); CHUNK].map(|()| Slot::default())));
        // With room for every slot, the sweep never has to grow the list.
        self.free.reserve(self.queue.len() + CHUNK);
        self.free.extend(rest.iter());
        first
    }

    /// Removes the closure at the front if it is done with and not running, and otherwise moves it
    /// to the back.
    #[inline]
    pub(super) fn examine_next(&mut self, is_done: impl Fn(&Watched) -> bool) -> Option<Watched> {
        // A closure that has waited for a collection has long left the cache.
        if let Some(ahead) = self.queue.get(16) {
            prefetch(std::ptr::from_ref(ahead.slot).cast());
            prefetch(ahead.wrapper.closure());
        }
        let watched = self.queue.pop_front()?;
        self.pass_left = self.pass_left.saturating_sub(1);
        if is_done(&watched) && watched.slot.retire() {
            self.free.push(watched.slot);
            return Some(watched);
        }
        self.queue.push_back(watched);
        None
    }

    /// Whether dead closures are likely to lie ahead. One that is picked at random and found dead
    /// shows that a collection has happened, which is worth a pass over all.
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

    /// Gives back the memory of a queue that was once much longer.
    pub(super) fn shrink(&mut self) {
        if self.queue.capacity() > 4 * self.queue.len().max(64) {
            self.queue = self.queue.drain(..).collect();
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

//! The supply of free slots. Each thread keeps a small stock, so that it seldom locks the shared
//! pool.

use std::cell::Cell;
use std::ptr::NonNull;

use super::pool::{PAGE_SLOTS, Pool, Slot};
use crate::per_thread;
use crate::runtime::gc_handle::GcHandle;
use crate::runtime::os;
use crate::runtime::thread::Vm;
use crate::sync::Lock;

/// How many slots move between a stock and the pool at a time.
const BATCH: usize = 16;

static POOL: Lock<Pool<GcHandle>> = Lock::new(Pool::new());

/// The free slots that one thread has at hand.
pub(crate) struct Stock {
    /// The slot that was freed last. A short-lived root reuses it without touching `slots` or `count`.
    spare: Cell<Option<NonNull<Slot>>>,
    slots: [Cell<NonNull<Slot>>; 2 * BATCH],
    count: Cell<usize>,
}

#[inline]
fn with_stock<T>(use_stock: impl FnOnce(&Stock) -> T) -> Option<T> {
    per_thread::with(|this| use_stock(&this.stock))
}

impl Stock {
    pub(crate) const fn new() -> Self {
        Self {
            spare: Cell::new(None),
            slots: [const { Cell::new(NonNull::dangling()) }; _],
            count: Cell::new(0),
        }
    }

    fn len(&self) -> usize {
        self.count.get() + usize::from(self.spare.get().is_some())
    }

    #[inline]
    fn pop(&self) -> Option<NonNull<Slot>> {
        if let Some(slot) = self.spare.take() {
            return Some(slot);
        }
        let last = self.count.get().wrapping_sub(1);
        let slot = self.slots.get(last)?.get();
        self.count.set(last);
        Some(slot)
    }

    /// Returns whether there was room.
    #[inline]
    fn push(&self, slot: NonNull<Slot>) -> bool {
        if self.spare.get().is_none() {
            self.spare.set(Some(slot));
            return true;
        }
        let Some(place) = self.slots.get(self.count.get()) else {
            return false;
        };
        place.set(slot);
        self.count.set(self.count.get() + 1);
        true
    }

    fn drain_to(&self, pool: &mut Pool<GcHandle>, keep: usize, may_shrink: bool) {
        while self.len() > keep
            && let Some(slot) = self.pop()
        {
            // SAFETY: a stock holds only free slots of the pool.
            unsafe { pool.put(slot, may_shrink) };
        }
    }
}

impl Drop for Stock {
    /// Returns the slots to the pool. It frees no page, because the game's main thread gets here
    /// after the runtime has shut down.
    fn drop(&mut self) {
        if !os::is_process_ending() {
            self.drain_to(&mut POOL.lock(), 0, false);
        }
    }
}

#[inline]
pub(super) fn take(vm: &Vm) -> NonNull<Slot> {
    match with_stock(Stock::pop) {
        Some(Some(slot)) => slot,
        _ => take_from_pool(vm),
    }
}

#[cold]
fn take_from_pool(vm: &Vm) -> NonNull<Slot> {
    loop {
        let mut pool = POOL.lock();
        if let Some(slot) = pool.take() {
            with_stock(|stock| {
                while stock.len() < BATCH
                    && let Some(spare) = pool.take()
                {
                    stock.push(spare);
                }
            });
            return slot;
        }
        // Allocating may start a collection, which takes too long to keep other threads waiting for
        // the lock.
        drop(pool);
        let array = vm.new_objects(PAGE_SLOTS);
        let handle = GcHandle::strong(vm, array);
        // SAFETY: the array is new, objects never move, and the handle keeps it alive.
        unsafe {
            POOL.lock()
                .add_page(NonNull::new_unchecked(array.elements()), handle)
        };
    }
}

/// # Safety
///
/// The slot came from [`take`], is free, and is not used again.
#[inline]
pub(super) unsafe fn put(slot: NonNull<Slot>) {
    if with_stock(|stock| stock.push(slot)) != Some(true) {
        // SAFETY: the caller's contract.
        unsafe { put_in_pool(slot) }
    }
}

/// # Safety
///
/// As for [`put`].
#[cold]
unsafe fn put_in_pool(slot: NonNull<Slot>) {
    if os::is_process_ending() {
        return;
    }
    let mut pool = POOL.lock();
    let is_ending = with_stock(|stock| stock.drain_to(&mut pool, BATCH, true)).is_none();
    // SAFETY: the contract of `put`.
    unsafe { pool.put(slot, !is_ending) };
}

/// Returns this thread's stock to the pool, and frees the pages that are no longer needed.
pub(crate) fn shrink() {
    let mut pool = POOL.lock();
    with_stock(|stock| stock.drain_to(&mut pool, 0, false));
    pool.shrink();
}

/// Returns the number of roots and the number of pages.
pub(crate) fn count() -> (usize, usize) {
    let pool = POOL.lock();
    (pool.owned_slots(), pool.page_count())
}

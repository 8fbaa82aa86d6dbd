//! Pages of root slots. This module knows nothing of the runtime, so that loom can check it.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::{self, NonNull};

use crate::sync::{AtomicPtr, AtomicUsize, Ordering};

/// With its header, an `object[]` of this length fills half of one of the collector's blocks.
pub(crate) const PAGE_SLOTS: usize = 248;

/// One element of a rooted array, and the count of those who own it.
pub(crate) struct Slot {
    owners: AtomicUsize,
    cell: NonNull<AtomicPtr<c_void>>,
    page: *const (),
}

impl Slot {
    /// Makes the caller the only owner of a free slot, and returns the cell to store into.
    #[inline]
    pub(crate) fn claim(&self) -> &AtomicPtr<c_void> {
        self.owners.store(1, Ordering::Relaxed);
        self.cell()
    }

    #[inline]
    pub(crate) fn object(&self) -> *mut c_void {
        self.cell().load(Ordering::Relaxed)
    }

    #[inline]
    pub(crate) fn add_owner(&self) {
        // A 64-bit count cannot overflow in the life of a process.
        self.owners.fetch_add(1, Ordering::Relaxed);
    }

    /// Returns whether the caller was the last owner, in which case the slot is now clear and free.
    ///
    /// # Safety
    ///
    /// The caller owns the slot, and uses it afterwards only if it was the last owner.
    #[inline]
    pub(crate) unsafe fn remove_owner(this: NonNull<Self>) -> bool {
        // SAFETY: the slot lives while it has an owner. After the decrement another thread may
        // free its page, so nothing but the count is borrowed across it.
        let owners = unsafe { &(*this.as_ptr()).owners };
        // Only an owner can add one, so a sole owner races with nobody.
        if owners.load(Ordering::Acquire) == 1 {
            owners.store(0, Ordering::Relaxed);
        } else if owners.fetch_sub(1, Ordering::AcqRel) != 1 {
            return false;
        }
        // SAFETY: the slot is the caller's alone. Clearing needs no write barrier.
        unsafe { this.as_ref() }
            .cell()
            .store(ptr::null_mut(), Ordering::Relaxed);
        true
    }

    #[inline]
    fn cell(&self) -> &AtomicPtr<c_void> {
        // SAFETY: the page's backing keeps its cells alive as long as its slots.
        unsafe { self.cell.as_ref() }
    }
}

/// The `Cell`s are touched only through `&mut Pool`.
struct Page<B> {
    slots: [Slot; PAGE_SLOTS],
    /// A stack of the indices of free slots.
    free: [Cell<u8>; PAGE_SLOTS],
    free_count: Cell<usize>,
    /// This page's place in `Pool::pages`.
    position: Cell<usize>,
    _backing: B,
}

/// Hands out free slots. `B` owns a page's cells.
pub(crate) struct Pool<B> {
    /// The first `open` pages have a free slot; the rest are full.
    pages: Vec<NonNull<Page<B>>>,
    open: usize,
    free_slots: usize,
}

// SAFETY: the pool owns its pages, and other threads touch only their slots, which are atomic.
unsafe impl<B: Send> Send for Pool<B> {}

impl<B> Pool<B> {
    pub(crate) const fn new() -> Self {
        Self {
            pages: Vec::new(),
            open: 0,
            free_slots: 0,
        }
    }

    /// # Safety
    ///
    /// `cells` is `PAGE_SLOTS` null cells, which live as long as `backing`.
    pub(crate) unsafe fn add_page(&mut self, cells: NonNull<AtomicPtr<c_void>>, backing: B) {
        let page = Box::into_raw(Box::<Page<B>>::new_uninit()).cast::<Page<B>>();
        // SAFETY: every field of the new page is written, in place because it is large.
        unsafe {
            for index in 0..PAGE_SLOTS {
                let (owners, cell) = (AtomicUsize::new(0), cells.add(index));
                (&raw mut (*page).slots[index]).write(Slot {
                    owners,
                    cell,
                    page: page.cast(),
                });
                (&raw mut (*page).free[index]).write(Cell::new(index as u8));
            }
            (&raw mut (*page).free_count).write(Cell::new(PAGE_SLOTS));
            (&raw mut (*page).position).write(Cell::new(self.pages.len()));
            (&raw mut (*page)._backing).write(backing);
            self.pages.push(NonNull::new_unchecked(page));
        }
        self.free_slots += PAGE_SLOTS;
        self.reopen(self.pages.len() - 1);
    }

    pub(crate) fn take(&mut self) -> Option<NonNull<Slot>> {
        let page = self.page(self.open.checked_sub(1)?);
        let left = page.free_count.get() - 1;
        page.free_count.set(left);
        let slot = NonNull::from(&page.slots[usize::from(page.free[left].get())]);
        self.open -= usize::from(left == 0);
        self.free_slots -= 1;
        Some(slot)
    }

    /// Takes a slot back. With `may_shrink`, its page is given up if it is now empty and spare.
    ///
    /// # Safety
    ///
    /// The slot came from this pool's `take`, is free, and is not used again.
    pub(crate) unsafe fn put(&mut self, slot: NonNull<Slot>, may_shrink: bool) {
        // SAFETY: a page lives while any of its slots is out.
        let page = unsafe { &*slot.as_ref().page.cast::<Page<B>>() };
        let index = (slot.addr().get() - page.slots.as_ptr().addr()) / size_of::<Slot>();
        let count = page.free_count.replace(page.free_count.get() + 1);
        page.free[count].set(index as u8);
        self.free_slots += 1;
        if count == 0 {
            self.reopen(page.position.get());
        } else if may_shrink {
            self.remove_if_spare(page.position.get());
        }
    }

    /// Gives up every page that is empty and spare.
    pub(crate) fn shrink(&mut self) {
        for position in (0..self.open).rev() {
            self.remove_if_spare(position);
        }
    }

    pub(crate) fn page_count(&self) -> usize {
        self.pages.len()
    }

    pub(crate) fn owned_slots(&self) -> usize {
        (0..self.pages.len())
            .flat_map(|position| &self.page(position).slots)
            .filter(|slot| slot.owners.load(Ordering::Relaxed) != 0)
            .count()
    }

    /// An empty page stays while the others have little room, so that a count of roots that
    /// hovers at a page's edge does not allocate again and again.
    fn remove_if_spare(&mut self, position: usize) {
        let is_empty = self.page(position).free_count.get() == PAGE_SLOTS;
        if !is_empty || self.free_slots < PAGE_SLOTS + PAGE_SLOTS / 2 {
            return;
        }
        self.free_slots -= PAGE_SLOTS;
        self.open -= 1;
        self.swap(position, self.open);
        self.swap(self.open, self.pages.len() - 1);
        if let Some(page) = self.pages.pop() {
            // SAFETY: the page came from a box, and none of its slots is out.
            drop(unsafe { Box::from_raw(page.as_ptr()) });
        }
    }

    fn reopen(&mut self, position: usize) {
        self.swap(position, self.open);
        self.open += 1;
    }

    fn swap(&mut self, a: usize, b: usize) {
        self.pages.swap(a, b);
        self.page(a).position.set(a);
        self.page(b).position.set(b);
    }

    fn page(&self, position: usize) -> &Page<B> {
        // SAFETY: the pool owns the pages that it lists.
        unsafe { self.pages[position].as_ref() }
    }
}

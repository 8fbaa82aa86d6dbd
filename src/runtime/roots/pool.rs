//! Pages of root slots. This module knows nothing of the runtime, so that loom can check it.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::{self, NonNull};

use crate::sync::{AtomicPtr, AtomicUsize, Ordering};

/// The number of slots in a page. With its header, an `object[]` of this length fills half of one
/// of the collector's blocks.
pub(crate) const PAGE_SLOTS: usize = 248;

/// The number of owners of a slot that is never freed, and whose owners are not counted.
const PERMANENT: usize = usize::MAX;

/// One element of a page, and the number of roots that own it.
pub(crate) struct Slot {
    /// This is 1 in a free slot too, which saves two stores for a root that is never cloned.
    owners: AtomicUsize,
    /// A copy of the element, which saves a load at each use. Objects never move. In a free slot
    /// the copy is stale.
    object: AtomicPtr<c_void>,
    element: NonNull<AtomicPtr<c_void>>,
    page: *const (),
}

impl Slot {
    /// Makes the caller the only owner of a free slot, and returns the element to store `object`
    /// in.
    #[inline]
    pub(crate) fn claim(&self, object: *mut c_void) -> &AtomicPtr<c_void> {
        self.object.store(object, Ordering::Relaxed);
        self.element()
    }

    /// Returns the word that holds the object. Nothing writes to it while the slot has an owner.
    #[inline]
    pub(crate) fn object(&self) -> &AtomicPtr<c_void> {
        &self.object
    }

    #[inline]
    pub(crate) fn add_owner(&self) {
        if self.owners.load(Ordering::Relaxed) != PERMANENT {
            // A 64-bit count cannot overflow in the life of a process.
            self.owners.fetch_add(1, Ordering::Relaxed);
        }
    }

    /// Makes the slot last for good. The caller must be its only owner.
    pub(crate) fn make_permanent(&self) {
        self.owners.store(PERMANENT, Ordering::Relaxed);
    }

    /// Removes one owner, and returns whether it was the last. In that case the slot is now free,
    /// and its element is null.
    ///
    /// # Safety
    ///
    /// The caller owns the slot, and uses it afterwards only if it was the last owner.
    #[inline]
    pub(crate) unsafe fn remove_owner(this: NonNull<Self>) -> bool {
        // SAFETY: the slot lives while it has an owner. After the decrement another thread may
        // free its page, so nothing but the count is borrowed across it.
        let owners = unsafe { &(*this.as_ptr()).owners };
        match owners.load(Ordering::Acquire) {
            // Only an owner can add another owner, so a sole owner needs no atomic decrement.
            1 => {}
            PERMANENT => return false,
            _ if owners.fetch_sub(1, Ordering::AcqRel) != 1 => return false,
            _ => owners.store(1, Ordering::Relaxed),
        }
        // SAFETY: the slot is the caller's alone. Clearing needs no write barrier. `Release` keeps it after
        // this thread's reads of `object`, whose result may be the only reference from now on.
        unsafe { this.as_ref() }
            .element()
            .store(ptr::null_mut(), Ordering::Release);
        true
    }

    #[inline]
    pub(crate) fn element(&self) -> &AtomicPtr<c_void> {
        // SAFETY: the page's backing keeps the array alive for as long as the slots exist.
        unsafe { self.element.as_ref() }
    }
}

/// The native side of a page. Its `Cell`s are used only through `&mut Pool`.
struct Page<B> {
    slots: [Slot; PAGE_SLOTS],
    /// A stack of the indices of free slots.
    free: [Cell<u8>; PAGE_SLOTS],
    free_count: Cell<usize>,
    /// This page's place in `Pool::pages`.
    position: Cell<usize>,
    _backing: B,
}

/// Hands out free slots. `B` is the backing of a page, which keeps its managed array alive.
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

    /// Adds a page, all of whose slots are free.
    ///
    /// # Safety
    ///
    /// `elements` points to `PAGE_SLOTS` null pointers, which live as long as `backing`.
    pub(crate) unsafe fn add_page(&mut self, elements: NonNull<AtomicPtr<c_void>>, backing: B) {
        let page = Box::into_raw(Box::<Page<B>>::new_uninit()).cast::<Page<B>>();
        // SAFETY: every field of the new page is written, in place because it is large.
        unsafe {
            for index in 0..PAGE_SLOTS {
                (&raw mut (*page).slots[index]).write(Slot {
                    owners: AtomicUsize::new(1),
                    object: AtomicPtr::default(),
                    element: elements.add(index),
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

    /// Takes a slot back. With `may_shrink`, this also frees the slot's page if that is now empty
    /// and the other pages have room enough.
    ///
    /// # Safety
    ///
    /// The slot came from this pool's `take`, is free, and is not used again.
    pub(crate) unsafe fn put(&mut self, slot: NonNull<Slot>, may_shrink: bool) {
        // SAFETY: a page lives while any of its slots is in use.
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

    /// Frees empty pages, as long as the other pages have room enough.
    pub(crate) fn shrink(&mut self) {
        for position in (0..self.open).rev() {
            self.remove_if_spare(position);
        }
    }

    pub(crate) fn page_count(&self) -> usize {
        self.pages.len()
    }

    /// Counts the elements that hold an object. Like releasing a root, this relies on the managed heap
    /// staying mapped after the runtime has shut down.
    pub(crate) fn owned_slots(&self) -> usize {
        (0..self.pages.len())
            .flat_map(|position| &self.page(position).slots)
            .filter(|slot| !slot.element().load(Ordering::Relaxed).is_null())
            .count()
    }

    /// Frees the page at `position` if it is empty and the other pages have room enough. Keeping
    /// some room means that a number of roots which hovers around a multiple of the page size does
    /// not allocate and free a page again and again.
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
            // SAFETY: the page came from a box, and none of its slots is in use.
            drop(unsafe { Box::from_raw(page.as_ptr()) });
        }
    }

    /// Moves a page that has just got a free slot among the open pages.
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

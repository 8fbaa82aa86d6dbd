//! The closures that live on the native heap, and the sweep that frees them.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use super::slot::{Generation, Slot};
use crate::per_thread;
use crate::record::exception::drop_quietly;
use crate::runtime::{Handle, RawObject, Runtime, Vm, thread};
use crate::sync::{Ordering, lock};

/// The most closures that one step of the sweep destroys, which bounds its pause.
const STEP: usize = 64;
/// A table of this size sweeps in steps; a smaller one at every new closure.
const LARGE: usize = 256;
/// How many heap closures are made for each step of a large table's sweep.
const HEAP_INTERVAL: usize = 16;
/// How many other delegates a thread makes for each step of the sweep.
const OTHER_INTERVAL: u8 = 64;

/// The `owner` of a closure that any thread may call and drop.
pub(super) const ANY_THREAD: u64 = 0;

/// A boxed closure with its type erased. A function pointer, unlike a vtable, needs no relocation.
pub(super) struct Wrapper {
    closure: *mut (),
    destroy: unsafe fn(*mut ()),
}

// SAFETY: the table drops a closure that is not `Send` only on its owner's thread.
unsafe impl Send for Wrapper {}

impl Wrapper {
    pub(super) fn new<F: 'static>(closure: F) -> Self {
        unsafe fn destroy<F>(closure: *mut ()) {
            // SAFETY: it is the box made below, and `Drop` runs once.
            drop(unsafe { Box::from_raw(closure.cast::<F>()) });
        }
        Self {
            closure: Box::into_raw(Box::new(closure)).cast(),
            destroy: destroy::<F>,
        }
    }

    pub(super) fn closure(&self) -> *const () {
        self.closure
    }
}

impl Drop for Wrapper {
    fn drop(&mut self) {
        // SAFETY: the two fields were made together.
        unsafe { (self.destroy)(self.closure) }
    }
}

struct Watched {
    /// Weak, on the closure's cell. Clones of the delegate share that, and may outlive it.
    cell: Handle,
    slot: &'static Slot,
    owner: u64,
    _wrapper: Wrapper,
}

struct Table {
    /// The sweep takes from the front, and puts what still lives at the back.
    queue: VecDeque<Watched>,
    free: Vec<&'static Slot>,
    made_since_sweep: usize,
}

static TABLE: Mutex<Table> = Mutex::new(Table {
    queue: VecDeque::new(),
    free: Vec::new(),
    made_since_sweep: 0,
});
static HAS_CLOSURES: AtomicBool = AtomicBool::new(false);
static IS_MANUAL: AtomicBool = AtomicBool::new(false);

/// One thread's part in the sweep.
pub(crate) struct Sweeper {
    /// Destructors may make delegates, which must not start a sweep within the sweep.
    is_sweeping: Cell<bool>,
    others_made: Cell<u8>,
}

impl Sweeper {
    pub(crate) const fn new() -> Self {
        Self {
            is_sweeping: Cell::new(false),
            others_made: Cell::new(0),
        }
    }

    #[inline]
    fn count_other(&self) -> bool {
        self.others_made
            .set((self.others_made.get() + 1) % OTHER_INTERVAL);
        self.others_made.get() == 0
    }
}

impl Table {
    fn take_slot(&mut self) -> &'static Slot {
        const CHUNK: usize = 64;
        loop {
            if let Some(slot) = self.free.pop() {
                return slot;
            }
            // With room for every slot, the sweep never has to grow the list.
            self.free.reserve(self.queue.len() + CHUNK);
            self.free.extend(
                Box::leak(Box::new(std::array::from_fn::<_, CHUNK, _>(|_| {
                    Slot::default()
                })))
                .iter(),
            );
        }
    }
}

/// A new closure's claim on a slot.
pub(super) struct Watch {
    pub(super) slot: &'static Slot,
    pub(super) generation: Generation,
    /// How many live closures the caller should now pass in a [`sweep`].
    pub(super) debt: usize,
}

/// Keeps `wrapper` until `cell` has been collected.
pub(super) fn watch(vm: &Vm, cell: RawObject, wrapper: Wrapper, owner: u64) -> Watch {
    if owner != ANY_THREAD {
        thread::at_exit(drop_closures_of);
    }
    let cell = Handle::weak(vm, cell);
    let mut table = lock(&TABLE);
    let slot = table.take_slot();
    table.queue.push_back(Watched {
        cell,
        slot,
        owner,
        _wrapper: wrapper,
    });
    HAS_CLOSURES.store(true, Ordering::Relaxed);
    table.made_since_sweep += 1;
    // Passing one live closure for every two new ones bounds the dead at twice the live.
    let debt = match table.queue.len() < LARGE || table.made_since_sweep >= HEAP_INTERVAL {
        true => std::mem::take(&mut table.made_since_sweep).div_ceil(2),
        false => 0,
    };
    Watch {
        slot,
        generation: slot.generation(),
        debt,
    }
}

/// The share of the sweep that falls to a new delegate with no heap closure.
#[inline]
pub(crate) fn tick() {
    if HAS_CLOSURES.load(Ordering::Relaxed)
        && per_thread::with(|this| this.sweeper.count_other()) == Some(true)
    {
        sweep(4);
    }
}

/// One automatic step: destroys dead closures until it has met `live` others.
#[inline(never)]
pub(super) fn sweep(live: usize) {
    if !IS_MANUAL.load(Ordering::Relaxed) {
        step(live);
    }
}

/// Destroys every closure whose cell has been collected, and returns their number.
pub(super) fn sweep_all() -> usize {
    let (mut left, mut total) = (count(), 0);
    while left > 0 {
        let (examined, destroyed) = step(left.min(STEP));
        left = if examined == 0 {
            0
        } else {
            left.saturating_sub(examined)
        };
        total += destroyed;
    }
    let mut table = lock(&TABLE);
    if table.queue.capacity() > LARGE.max(4 * table.queue.len()) {
        table.queue = table.queue.drain(..).collect();
    }
    total
}

fn is_collected(watched: &Watched) -> bool {
    (watched.owner == ANY_THREAD || watched.owner == thread::id())
        && watched.cell.is_cleared(Runtime::found())
}

/// No other thread may call or drop them, so this is their last chance. The pass holds the lock
/// throughout, as other threads' steps would otherwise move entries behind its back.
fn drop_closures_of(ending_thread: u64) {
    let mut owned = Vec::new();
    {
        let mut table = lock(&TABLE);
        for _ in 0..table.queue.len() {
            owned.extend(table.examine_next(|watched| watched.owner == ending_thread));
        }
    }
    owned.into_iter().for_each(drop_quietly);
}

impl Table {
    /// Removes the closure at the front if it is done with, and otherwise moves it to the back.
    #[inline]
    fn examine_next(&mut self, is_done: impl Fn(&Watched) -> bool) -> Option<Watched> {
        let watched = self.queue.pop_front()?;
        if is_done(&watched) && watched.slot.retire() {
            self.free.push(watched.slot);
            return Some(watched);
        }
        self.queue.push_back(watched);
        None
    }
}

/// Examines closures until `live` have survived or [`STEP`] have not. Returns how many it
/// examined, and how many it destroyed.
fn step(live: usize) -> (usize, usize) {
    let set_sweeping = |state| per_thread::with(|this| this.sweeper.is_sweeping.replace(state));
    if set_sweeping(true) != Some(false) {
        return (0, 0);
    }
    let mut dead = [const { std::mem::MaybeUninit::<Watched>::uninit() }; STEP];
    let (mut survived, mut destroyed) = (0, 0);
    {
        let mut table = lock(&TABLE);
        let length = table.queue.len();
        while survived < live && destroyed < STEP && survived + destroyed < length {
            match table.examine_next(is_collected) {
                Some(watched) => {
                    dead[destroyed].write(watched);
                    destroyed += 1;
                }
                None => survived += 1,
            }
        }
        HAS_CLOSURES.store(!table.queue.is_empty(), Ordering::Relaxed);
    }
    // Destructors run outside the lock.
    for watched in &dead[..destroyed] {
        // SAFETY: it was written above, and is read once.
        drop_quietly(unsafe { watched.assume_init_read() });
    }
    set_sweeping(false);
    (survived + destroyed, destroyed)
}

pub(crate) fn count() -> usize {
    lock(&TABLE).queue.len()
}

/// Chooses whether making a delegate also destroys closures that the game has let go of, as it
/// does by default.
///
/// Their destructors then run under whatever locks the maker holds. With `false`, they run only in
/// [`reclaim`](crate::reclaim), so call that regularly.
pub fn set_automatic_sweep(enabled: bool) {
    IS_MANUAL.store(!enabled, Ordering::Relaxed);
}

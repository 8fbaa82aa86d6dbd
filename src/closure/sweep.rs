//! When dead closures are looked for and destroyed.
//!
//! Nothing tells us that an object was collected, so the sweep polls weak handles: a little at a
//! time as delegates are made, or all at once.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::sync::Mutex;
use std::sync::atomic::AtomicBool;

use super::slot::{Generation, Slot};
use super::table::{ANY_THREAD, Table, Watched};
use super::wrapper::Wrapper;
use crate::failure::drop_closure;
use crate::per_thread;
use crate::runtime::{Handle, RawObject, Vm, thread};
use crate::sync::{Ordering, lock};

/// The most closures that one step destroys, which bounds its pause. It is a little more than are
/// made between steps, so most of what a step frees is reused while it is still in the cache.
const STEP: usize = 24;
/// How many heap closures a thread makes for each step, once the table is [`LARGE`].
const HEAP_INTERVAL: u8 = 16;
/// How many other delegates a thread makes for each step.
const OTHER_INTERVAL: u8 = 64;
/// A smaller table takes a step at every new heap closure.
const LARGE: usize = 256;
/// How many live closures a step passes when it knows that dead ones lie behind them.
const HURRY: usize = 256;

static TABLE: Mutex<Table> = Mutex::new(Table::new());
static HAS_CLOSURES: AtomicBool = AtomicBool::new(false);
static IS_MANUAL: AtomicBool = AtomicBool::new(false);

/// One thread's part in the sweep.
pub(crate) struct Sweeper {
    /// Destructors may make delegates, which must not start a sweep within the sweep.
    is_sweeping: Cell<bool>,
    /// A step is due at [`OTHER_INTERVAL`].
    debt: Cell<u8>,
}

impl Sweeper {
    pub(crate) const fn new() -> Self {
        Self {
            is_sweeping: Cell::new(false),
            debt: Cell::new(0),
        }
    }

    /// Returns whether a step is due.
    #[inline]
    fn owe(&self, debt: u8) -> bool {
        let debt = self.debt.get() + debt;
        self.debt.set(debt % OTHER_INTERVAL);
        debt >= OTHER_INTERVAL
    }
}

/// What a new delegate owes the sweep. It is paid once the delegate is safely rooted.
#[must_use]
pub(super) struct Debt(u8);

impl Debt {
    #[inline]
    pub(super) fn pay(self) {
        if per_thread::with(|this| this.sweeper.owe(self.0)) == Some(true) {
            automatic_step();
        }
    }
}

/// Pays for a new delegate that has no heap closure.
#[inline]
pub(crate) fn tick() {
    if HAS_CLOSURES.load(Ordering::Relaxed) {
        Debt(1).pay();
    }
}

/// Keeps `wrapper` until `cell` has been collected.
#[inline]
pub(super) fn watch(
    vm: &Vm,
    cell: RawObject,
    wrapper: Wrapper,
    owner: u64,
) -> (&'static Slot, Generation, Debt) {
    if owner != ANY_THREAD {
        thread::at_exit(drop_closures_of);
    }
    let cell = Handle::weak(vm, cell);
    let mut table = lock(&TABLE);
    let (slot, generation) = table.add(cell, wrapper, owner);
    HAS_CLOSURES.store(true, Ordering::Relaxed);
    let interval = if table.len() < LARGE {
        1
    } else {
        HEAP_INTERVAL
    };
    (slot, generation, Debt(OTHER_INTERVAL / interval))
}

/// Mostly no collection has happened, and polling is wasted. So a step passes only a few live
/// closures, unless a sample has shown that it is worth going on.
#[inline(never)]
fn automatic_step() {
    if !IS_MANUAL.load(Ordering::Relaxed) {
        step(|table| if table.expects_dead() { HURRY } else { 2 });
    }
}

/// Destroys every closure whose cell has been collected, and returns their number.
pub(crate) fn sweep_all() -> usize {
    let (mut left, mut total) = (count(), 0);
    while left > 0 {
        let (examined, destroyed) = step(|_| left.min(HURRY));
        left = if examined == 0 {
            0
        } else {
            left.saturating_sub(examined)
        };
        total += destroyed;
    }
    lock(&TABLE).shrink();
    total
}

/// Examines closures until as many as `patience` says have survived, or [`STEP`] have not. Returns
/// how many it examined, and how many it destroyed.
fn step(patience: impl FnOnce(&mut Table) -> usize) -> (usize, usize) {
    let set_sweeping = |state| per_thread::with(|this| this.sweeper.is_sweeping.replace(state));
    if set_sweeping(true) != Some(false) {
        return (0, 0);
    }
    let mut dead = [const { MaybeUninit::<Watched>::uninit() }; STEP];
    let (mut survived, mut destroyed) = (0, 0);
    let mut table = lock(&TABLE);
    let (patience, length) = (patience(&mut table), table.len());
    while survived < patience && destroyed < STEP && survived + destroyed < length {
        match table.examine_next(Watched::is_collected) {
            Some(watched) => {
                dead[destroyed].write(watched);
                destroyed += 1;
            }
            None => survived += 1,
        }
    }
    HAS_CLOSURES.store(table.len() > 0, Ordering::Relaxed);
    // Destructors run outside the lock.
    drop(table);
    for watched in &dead[..destroyed] {
        // SAFETY: it was written above, and is read once.
        drop_closure(unsafe { watched.assume_init_read() });
    }
    set_sweeping(false);
    (survived + destroyed, destroyed)
}

/// No other thread may call or drop them, so this is their last chance. The pass holds the lock
/// throughout, as other threads' steps would otherwise move entries behind its back.
fn drop_closures_of(ending_thread: u64) {
    let mut owned = Vec::new();
    let mut table = lock(&TABLE);
    for _ in 0..table.len() {
        owned.extend(table.examine_next(|watched| watched.owner == ending_thread));
    }
    drop(table);
    owned.into_iter().for_each(drop_closure);
}

pub(crate) fn count() -> usize {
    lock(&TABLE).len()
}

/// Chooses whether making a delegate also destroys closures that the game has let go of, as it
/// does by default.
///
/// Their destructors then run under whatever locks the maker holds. With `false`, they run only in
/// [`reclaim`](crate::reclaim), so call that regularly.
pub fn set_automatic_sweep(enabled: bool) {
    IS_MANUAL.store(!enabled, Ordering::Relaxed);
}

//! The *sweep*, which destroys the heap closures whose cells have been collected.
//!
//! The runtime has no way to report that an object was collected, so the sweep polls a weak handle
//! for each closure. It does so in small *steps* as the mod makes delegates, or all at once in
//! `reclaim`.

use std::cell::Cell;
use std::mem::MaybeUninit;
use std::sync::atomic::AtomicBool;

use super::remote::Remote;
use super::table::{ANY_THREAD, Pass, Table, Watch};
use super::wrapper::Wrapper;
use crate::failure::drop_closure_with;
use crate::per_thread;
use crate::runtime::{GcHandle, RawObject, Vm, thread};
use crate::sync::{Lock, Ordering};

/// The most closures that one step destroys, which bounds its pause. It is a little more than the
/// number made between two steps, so most of the memory that a step frees is reused while it is
/// still in the cache.
const STEP: usize = 24;
/// How many heap closures a thread makes between two steps, once the table is [`LARGE`].
const HEAP_INTERVAL: u8 = 16;
/// How many other delegates a thread makes between two steps.
const OTHER_INTERVAL: u8 = 64;
/// While the table has fewer closures than this, every new heap closure causes a step.
const LARGE: usize = 256;
/// The most closures that one step examines.
const REACH: usize = 256;

static TABLE: Lock<Table> = Lock::new(Table::new());
static HAS_CLOSURES: AtomicBool = AtomicBool::new(false);
static IS_MANUAL: AtomicBool = AtomicBool::new(false);

/// The sweep's state for one thread.
pub(crate) struct Sweeper {
    /// Whether a step is running. A destructor may make a delegate, and that must not start another
    /// step.
    is_sweeping: Cell<bool>,
    /// The sum of this thread's [`Debt`]s since its last step. A step is due when it reaches
    /// [`OTHER_INTERVAL`].
    debt: Cell<u8>,
}

impl Sweeper {
    pub(crate) const fn new() -> Self {
        Self {
            is_sweeping: Cell::new(false),
            debt: Cell::new(0),
        }
    }

    /// Adds to the debt, and returns whether a step is due.
    #[inline]
    fn owe(&self, debt: u8) -> bool {
        let debt = self.debt.get() + debt;
        self.debt.set(debt % OTHER_INTERVAL);
        debt >= OTHER_INTERVAL
    }
}

/// How much closer a new delegate brings its thread's next step. A step runs destructors, so the
/// debt is paid only after the new delegate has been rooted.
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

/// Counts a new delegate that has no heap closure towards the next step.
#[inline]
pub(crate) fn tick() {
    if HAS_CLOSURES.load(Ordering::Relaxed) {
        Debt(1).pay();
    }
}

/// Keeps `wrapper` until `cell` has been collected.
#[inline(always)]
pub(super) fn watch(vm: &Vm, cell: RawObject, wrapper: Wrapper, owner: u64) -> (Remote, Debt) {
    if owner != ANY_THREAD {
        thread::at_exit(drop_closures_of);
    }
    let cell = GcHandle::weak(vm, cell);
    let mut table = TABLE.lock();
    let block = table.add(Watch { cell, owner }, wrapper);
    let remote = Remote::new(block, block.counter.generation(), owner);
    HAS_CLOSURES.store(true, Ordering::Relaxed);
    let interval = if table.len() < LARGE {
        1
    } else {
        HEAP_INTERVAL
    };
    (remote, Debt(OTHER_INTERVAL / interval))
}

/// Takes one step, unless the author has turned that off.
#[inline(never)]
fn automatic_step() {
    if !IS_MANUAL.load(Ordering::Relaxed) {
        step(None, None);
    }
}

/// Destroys every closure whose cell has been collected, and returns their number.
pub(crate) fn sweep_all() -> usize {
    whole_pass(None)
}

/// Destroys the closures that a thread made with `new_local`, when that thread ends. No other
/// thread may drop them, so this is the last chance.
fn drop_closures_of(ending_thread: u64) {
    whole_pass(Some(ending_thread));
}

fn whole_pass(ending_thread: Option<u64>) -> usize {
    let mut pass = Pass::START;
    let mut total = 0;
    while pass != Pass::END
        && let Some(destroyed) = step(Some(&mut pass), ending_thread)
    {
        total += destroyed;
    }
    total
}

/// Takes a step of `own_pass`, or else of the automatic sweep. It destroys the closures that
/// `ending_thread` owns if that is given, and otherwise those whose cells have been collected.
///
/// Returns how many closures it destroyed, or `None` if this thread cannot sweep now.
#[inline(never)]
fn step(own_pass: Option<&mut Pass>, ending_thread: Option<u64>) -> Option<usize> {
    let set_sweeping = |state| per_thread::with(|this| this.sweeper.is_sweeping.replace(state));
    if set_sweeping(true) != Some(false) {
        return None;
    }
    let mut table = TABLE.lock();
    let mut pass = match own_pass.as_deref() {
        Some(&pass) => pass,
        None => automatic_pass(&mut table),
    };
    let mut dead = [const { MaybeUninit::<Wrapper>::uninit() }; STEP];
    let mut destroyed = 0;
    for _ in 0..REACH {
        let Some(place) = dead.get_mut(destroyed) else {
            break;
        };
        let Some(watch) = table.advance(&mut pass) else {
            break;
        };
        let is_done = ending_thread.map_or_else(|| watch.is_collected(), |id| watch.owner == id);
        // SAFETY: `pass` has just advanced to a closure. The callers sweep only while the runtime is running.
        destroyed += usize::from(is_done && unsafe { table.remove(pass, place) });
    }
    *own_pass.unwrap_or(&mut table.automatic_pass) = pass;
    HAS_CLOSURES.store(table.len() > 0, Ordering::Relaxed);
    // Destructors run outside the lock.
    drop(table);
    for closure in dead.iter_mut().take(destroyed) {
        // SAFETY: it was written above, and is dropped once.
        drop_closure_with(|| unsafe { closure.assume_init_drop() });
    }
    set_sweeping(false);
    Some(destroyed)
}

/// Returns the pass that the automatic sweep should go on with.
///
/// Usually there has been no collection since the last pass, and another would find nothing. So a new
/// pass starts only once a sample has shown that there are dead closures.
fn automatic_pass(table: &mut Table) -> Pass {
    let pass = table.automatic_pass;
    match pass {
        Pass::END if table.sample().is_some_and(Watch::is_collected) => Pass::START,
        _ => pass,
    }
}

pub(crate) fn count() -> usize {
    TABLE.lock().len()
}

/// Chooses whether making a delegate may also destroy closures whose delegates have been collected.
/// That is the default.
///
/// Those closures' destructors then run under whatever locks the thread holds when it makes the
/// delegate. With `false`, they run only in [`reclaim`](crate::reclaim), so call that regularly.
pub fn set_automatic_sweep(enabled: bool) {
    IS_MANUAL.store(!enabled, Ordering::Relaxed);
}

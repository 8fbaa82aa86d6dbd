//! Ending every wait when the game raises `Application.quitting`.

use std::sync::atomic::AtomicBool;
use std::task::Waker;

use slab::Slab;

use super::scheduler;
use crate::engine::Application;
use crate::failure::{self, contain};
use crate::runtime::{self, Result, Vm};
use crate::sync::{Lock, Ordering};

/// Subscribes to `Application.quitting`, unless that has been done. Whatever begins a wait calls this,
/// since the wait may end on a thread that must not attach itself during the shutdown.
pub(crate) fn watch(_: &Vm) -> Result<()> {
    static IS_SUBSCRIBED: AtomicBool = AtomicBool::new(false);
    // If two threads race here, `quit` runs twice, which does no harm.
    if !IS_SUBSCRIBED.load(Ordering::Acquire) {
        Application::quitting().subscribe(quit)?.detach();
        IS_SUBSCRIBED.store(true, Ordering::Release);
    }
    Ok(())
}

/// Drops the pending work while the runtime can still be used, and then ends the other threads' waits.
fn quit() {
    // The queue closes before visits end. A thread that posts holds the queue's lock while it asks for a
    // visit, and a thread in a visit may be waiting for that lock.
    scheduler::close();
    failure::report_if_failed(runtime::end_visits(&Vm::resume()));

    let mut all = WAITERS.lock();
    all.is_quitting = true;
    let wakers = Vec::from_iter(all.wakers.iter_mut().filter_map(|(_, it)| it.take()));
    drop(all);
    for waker in wakers {
        failure::report_if_failed(contain("a waker", || waker.wake()));
    }
}

/// Drops the pending work, and goes back to the state before `init`. The host calls this when a test
/// stops playing the engine, since the next test has another main thread.
pub(crate) fn reset() {
    scheduler::close();
    scheduler::forget_main_thread();
    runtime::allow_visits();
    WAITERS.lock().is_quitting = false;
}

struct Waiters {
    is_quitting: bool,
    wakers: Slab<Option<Waker>>,
}

static WAITERS: Lock<Waiters> = Lock::new(Waiters {
    is_quitting: false,
    wakers: Slab::new(),
});

/// The part of a future that has it woken when the game quits.
#[derive(Default)]
pub(crate) struct Waiter(Option<usize>);

impl Waiter {
    /// Returns whether the game is quitting. If it is not, quitting will wake `waker`.
    pub(crate) fn is_quitting(&mut self, waker: &Waker) -> bool {
        let mut waker = Some(waker.clone());
        let mut all = WAITERS.lock();
        let key = *self.0.get_or_insert_with(|| all.wakers.insert(None));
        std::mem::swap(&mut all.wakers[key], &mut waker);
        all.is_quitting
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        let _waker = self.0.map(|key| WAITERS.lock().wakers.remove(key));
    }
}

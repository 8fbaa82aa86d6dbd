//! Using the runtime from any thread without leaving that thread attached.
//!
//! An executor's threads never end, so one that stayed attached would block the game's shutdown. A
//! *visit* attaches a thread for one piece of work. Attaching or detaching during the shutdown crashes
//! or hangs the game, so visits are refused once the game has begun to quit.

use std::sync::{PoisonError, RwLock};

use super::error::{Error, ErrorKind, Result};
use super::state::Runtime;
use super::thread::Vm;
use super::{optional, start};
use crate::sync::{AtomicUsize, Ordering};

/// Each visit holds a read lock, so whoever sets this flag waits for the visits in progress.
static IS_QUITTING: RwLock<bool> = RwLock::new(false);

/// How many times a visit has attached a thread.
static ATTACHMENTS: AtomicUsize = AtomicUsize::new(0);

/// The most attachments whose cost to the shutdown is less than that of a collection.
const FEW_ATTACHMENTS: usize = 8;

/// Runs `work` with this thread attached, and leaves the thread as it was.
pub(crate) fn visit<T>(work: impl FnOnce(&Vm) -> Result<T>) -> Result<T> {
    // Only a thread that is attached already can find the runtime.
    if Runtime::get().is_none() {
        start::init()?;
    }
    let runtime = Runtime::running().ok_or_else(not_running)?;
    if (runtime.exports.thread_current)().is_some() {
        return work(&Vm::attach(runtime));
    }
    unless_quitting(|runtime| {
        ATTACHMENTS.fetch_add(1, Ordering::Relaxed);
        let vm = Vm::attach_briefly(runtime);
        work(&vm)
    })?
}

/// Runs `work`, which needs no attached thread, while the game is kept from quitting. `work` must not
/// call this function again.
pub(crate) fn unless_quitting<T>(work: impl FnOnce(&'static Runtime) -> T) -> Result<T> {
    let is_quitting = IS_QUITTING.read().unwrap_or_else(PoisonError::into_inner);
    // Refused work is dropped after the lock is released, since its destructor may ask for a visit.
    match Runtime::running() {
        Some(runtime) if !*is_quitting => Ok(work(runtime)),
        _ => Err(not_running()),
    }
}

/// Waits for the visits in progress, and refuses later ones.
///
/// The shutdown waits 10 ms for each past attachment whose `Thread` object has not been collected. A
/// worker that posts in every frame would add seconds, so this collects those objects.
pub(crate) fn end_visits(_: &Vm) -> Result<()> {
    set_quitting(true);
    if ATTACHMENTS.swap(0, Ordering::Relaxed) > FEW_ATTACHMENTS {
        optional::gc_collect()?(0);
    }
    Ok(())
}

/// Undoes [`end_visits`], for the host's next test.
pub(crate) fn allow_visits() {
    set_quitting(false);
}

fn set_quitting(is_quitting: bool) {
    *IS_QUITTING.write().unwrap_or_else(PoisonError::into_inner) = is_quitting;
}

/// Makes the error for work that comes too late.
#[cold]
pub(crate) fn not_running() -> Error {
    Error::of(ErrorKind::NotReady, format_args!("the game is quitting"))
}

/// A value whose destructor uses the runtime, and is therefore run in a [`visit`]. If the game is
/// quitting and the thread is not attached, the value is leaked.
pub(crate) struct DropInVisit<T>(Option<T>);

impl<T> DropInVisit<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(Some(value))
    }
}

impl<T> Drop for DropInVisit<T> {
    fn drop(&mut self) {
        let _ = visit(|_| {
            self.0 = None;
            Ok(())
        });
        std::mem::forget(self.0.take());
    }
}

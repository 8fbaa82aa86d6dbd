//! Connects the queue to the game: starting, running each frame's work, and stopping.

use std::task::Waker;

use async_task::Runnable;
use slab::Slab;

use super::bound::Bound;
use super::context::{self, UnityContext};
use super::queue::{Queue, Refusal};
use crate::engine::PostCallback;
use crate::failure::{self, contain};
use crate::runtime::{self, Error, ErrorKind, Result, Runtime, thread};
use crate::sync::{AtomicU64, Lock, Ordering};

/// Something for the main thread to run.
pub(super) enum Work {
    Job(Box<dyn FnOnce() -> Result<()> + Send>),
    /// A job whose result is awaited.
    Run(Runnable),
    /// One poll of a spawned future.
    Poll(Bound),
}

static QUEUE: Queue<Work, UnityContext> = Queue::new();

/// The main thread's id, or 0 before `init`.
static MAIN_THREAD: AtomicU64 = AtomicU64::new(0);

/// The waker of each spawned future that has not ended, so that quitting can drop it.
pub(super) static SPAWNED: Lock<Slab<Option<Waker>>> = Lock::new(Slab::new());

pub(super) fn is_main_thread() -> bool {
    MAIN_THREAD.load(Ordering::Relaxed) == thread::id()
}

/// Fails unless the queue is open. `what` is what the error calls the attempt.
pub(crate) fn require_open(what: &str) -> Result<()> {
    match QUEUE.is_open() && Runtime::running().is_some() {
        true => Ok(()),
        false => Err(error_for(Refusal::Closed, what)),
    }
}

#[cold]
fn error_for(refusal: Refusal<Error>, what: &str) -> Error {
    match refusal {
        Refusal::PostFailed(error) => error,
        Refusal::Closed if MAIN_THREAD.load(Ordering::Relaxed) != 0 => runtime::not_running(),
        Refusal::Closed => Error::of(
            ErrorKind::NotReady,
            format_args!(
                "{what} needs `main_thread::init` to have been called on Unity's main thread"
            ),
        ),
    }
}

/// Opens the queue, if this is Unity's main thread.
pub(super) fn open() -> Result<()> {
    let context = UnityContext {
        object: context::of_this_thread()?,
        callback: PostCallback::new(|_| run_frame())?,
    };
    runtime::unless_quitting(drop)?;
    let first = MAIN_THREAD.compare_exchange(0, thread::id(), Ordering::Relaxed, Ordering::Relaxed);
    first.map_err(|_| context::wrong_thread())?;
    QUEUE.open(context);
    Ok(())
}

pub(super) fn forget_main_thread() {
    MAIN_THREAD.store(0, Ordering::Relaxed);
}

/// Queues `work`, or drops it and returns the reason.
#[inline]
pub(super) fn push(work: Work, what: &str) -> Result<()> {
    // A game can shut down without raising `Application.quitting`, and the queue is then still open.
    let pushed = match Runtime::running() {
        Some(_) => QUEUE.push(work),
        None => Err(Refusal::Closed),
    };
    pushed.map_err(|refusal| error_for(refusal, what))
}

/// Queues a future that has been woken or cancelled. This runs inside a waker, on any thread and under
/// any lock, so it must never drop the future.
pub(super) fn schedule(work: Work) {
    // A thread that the system has killed may have held the queue's lock.
    if runtime::os::is_process_ending() {
        return std::mem::forget(work);
    }
    if let Err(refusal @ Refusal::PostFailed(_)) = QUEUE.keep(work) {
        report_refusal(&error_for(refusal, "a future"));
    }
}

/// See [`Queue::has_frame_begun`].
pub(super) fn has_frame_begun(start: &mut Option<u64>, waker: &Waker) -> Result<bool> {
    (QUEUE.has_frame_begun(start, waker)).map_err(|it| error_for(it, "`main_thread::next_frame`"))
}

/// Passes a refusal that has no caller to the error handler, unless the game is quitting.
pub(super) fn report_refusal(error: &Error) {
    if error.kind() != ErrorKind::NotReady || MAIN_THREAD.load(Ordering::Relaxed) == 0 {
        failure::report(error);
    }
}

/// The callback that Unity's context runs. It never throws, since the engine could only log that.
fn run_frame() {
    let wake = |waker: Waker| failure::report_if_failed(contain("a waker", || waker.wake()));
    let run = |work| match work {
        Work::Job(job) => failure::report_if_failed(contain("a posted job", job).flatten()),
        // These two catch their own panics.
        Work::Run(job) => _ = job.run(),
        Work::Poll(future) => future.run(),
    };
    if !is_main_thread() {
        let message = "Unity's `SynchronizationContext` was run off the main thread";
        failure::report(&Error::of(ErrorKind::Refused, format_args!("{message}")));
        return;
    }
    failure::report_if_failed(QUEUE.run_frame(wake, run));
    // The work itself may have quit the game, and a future cannot be dropped while it runs.
    if !QUEUE.is_open() {
        close();
    }
}

/// Closes the queue, and drops the pending work.
pub(super) fn close() {
    let _context = QUEUE.close();
    let spawned = Vec::from_iter(SPAWNED.lock().iter().filter_map(|(_, it)| it.clone()));
    spawned.into_iter().for_each(Waker::wake);
    // Each woken future is now in the queue, and dropping one may wake others.
    loop {
        let (work, sleepers) = QUEUE.take_pending();
        if work.is_empty() && sleepers.is_empty() {
            return;
        }
        work.into_iter().for_each(failure::drop_closure);
        sleepers.into_iter().for_each(failure::drop_closure);
    }
}

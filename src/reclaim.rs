//! Destroying dead closures on demand, or on a timer.

use std::mem;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::runtime::{self, Result, Runtime, bail, os, roots};
use crate::{closure, event};

/// Destroys the closures whose delegates have been collected, and returns their number.
///
/// This function does not start a collection. The closures' destructors run on this thread, and a
/// panic in one is caught and passed to the [error handler](crate::set_error_handler). A closure
/// that another thread made with `new_local` is left for that thread. A call from inside a
/// closure's destructor destroys nothing.
///
/// It also removes the `UnityEvent` listeners that this thread added and whose guards were dropped
/// on another thread. After the game has shut down it does nothing.
pub fn reclaim() -> usize {
    if Runtime::running().is_none() {
        return 0;
    }
    event::remove_own_leftovers();
    let destroyed = closure::sweep_all();
    roots::shrink();
    destroyed
}

/// A thread that calls [`reclaim`] periodically, until this guard is dropped.
///
/// The thread attaches to the runtime only if a destructor needs that, and detaches before it
/// sleeps, so it does not block the game's shutdown. But it cannot tell that a shutdown has begun,
/// and a destructor that uses the runtime during the shutdown crashes. So always drop the guard
/// before then, for instance in a callback for `Application.quitting`.
#[derive(Debug)]
#[must_use = "the thread stops when this is dropped"]
pub struct Reclaimer(Option<(mpsc::Sender<()>, JoinHandle<()>)>);

impl Reclaimer {
    /// Starts the thread. Fails if the runtime is not ready, or no thread can be made.
    pub fn start(period: Duration) -> Result<Self> {
        runtime::init()?;
        let (stop, stopped) = mpsc::channel();
        let work = move || {
            while stopped.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
                // Attaching during the game's shutdown aborts the process. So the thread does not
                // attach up front, but only if a destructor uses the runtime.
                if closure::count() > 0 {
                    reclaim();
                    runtime::thread::let_go();
                }
            }
        };
        match thread::Builder::new()
            .name("il2cpp-reclaim".into())
            .spawn(work)
        {
            Ok(thread) => Ok(Self(Some((stop, thread)))),
            Err(error) => bail!(Other, "cannot start the reclaimer's thread: {error}"),
        }
    }
}

/// Stops the thread, and waits for a sweep in progress to end. It does not wait under Windows's loader
/// lock, without which the thread cannot end.
impl Drop for Reclaimer {
    fn drop(&mut self) {
        let Some((stop, thread)) = self.0.take() else {
            return;
        };
        // The thread has been killed then, perhaps while it held the channel's lock.
        if os::is_process_ending() {
            return mem::forget(stop);
        }
        drop(stop);
        // A closure may own this guard, and so drop it on the thread itself.
        if !os::holds_loader_lock() && thread.thread().id() != thread::current().id() {
            let _ = thread.join();
        }
    }
}

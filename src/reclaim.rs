//! Destroying dead closures on demand, or on a timer.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::error::bail;
use crate::runtime::{self, Runtime};
use crate::{Result, closure, event, roots};

/// Destroys the closures whose delegates have been collected, and returns their number.
///
/// It starts no collection. Destructors run on this thread; a panic in one goes to the
/// [error handler](crate::set_error_handler) and no further. Closures made by `new_local` on other
/// threads are left to those. Inside a closure's destructor it destroys none.
///
/// It also removes the `UnityEvent` listeners that this thread added, and whose guards were dropped
/// on another. After the game has shut down it does nothing.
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
/// and a destructor that then uses the runtime crashes: always drop the guard first, for instance in a
/// handler of `Application.quitting`.
#[derive(Debug)]
#[must_use = "the thread stops when this is dropped"]
pub struct Reclaimer {
    stop: mpsc::Sender<()>,
    thread: Option<JoinHandle<()>>,
}

impl Reclaimer {
    /// Starts the thread. Fails if the runtime is not ready, or no thread can be made.
    pub fn start(period: Duration) -> Result<Self> {
        crate::init()?;
        let (stop, stopped) = mpsc::channel();
        let work = move || {
            while stopped.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
                // Attaching during the game's shutdown aborts, so only a destructor's need does it.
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
            Ok(thread) => Ok(Self {
                stop,
                thread: Some(thread),
            }),
            Err(error) => bail!(Other, "cannot start the reclaimer's thread: {error}"),
        }
    }
}

/// Waits for a sweep in progress to end.
impl Drop for Reclaimer {
    fn drop(&mut self) {
        let _ = self.stop.send(());
        // A closure may own this guard, and so drop it on the thread itself.
        if let Some(thread) = self.thread.take()
            && thread.thread().id() != thread::current().id()
        {
            let _ = thread.join();
        }
    }
}

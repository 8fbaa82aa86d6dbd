//! Keeping a future that is not `Send` on the thread that spawned it.

use std::mem;
use std::task::Waker;

use async_task::{Runnable, Task};

use crate::runtime::thread;

/// The right to poll a future once. Any thread may hold it, but on any other than the future's own,
/// running it or dropping it only leaks the future.
pub(super) struct Bound {
    runnable: Option<Runnable>,
    thread: u64,
}

impl Bound {
    /// Makes a task of `future`. Whenever it is woken, the waking thread calls `schedule`.
    pub(super) fn spawn<F: Future<Output: 'static> + 'static>(
        future: F,
        schedule: fn(Self),
    ) -> (Self, Waker, Task<F::Output>) {
        let thread = thread::id();
        let bind = move |runnable| Self {
            runnable: Some(runnable),
            thread,
        };
        // SAFETY: the future and the closure are `'static`, and the closure is `Send` and `Sync`. The
        // future need not be `Send`, so each of its `Runnable`s may be run or dropped only on this
        // thread. Each goes straight into a `Bound`, which sees to that.
        let (runnable, task) =
            unsafe { async_task::spawn_unchecked(future, move |it| schedule(bind(it))) };
        let waker = runnable.waker();
        (bind(runnable), waker, task)
    }

    pub(super) fn run(mut self) {
        self.take().map(Runnable::run);
    }

    fn take(&mut self) -> Option<Runnable> {
        if self.thread != thread::id() {
            mem::forget(self.runnable.take());
        }
        self.runnable.take()
    }
}

impl Drop for Bound {
    fn drop(&mut self) {
        self.take();
    }
}

//! Running futures on the main thread. The crate async-task does the waking and the cancelling.
//!
//! That crate aborts the process if a future or its output panics when it is dropped, or if the waker of
//! whoever awaits it panics. So all three are wrapped in [`Contained`].

use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

use async_task::{FallibleTask, Task};

use super::bound::Bound;
use super::quitting::Waiter;
use super::scheduler::{self, SPAWNED, Work, schedule};
use crate::failure::{self, contain};
use crate::runtime::{Result, bail};

/// A future or a job that runs on the main thread. Awaiting the handle gives its result, on any thread
/// and under any executor.
///
/// Dropping the handle cancels the work: it is dropped on the main thread in the next frame, and is not
/// polled again. If the game quits first, the result is an error of the kind
/// [`Cancelled`](crate::ErrorKind::Cancelled).
#[must_use = "dropping this cancels the work; await it, or call `detach`"]
pub struct JoinHandle<T> {
    task: FallibleTask<Contained<Result<T>>>,
    waiter: Waiter,
}

impl<T> JoinHandle<T> {
    fn new(task: Task<Contained<Result<T>>>) -> Self {
        Self {
            task: task.fallible(),
            waiter: Waiter::default(),
        }
    }

    /// Gives up the handle, and lets the work run to its end.
    pub fn detach(self) {
        self.task.detach();
    }

    /// Whether the work has ended, so that awaiting the handle would not wait.
    pub fn is_finished(&self) -> bool {
        self.task.is_finished()
    }
}

impl<T> Future for JoinHandle<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        let waker = Waker::from(Arc::new(Contained(Some(context.waker().clone()))));
        let output = match Pin::new(&mut self.task).poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(output) => output,
            // Work that was being woken at the moment when the game quit is never dropped.
            Poll::Pending if self.waiter.is_quitting(&waker) => None,
            Poll::Pending => return Poll::Pending,
        };
        Poll::Ready(output.map(|mut it| it.take()).unwrap_or_else(|| {
            bail!(
                Cancelled,
                "the game quit before the work on its main thread had ended"
            )
        }))
    }
}

impl<T> fmt::Debug for JoinHandle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JoinHandle")
            .field("is_finished", &self.is_finished())
            .finish()
    }
}

/// A value of the author's. If its destructor panics, the error handler is told.
struct Contained<T>(Option<T>);

impl<T> Contained<T> {
    fn get(&mut self) -> &mut T {
        self.0.as_mut().expect("the value has not been taken")
    }

    fn take(&mut self) -> T {
        self.0.take().expect("the value is taken once")
    }
}

impl<T> Drop for Contained<T> {
    fn drop(&mut self) {
        let place = "the destructor of a future or of its result";
        failure::report_if_failed(contain(place, || drop(self.0.take())));
    }
}

impl Wake for Contained<Waker> {
    fn wake(self: Arc<Self>) {
        let wake = || self.0.iter().for_each(Waker::wake_by_ref);
        failure::report_if_failed(contain("a waker", wake));
    }
}

/// Gives a failure to the error handler, and keeps it for the handle.
fn finish<T>(result: Result<T>) -> Contained<Result<T>> {
    if let Err(error) = &result {
        failure::report(error);
    }
    Contained(Some(result))
}

/// A future's entry in [`SPAWNED`].
struct Registration(usize);

impl Drop for Registration {
    fn drop(&mut self) {
        let _waker = SPAWNED.lock().remove(self.0);
    }
}

pub(super) fn spawn<T: 'static>(
    future: impl Future<Output = Result<T>> + 'static,
) -> Result<JoinHandle<T>> {
    scheduler::require_open("`main_thread::spawn`")?;
    if !scheduler::is_main_thread() {
        bail!(
            WrongThread,
            "`main_thread::spawn` must be called on Unity's main thread: use `main_thread::post` to \
             get there"
        );
    }
    let key = SPAWNED.lock().insert(None);
    let registration = Registration(key);
    let mut future = Contained(Some(Box::pin(future)));
    let guarded = poll_fn(move |context| {
        let _registered = &registration;
        match contain("a spawned future", || future.get().as_mut().poll(context)) {
            Ok(poll) => poll.map(finish),
            Err(panic) => Poll::Ready(finish(Err(panic))),
        }
    });
    let (first_poll, waker, task) = Bound::spawn(guarded, |it| schedule(Work::Poll(it)));
    SPAWNED.lock()[key] = Some(waker);
    first_poll.run();
    Ok(JoinHandle::new(task))
}

pub(super) fn run<T: Send + 'static>(
    job: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<JoinHandle<T>> {
    let mut job = Contained(Some(job));
    let future = async move { finish(contain("a posted job", job.take()).flatten()) };
    let (runnable, task) = async_task::spawn(future, |it| schedule(Work::Run(it)));
    scheduler::push(Work::Run(runnable), "`main_thread::run`")?;
    Ok(JoinHandle::new(task))
}

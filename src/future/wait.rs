//! The part of awaiting a task or an operation that does not depend on its class.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::Poll;

use super::mailbox::{Received, Receiver};
use crate::main_thread::quitting::Waiter;
use crate::runtime::{Error, ErrorKind, Result, not_running};

/// A wait that has begun. Dropping it removes its callback from the game.
pub(super) type Wait = Pin<Box<dyn Future<Output = Result<()>> + Send>>;

/// Waits until the callback behind `receiver` is called, or the game quits. `guard` removes that
/// callback when it is dropped.
pub(super) fn for_callback(mut receiver: Receiver<()>, guard: impl Send + 'static) -> Wait {
    let mut waiter = Waiter::default();
    Box::pin(poll_fn(move |context| {
        let _guard = &guard;
        match receiver.poll(context.waker()) {
            Poll::Ready(Received::Closed) => Poll::Ready(Err(Error::of(
                ErrorKind::Collected,
                format_args!("the game has let go of the callback that would have ended this wait"),
            ))),
            Poll::Ready(_) => Poll::Ready(Ok(())),
            Poll::Pending if waiter.is_quitting(context.waker()) => Poll::Ready(Err(not_running())),
            Poll::Pending => Poll::Pending,
        }
    }))
}

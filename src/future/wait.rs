//! The part of awaiting a task or an operation that does not depend on its class.

use std::future::poll_fn;
use std::pin::Pin;

use super::mailbox::Receiver;
use crate::runtime::Result;

/// A wait that has begun. Dropping it removes its callback from the game.
pub(super) type Wait = Pin<Box<dyn Future<Output = Result<()>> + Send>>;

/// Waits until the callback behind `receiver` is called, or can no longer be. `guard` removes that
/// callback when it is dropped.
pub(super) fn for_callback(mut receiver: Receiver<()>, guard: impl Send + 'static) -> Wait {
    Box::pin(poll_fn(move |context| {
        let _guard = &guard;
        receiver.poll(context.waker()).map(|_| Ok(()))
    }))
}

//! A `SafePtr` of a task or an operation as a future.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::FusedFuture;

use super::wait::Wait;
use super::{operation, task};
use crate::members::Awaitable;
use crate::object::{Receiver, SafePtr};
use crate::runtime::{Result, bail, visit};

/// The future of a `Task`, a `Task<T>` or an `AsyncOperation`, which awaiting its [`SafePtr`] makes.
///
/// It keeps the object alive. Dropping it ends the wait, and does not cancel the game's work.
#[must_use = "a future does nothing unless it is awaited"]
pub struct Completion<T> {
    /// The object and its wait, until the future ends. A finished object has no wait.
    state: Option<(SafePtr<T>, Result<Option<Wait>>)>,
}

/// Begins to wait at once, before the future is first polled.
impl<T: Awaitable> IntoFuture for SafePtr<T> {
    type Output = Result<T::Output>;
    type IntoFuture = Completion<T>;

    fn into_future(self) -> Completion<T> {
        let object = self.clone().upcast();
        let wait = match (self.get(), T::IS_TASK) {
            (None, _) => null(T::IS_TASK),
            (_, true) => task::begin(object),
            (_, false) => operation::begin(object),
        };
        let state = Some((self, wait));
        Completion { state }
    }
}

impl<T: Awaitable> IntoFuture for &SafePtr<T> {
    type Output = Result<T::Output>;
    type IntoFuture = Completion<T>;

    fn into_future(self) -> Completion<T> {
        self.clone().into_future()
    }
}

#[cold]
fn null(is_task: bool) -> Result<Option<Wait>> {
    let what = if is_task { "Task" } else { "AsyncOperation" };
    bail!(Null, "the awaited `{what}` is null")
}

impl<T: Awaitable> Future for Completion<T> {
    type Output = Result<T::Output>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let waited = match &mut self.state {
            Some((_, Ok(Some(wait)))) => ready!(wait.as_mut().poll(context)),
            _ => Ok(()),
        };
        let (object, wait) = (self.state.take()).expect("the future was polled after it had ended");
        let wait = waited.and(wait)?;
        if !T::IS_TASK {
            return Poll::Ready(T::__output(object));
        }
        // One visit serves for removing the continuation, and for reading the outcome.
        Poll::Ready(visit(|vm| {
            drop(wait);
            task::outcome(vm, Receiver::view(&object))?;
            T::__output(object)
        }))
    }
}

impl<T: Awaitable> FusedFuture for Completion<T> {
    fn is_terminated(&self) -> bool {
        self.state.is_none()
    }
}

impl<T> fmt::Debug for Completion<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let object = self.state.as_ref().map(|(object, _)| object);
        f.debug_tuple("Completion").field(&object).finish()
    }
}

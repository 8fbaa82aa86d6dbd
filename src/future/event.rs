//! An event's raises as a future and as a stream.

use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::{FusedFuture, FusedStream, Stream};

use super::arguments::AwaitableEvent;
use super::mailbox::{self, Received, Receiver};
use super::watcher;
use crate::any_delegate::AnyDelegate;
use crate::classes::Described;
use crate::delegate::Delegate;
use crate::event::Subscription;
use crate::main_thread::quitting;
use crate::members::Event;
use crate::runtime::{DropInVisit, Error, ErrorKind, Result, bail, unless_quitting, visit};
use crate::signature::Declaration;

type Kept<D> = <<D as Declaration>::Signature as AwaitableEvent>::Kept;

/// # Awaiting
///
/// These functions need the feature `async`. Each subscribes at once, on the calling thread, and gives a
/// raise's arguments as a tuple of their owned forms. Neither keeps the publisher alive.
impl<D: Declaration<Signature: AwaitableEvent>> Event<'_, Delegate<D>> {
    /// Returns a future of the event's next raise. Dropping it unsubscribes.
    ///
    /// ```text
    /// let (score, multiplier) = controller.score_changed().next().await?;
    /// ```
    ///
    /// The future fails as [`subscribe`](#method.subscribe) would, and with
    /// [`Collected`](ErrorKind::Collected) if the event can no longer be raised.
    pub fn next(self) -> NextRaise<Kept<D>> {
        NextRaise(Some(self.raises(1, true)))
    }

    /// Returns a stream of all the event's raises. Dropping it unsubscribes.
    ///
    /// ```text
    /// let mut scores = controller.score_changed().stream(64)?;
    /// while let Some(raise) = scores.next().await {
    ///     let (score, multiplier) = raise?;
    /// }
    /// ```
    ///
    /// The stream holds up to `bound` raises that have not been taken, and `bound` must be at least 1.
    /// [`Raises`] says what happens beyond that.
    pub fn stream(self, bound: usize) -> Result<Raises<Kept<D>>> {
        if bound == 0 {
            bail!(
                OutOfRange,
                "a stream of `{self:?}` needs a bound of at least 1"
            );
        }
        self.raises(bound, false)
    }

    fn raises(self, bound: usize, is_once: bool) -> Result<Raises<Kept<D>>> {
        visit(|vm| {
            quitting::watch(vm)?;
            let (sender, receiver) = mailbox::new(bound);
            let delegate = Delegate::<D>::from_fn(move |it| sender.send(D::Signature::keep(it)))?;
            let subscription = match is_once {
                true => self.add_once(&delegate)?,
                false => self.add(&delegate)?,
            };
            watcher::watch(vm, &delegate, receiver.mailbox())?;
            Ok(Raises {
                subscribed: Some((receiver, DropInVisit::new(subscription))),
                event: self.described(),
            })
        })
    }
}

/// The stream of an event's raises, which [`Event::stream`] returns. `A` is the tuple of arguments.
///
/// | item | meaning |
/// |---|---|
/// | `Ok(arguments)` | The event was raised |
/// | an `Err` of the kind [`Lagged`](ErrorKind::Lagged) | The game cannot wait for the mod, so the oldest raises were dropped when the stream was full. The error says how many, and the stream goes on |
/// | an `Err` of the kind [`Collected`](ErrorKind::Collected) | The publisher has been collected, or has let go of its subscribers. This is the last item |
/// | an `Err` of the kind [`NotReady`](ErrorKind::NotReady) | The game is quitting. This is the last item |
#[must_use = "dropping this unsubscribes"]
pub struct Raises<A> {
    /// This is `None` once the stream has ended.
    subscribed: Option<(Receiver<A>, DropInVisit<Subscription>)>,
    event: Described,
}

impl<A> Raises<A> {
    /// Waits for the next item, as the function of that name in the crate `futures` does.
    #[allow(clippy::should_implement_trait, reason = "the name that streams use")]
    pub fn next(&mut self) -> impl Future<Output = Option<Result<A>>> + Unpin {
        poll_fn(|context| Pin::new(&mut *self).poll_next(context))
    }

    fn closed(&self) -> Error {
        let name = self.event.member_name();
        unless_quitting(drop).err().unwrap_or_else(|| {
            Error::of(
                ErrorKind::Collected,
                format_args!(
                    "`{name}` can no longer be raised: its publisher has been collected, or has let go \
                     of its subscribers"
                ),
            )
        })
    }
}

impl<A> Stream for Raises<A> {
    type Item = Result<A>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Result<A>>> {
        let Some((receiver, _)) = &mut self.subscribed else {
            return Poll::Ready(None);
        };
        Poll::Ready(Some(match ready!(receiver.poll(context.waker())) {
            Received::Item(arguments) => Ok(arguments),
            Received::Missed(count) => Err(Error::of(
                ErrorKind::Lagged,
                format_args!(
                    "the stream of `{}` was full, and missed {count} of its raises",
                    self.event.member_name()
                ),
            )),
            Received::Closed => {
                self.subscribed = None;
                Err(self.closed())
            }
        }))
    }
}

impl<A> FusedStream for Raises<A> {
    fn is_terminated(&self) -> bool {
        self.subscribed.is_none()
    }
}

impl<A> fmt::Debug for Raises<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Raises({})", self.event.member_name())
    }
}

/// The future of an event's next raise, which [`Event::next`] returns. `A` is the tuple of arguments.
#[must_use = "dropping this unsubscribes"]
pub struct NextRaise<A>(Option<Result<Raises<A>>>);

impl<A> Future for NextRaise<A> {
    type Output = Result<A>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<A>> {
        let item = match &mut self.0 {
            Some(Ok(raises)) => ready!(Pin::new(raises).poll_next(context)),
            _ => None,
        };
        let failure = self.0.take().and_then(Result::err).map(Err);
        Poll::Ready(
            item.or(failure)
                .expect("the future was polled after it had ended"),
        )
    }
}

impl<A> FusedFuture for NextRaise<A> {
    fn is_terminated(&self) -> bool {
        self.0.is_none()
    }
}

impl<A> fmt::Debug for NextRaise<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("NextRaise").field(&self.0).finish()
    }
}

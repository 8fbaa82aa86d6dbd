//! A bounded channel from the game's callbacks to one future.
//!
//! A callback must never wait, so a full mailbox drops its oldest item and counts it. Wakers and items
//! are the author's, so none is woken or dropped under the lock. This file knows nothing of IL2CPP, so
//! that loom can check it.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;
use std::task::{Poll, Waker};

use crate::sync::Lock;

pub(super) struct Mailbox<T>(Lock<State<T>>);

struct State<T> {
    items: VecDeque<T>,
    bound: usize,
    /// How many items have been dropped since the receiver last looked.
    missed: u64,
    is_closed: bool,
    waker: Option<Waker>,
}

/// What the receiver finds next.
pub(super) enum Received<T> {
    Item(T),
    /// This many items were dropped here.
    Missed(u64),
    /// Every item has been received, and no more can come.
    Closed,
}

/// Closes the mailbox when it is dropped.
pub(super) struct Sender<T>(Arc<Mailbox<T>>);

/// Closes and empties the mailbox when it is dropped, since the sender may not be dropped until a sweep.
pub(super) struct Receiver<T>(Arc<Mailbox<T>>);

/// Makes a mailbox that holds up to `bound` items, which must be at least 1.
pub(super) fn new<T>(bound: usize) -> (Sender<T>, Receiver<T>) {
    let mailbox = Arc::new(Mailbox(Lock::new(State {
        items: VecDeque::new(),
        bound,
        missed: 0,
        is_closed: false,
        waker: None,
    })));
    (Sender(mailbox.clone()), Receiver(mailbox))
}

/// A mailbox of any type of item.
pub(super) trait Close: Send + Sync {
    fn is_closed(&self) -> bool;

    /// Refuses later items. The receiver still gets those that are in the mailbox.
    fn close(&self);
}

impl<T: Send> Close for Mailbox<T> {
    fn is_closed(&self) -> bool {
        self.0.lock().is_closed
    }

    fn close(&self) {
        Mailbox::close(self);
    }
}

impl<T> Mailbox<T> {
    fn close(&self) {
        let mut state = self.0.lock();
        state.is_closed = true;
        let waker = state.waker.take();
        drop(state);
        waker.into_iter().for_each(Waker::wake);
    }
}

impl<T> Sender<T> {
    pub(super) fn send(&self, item: T) {
        let mut state = self.0.0.lock();
        if state.is_closed {
            return;
        }
        let is_full = state.items.len() == state.bound;
        let oldest = state.items.pop_front_if(|_| is_full);
        state.missed += u64::from(is_full);
        state.items.push_back(item);
        let waker = state.waker.take();
        drop(state);
        drop(oldest);
        waker.into_iter().for_each(Waker::wake);
    }
}

impl<T> Drop for Sender<T> {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl<T> Receiver<T> {
    pub(super) fn mailbox(&self) -> Arc<Mailbox<T>> {
        self.0.clone()
    }

    pub(super) fn poll(&mut self, waker: &Waker) -> Poll<Received<T>> {
        let mut waker = Some(waker.clone());
        let mut state = self.0.0.lock();
        if state.missed > 0 {
            return Poll::Ready(Received::Missed(mem::take(&mut state.missed)));
        }
        match state.items.pop_front() {
            Some(item) => Poll::Ready(Received::Item(item)),
            None if state.is_closed => Poll::Ready(Received::Closed),
            None => {
                mem::swap(&mut state.waker, &mut waker);
                Poll::Pending
            }
        }
    }
}

impl<T> Drop for Receiver<T> {
    fn drop(&mut self) {
        let mut state = self.0.0.lock();
        state.is_closed = true;
        let left = (mem::take(&mut state.items), state.waker.take());
        drop(state);
        drop(left);
    }
}

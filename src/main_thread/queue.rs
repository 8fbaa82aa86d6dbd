//! The queue of work for the main thread.
//!
//! However much work is queued, Unity's context holds at most one callback of ours, which runs all of
//! it. While the queue is empty, the context holds none. This file knows nothing of IL2CPP, so that loom
//! can check it.

use std::mem;
use std::task::Waker;

use crate::sync::Lock;

/// The way to the main thread.
pub(super) trait Context {
    type Error;

    /// Has the main thread call [`Queue::run_frame`] once, in its next frame. The queue is locked
    /// meanwhile, so that [`Queue::close`] waits for this call.
    fn post(&self) -> Result<(), Self::Error>;
}

/// Why the queue did not take something.
pub(super) enum Refusal<E> {
    /// The queue has not been opened, or has been closed.
    Closed,
    PostFailed(E),
}

pub(super) struct Queue<W, C>(Lock<State<W, C>>);

struct State<W, C> {
    /// This is `None` while the queue is closed.
    context: Option<C>,
    /// Whether a call of `run_frame` is due or is under way. That call will see whatever is queued.
    is_posted: bool,
    /// How many calls of `run_frame` have begun.
    frame: u64,
    work: Vec<W>,
    /// The wakers that wait for the next frame.
    sleepers: Vec<Waker>,
}

impl<W, C: Context> State<W, C> {
    fn request_frame(&mut self) -> Result<(), Refusal<C::Error>> {
        let context = self.context.as_ref().ok_or(Refusal::Closed)?;
        if !self.is_posted {
            context.post().map_err(Refusal::PostFailed)?;
            self.is_posted = true;
        }
        Ok(())
    }
}

impl<W, C: Context> Queue<W, C> {
    /// Makes a closed queue.
    pub(super) const fn new() -> Self {
        Self(Lock::new(State {
            context: None,
            is_posted: false,
            frame: 0,
            work: Vec::new(),
            sleepers: Vec::new(),
        }))
    }

    pub(super) fn is_open(&self) -> bool {
        self.0.lock().context.is_some()
    }

    /// Opens the queue, which must be closed.
    pub(super) fn open(&self, context: C) {
        let mut state = self.0.lock();
        state.context = Some(context);
        state.is_posted = false;
    }

    /// Closes the queue, and returns its context.
    pub(super) fn close(&self) -> Option<C> {
        self.0.lock().context.take()
    }

    /// Returns the work and the sleepers, to be dropped outside the lock.
    pub(super) fn take_pending(&self) -> (Vec<W>, Vec<Waker>) {
        let state = &mut *self.0.lock();
        (mem::take(&mut state.work), mem::take(&mut state.sleepers))
    }

    /// Adds work for the next frame. Refused work is dropped, outside the lock.
    #[inline]
    pub(super) fn push(&self, work: W) -> Result<(), Refusal<C::Error>> {
        let mut state = self.0.lock();
        state.request_frame()?;
        state.work.push(work);
        Ok(())
    }

    /// Like [`Self::push`], but refused work stays in the queue too.
    pub(super) fn keep(&self, work: W) -> Result<(), Refusal<C::Error>> {
        let mut state = self.0.lock();
        state.work.push(work);
        state.request_frame()
    }

    /// Returns whether a frame has begun since the first call with this `start`. If none has, the next
    /// frame wakes `waker`.
    pub(super) fn has_frame_begun(
        &self,
        start: &mut Option<u64>,
        waker: &Waker,
    ) -> Result<bool, Refusal<C::Error>> {
        let waker = waker.clone();
        let mut state = self.0.lock();
        if *start.get_or_insert(state.frame) != state.frame {
            return Ok(true);
        }
        state.request_frame()?;
        if !state.sleepers.last().is_some_and(|it| it.will_wake(&waker)) {
            state.sleepers.push(waker);
        }
        Ok(false)
    }

    /// Wakes the sleepers, and then runs the work in order. That includes what the sleepers' wakers have
    /// queued. Anything that is queued later waits for the next frame, so that a frame always ends.
    ///
    /// Neither `wake` nor `run` may unwind. The error is that of posting for the next frame, in which
    /// case the next push tries again.
    pub(super) fn run_frame(&self, wake: impl Fn(Waker), run: impl Fn(W)) -> Result<(), C::Error> {
        let sleepers = {
            let mut state = self.0.lock();
            state.frame += 1;
            mem::take(&mut state.sleepers)
        };
        sleepers.into_iter().for_each(wake);
        let work = mem::take(&mut self.0.lock().work);
        work.into_iter().for_each(run);

        // Until here nothing has posted, so a job that makes Unity run its context cannot re-enter.
        let mut state = self.0.lock();
        state.is_posted = false;
        if state.work.is_empty() && state.sleepers.is_empty() {
            return Ok(());
        }
        match state.request_frame() {
            Err(Refusal::PostFailed(error)) => Err(error),
            _ => Ok(()),
        }
    }
}

//! Unity's `SynchronizationContext`, whose callbacks the engine runs once in each frame.

use super::queue::Context;
use crate::engine::{PostCallback, SynchronizationContext, Thread, UnitySynchronizationContext};
use crate::members::Null;
use crate::object::{Receiver, SafePtr};
use crate::runtime::{Error, ErrorKind, Result, bail, visit};

/// The main thread's context, and the one delegate that is ever posted to it.
pub(super) struct UnityContext {
    pub(super) object: SafePtr<UnitySynchronizationContext>,
    pub(super) callback: PostCallback,
}

impl Context for UnityContext {
    type Error = Error;

    fn post(&self) -> Result<()> {
        let context: &UnitySynchronizationContext = Receiver::view(&self.object);
        visit(|_| context.post(&self.callback, Null))
    }
}

/// Returns Unity's context if this is its main thread.
pub(super) fn of_this_thread() -> Result<SafePtr<UnitySynchronizationContext>> {
    let current = SynchronizationContext::current()?;
    if current.get().is_none() {
        bail!(
            WrongThread,
            "`main_thread::init` must be called on Unity's main thread, after the engine has started: \
             this thread has no `SynchronizationContext`"
        );
    }
    let object = match current.cast::<UnitySynchronizationContext>() {
        Ok(object) => object,
        Err(error) => bail!(
            Unsupported,
            "`main_thread::init` needs Unity's own `SynchronizationContext`, and this thread has \
             another: {error}"
        ),
    };
    // .NET can hand a copy of a context to the threads that work for it.
    let context: &UnitySynchronizationContext = Receiver::view(&object);
    let this_thread = Thread::current_thread()?;
    if context.main_thread_id()? != Receiver::view::<_, Thread>(&this_thread).managed_thread_id()? {
        return Err(wrong_thread());
    }
    UnitySynchronizationContext::POST.check()?;
    Ok(object)
}

pub(super) fn wrong_thread() -> Error {
    let message = "`main_thread::init` must be called on Unity's main thread";
    Error::of(ErrorKind::WrongThread, format_args!("{message}"))
}

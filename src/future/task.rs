//! Waiting for a `Task`.
//!
//! Games strip `GetAwaiter` and most of `ContinueWith`, so this calls the method that both end in. The
//! continuation captures no `SynchronizationContext`, and only wakes the future.

use super::mailbox;
use super::wait::{self, Wait};
use crate::engine::{Continuation, Exception, Task};
use crate::failure;
use crate::main_thread::quitting;
use crate::object::{Local, Receiver, SafePtr};
use crate::runtime::{DropInVisit, Error, ErrorKind, Result, Vm, visit};

/// Begins to wait for `task`. Returns `None` if it has finished already.
pub(super) fn begin(task: SafePtr) -> Result<Option<Wait>> {
    visit(|vm| {
        quitting::watch(vm)?;
        let members: &Task = Receiver::view(&task);
        if members.is_completed()? {
            return Ok(None);
        }
        let (sender, receiver) = mailbox::new(1);
        let continuation = Continuation::new(move || sender.send(()))?;
        // This refuses the continuation if the task has finished since the question above.
        if !members.add_task_continuation(&continuation, false)? {
            return Ok(None);
        }
        let added = DropInVisit::new(Added { task, continuation });
        Ok(Some(wait::for_callback(receiver, added)))
    })
}

/// Removes a continuation when it is dropped, so that a task which never ends does not collect them.
struct Added {
    task: SafePtr,
    continuation: Continuation,
}

impl Drop for Added {
    fn drop(&mut self) {
        let task: &Task = Receiver::view(&self.task);
        failure::report_if_failed(task.remove_continuation(&self.continuation));
    }
}

/// Fails if `task`, which has finished, was cancelled or has faulted.
pub(super) fn outcome(vm: &Vm, task: &Task) -> Result<()> {
    if task.is_canceled()? {
        let error = Error::of(ErrorKind::Cancelled, format_args!("the task was cancelled"));
        return Err(error.raised_as(c"OperationCanceledException"));
    }
    // Reading this marks the fault as observed, so the game does not report it as well.
    let all = task.exception()?;
    let Some(aggregate) = all.get() else {
        return Ok(());
    };
    // As C#'s `await` does, take the first of the task's exceptions.
    let first = Receiver::view::<_, Exception>(&all).inner_exception()?;
    let thrown = first.get().map_or(aggregate.raw(), Local::raw);
    // SAFETY: both objects are exceptions, and both are rooted.
    Err(unsafe { vm.error_from(thrown) })
}

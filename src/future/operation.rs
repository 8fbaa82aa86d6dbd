//! Waiting for an `AsyncOperation`, which only the main thread may touch.

use super::mailbox;
use super::wait::{self, Wait};
use crate::engine::AsyncOperation;
use crate::event::Subscription;
use crate::main_thread;
use crate::object::{Receiver, SafePtr};
use crate::runtime::{DropInVisit, ErrorKind, Result, Vm, bail};

/// Begins to wait for `operation`. Returns `None` if it is known to have finished already.
pub(super) fn begin(operation: SafePtr) -> Result<Option<Wait>> {
    main_thread::require_open("awaiting an `AsyncOperation`")?;
    if main_thread::is_current() {
        return begin_here(&operation);
    }
    // A failure is the awaiter's to handle, so it is not the job's.
    let begun = main_thread::run(move || Ok(begin_here(&operation)))?;
    Ok(Some(Box::pin(async {
        match begun.await?? {
            Some(wait) => wait.await,
            None => Ok(()),
        }
    })))
}

fn begin_here(operation: &SafePtr) -> Result<Option<Wait>> {
    if is_done(operation)? == Some(true) {
        return Ok(None);
    }
    let (sender, receiver) = mailbox::new(1);
    let completed = Receiver::view::<_, AsyncOperation>(operation).completed();
    let subscription = completed.once(move |_| sender.send(()))?;
    let guard = OnMainThread(Some(DropInVisit::new(subscription)));
    Ok(Some(wait::for_callback(receiver, guard)))
}

/// Asks whether the operation has finished. Returns `None` if the game has stripped both `isDone` and
/// the engine's function behind it. Nothing else in the game shows the answer.
fn is_done(operation: &SafePtr) -> Result<Option<bool>> {
    let members: &AsyncOperation = Receiver::view(operation);
    match members.is_done() {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        answer => return answer.map(Some),
    }
    let native = members.native_pointer()?;
    if native == 0 {
        bail!(Null, "the `AsyncOperation` was not started by the engine");
    }
    // From Unity 2023, the function has another name and takes the engine's own object.
    let functions = [
        (
            c"UnityEngine.AsyncOperation::get_isDone()",
            operation.as_ptr(),
        ),
        (
            c"UnityEngine.AsyncOperation::get_isDone_Injected(System.IntPtr)",
            native as *mut _,
        ),
    ];
    for (name, argument) in functions {
        // SAFETY: that is each function's signature, and this is the main thread. Reading the field has
        // shown that the object is an `AsyncOperation`, and it keeps the engine's object alive.
        if let Some(answer) = unsafe { Vm::resume().internal_call(name, argument) }? {
            return Ok(Some(answer));
        }
    }
    Ok(None)
}

/// Ends a subscription on the main thread. The accessors of `completed` are not thread-safe.
struct OnMainThread(Option<DropInVisit<Subscription>>);

impl Drop for OnMainThread {
    fn drop(&mut self) {
        if !main_thread::is_current() {
            let subscription = self.0.take();
            // If the game is quitting, the refused job leaks the subscription.
            let _ = main_thread::post(|| drop(subscription));
        }
    }
}

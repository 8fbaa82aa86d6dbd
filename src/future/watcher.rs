//! The thread that ends a wait for an event which can no longer be raised.
//!
//! The runtime cannot report that an object was collected, and the sweep runs only when the mod makes
//! delegates. So while any event is awaited, a thread polls a weak handle of each subscriber. It never
//! attaches to the runtime, and it ends when nothing is awaited.

use std::sync::Arc;
use std::time::Duration;
use std::{mem, thread};

use super::mailbox::Close;
use crate::delegate::Delegate;
use crate::event::DelegateFields;
use crate::failure::{self, contain};
use crate::runtime::{GcHandle, Result, Vm, bail, unless_quitting};
use crate::signature::Declaration;
use crate::sync::Lock;

const PERIOD: Duration = Duration::from_millis(250);

struct Wait {
    /// The target of the delegate that fills the mailbox. Only the event, and a call in progress, keep it
    /// alive.
    subscriber: GcHandle,
    mailbox: Arc<dyn Close>,
}

/// The waits that the thread has not taken over yet, or `None` while there is no thread.
static NEW_WAITS: Lock<Option<Vec<Wait>>> = Lock::new(None);

/// Closes `mailbox` once `subscriber` has been collected, or the game quits.
pub(super) fn watch<D: Declaration>(
    vm: &Vm,
    subscriber: &Delegate<D>,
    mailbox: Arc<dyn Close>,
) -> Result<()> {
    let delegate = subscriber.local().raw();
    // SAFETY: the object is a delegate.
    let target = unsafe { DelegateFields::get(vm)?.target(delegate) };
    let subscriber = GcHandle::weak(vm, target.expect("a closure has a target"));
    let mut waits = NEW_WAITS.lock();
    if waits.is_none() {
        let builder = thread::Builder::new().name("il2cpp-watch".into());
        if let Err(error) = builder.spawn(run) {
            bail!(
                Other,
                "cannot start the thread that watches events: {error}"
            );
        }
    }
    waits.get_or_insert_default().push(Wait {
        subscriber,
        mailbox,
    });
    Ok(())
}

fn run() {
    let mut waits = Vec::new();
    loop {
        thread::sleep(PERIOD);
        waits.extend(NEW_WAITS.lock().as_mut().map(mem::take).unwrap_or_default());
        for mailbox in take_ended(&mut waits) {
            failure::report_if_failed(contain("a waker", || mailbox.close()));
        }
        if waits.is_empty() && NEW_WAITS.lock().take_if(|new| new.is_empty()).is_some() {
            return;
        }
    }
}

/// Removes the waits that are over or can never be, and returns their mailboxes.
fn take_ended(waits: &mut Vec<Wait>) -> Vec<Arc<dyn Close>> {
    let ended = unless_quitting(|runtime| {
        let has_ended = |it: &mut Wait| it.mailbox.is_closed() || it.subscriber.is_cleared(runtime);
        waits
            .extract_if(.., has_ended)
            .map(|it| it.mailbox)
            .collect()
    });
    // A handle cannot be freed during the shutdown.
    let abandon = |wait: Wait| {
        mem::forget(wait.subscriber);
        wait.mailbox
    };
    ended.unwrap_or_else(|_| waits.drain(..).map(abandon).collect())
}

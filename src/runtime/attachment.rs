//! The guard with which an author attaches a thread for a scope.

use std::fmt;
use std::marker::PhantomData;

use super::error::Result;
use super::share::Share;
use super::thread::{self, Vm};

/// Keeps a thread attached to the runtime for a scope. See [`attach`].
#[must_use = "the thread is detached when this is dropped"]
pub struct Attachment {
    /// This is `None` on a thread that the game attached.
    _share: Option<Share>,
    _not_send: PhantomData<*const ()>,
}

/// Attaches this thread to the runtime until the guard is dropped.
///
/// You never have to call this: the library attaches a thread when it needs to, and the thread is
/// detached when it ends. But the game's shutdown waits for every attached thread to end. So a
/// worker that never ends should hold this guard while it works, and drop it before it waits.
///
/// - **The worker must be idle when the shutdown begins.** The runtime does not notice a guard that
///   is dropped after that, and waits for ever. Stop giving the worker jobs on
///   `Application.quitting`, and wait there until it has finished.
/// - Once a thread has taken a guard, a library call that is made without one attaches the thread
///   for that call alone.
/// - Each attachment takes microseconds, and adds 10 ms to the shutdown unless a collection comes
///   first. So hold one guard over a batch of work. For a busy worker it is better to take no guard,
///   and to stop and join the thread on `Application.quitting`.
/// - A thread is detached only when it has no guard left and no call of this library in progress,
///   in this mod or another. The library cannot see your raw calls into the game, so hold a guard
///   throughout each of them.
/// - Take the first guard before the thread uses the library in any other way. A thread that is
///   attached already, by the game or by such a use, stays attached.
///
/// ```
/// # il2cpp_delegates_host::start();
/// # il2cpp_delegates::init()?;
/// # let (_, jobs) = std::sync::mpsc::channel::<il2cpp_delegates::common::Action>();
/// std::thread::spawn(move || {
///     for job in &jobs {
///         let _attached = il2cpp_delegates::attach()?;
///         job.invoke()?;
///         jobs.try_iter().try_for_each(|job| job.invoke())?;
///     }
///     Ok::<(), il2cpp_delegates::Error>(())
/// });
/// # Ok::<(), il2cpp_delegates::Error>(())
/// ```
pub fn attach() -> Result<Attachment> {
    thread::attach_only_for_scopes();
    Ok(Attachment {
        _share: Vm::enter_if_running()?.share(),
        _not_send: PhantomData,
    })
}

impl fmt::Debug for Attachment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Attachment").finish_non_exhaustive()
    }
}

//! Running jobs and futures on Unity's main thread. This module needs the feature `async`.
//!
//! Most of Unity may be used only on its main thread. Call [`init`] there once. After that, any thread
//! can [`post`] a job to it, and the main thread can [`spawn`] a future that
//! [awaits the game](crate::future).
//!
//! ```
//! use il2cpp_delegates::main_thread;
//! # let engine = il2cpp_delegates_host::engine();
//!
//! main_thread::init()?;
//!
//! let worker = std::thread::spawn(|| main_thread::post(|| println!("on the main thread")));
//!
//! let fade = main_thread::spawn(async {
//!     for step in 0..3 {
//!         println!("step {step}");
//!         main_thread::next_frame().await;
//!     }
//!     Ok(())
//! })?;
//! # worker.join().unwrap()?;
//! # (0..3).for_each(|_| engine.frame());
//! # assert!(fade.is_finished());
//! # Ok::<(), il2cpp_delegates::Error>(())
//! ```
//!
//! The work goes through Unity's `SynchronizationContext`, which the engine runs once in each frame.
//! A frame runs the work that was queued before it, in order. Work that is queued while it does so waits
//! for the next frame.
//!
//! If a job or a future returns an `Err` or panics, the [error handler](crate::set_error_handler) is
//! told, and the other work still runs. When the game raises `Application.quitting`, the pending work
//! is dropped on the main thread, and later work is refused.

mod bound;
mod context;
mod queue;
pub(crate) mod quitting;
mod scheduler;
mod spawn;

use std::future::poll_fn;
use std::task::Poll;

pub(crate) use scheduler::require_open;
pub use spawn::JoinHandle;

use self::scheduler::Work;
use crate::runtime::{Result, visit};
use crate::value::Returns;

/// Connects this module to Unity's main thread, on which it must be called. Later calls there do
/// nothing.
///
/// Fails with [`WrongThread`](crate::ErrorKind::WrongThread) on any other thread, and on the main
/// thread before the engine has started. Fails with [`Unsupported`](crate::ErrorKind::Unsupported) if
/// the game has replaced Unity's `SynchronizationContext`.
pub fn init() -> Result<()> {
    if is_current() {
        return require_open("`main_thread::init`");
    }
    visit(|vm| quitting::watch(vm).and_then(|()| scheduler::open()))
}

/// Whether this is the thread on which [`init`] succeeded.
pub fn is_current() -> bool {
    scheduler::is_main_thread()
}

/// Runs `job` on the main thread in the next frame, after the work that was queued before it. The job
/// returns `()` or a `Result<()>`.
///
/// Any thread may call this, and is not left attached to the runtime. It fails with
/// [`NotReady`](crate::ErrorKind::NotReady) before [`init`], and once the game is quitting.
pub fn post<X: Returns<()>>(job: impl FnOnce() -> X + Send + 'static) -> Result<()> {
    let job = Work::Job(Box::new(|| job().into_owned()));
    scheduler::push(job, "`main_thread::post`")
}

/// Like [`post`], but it returns a handle with which to await the job's result.
///
/// ```
/// # use il2cpp_delegates::{Result, main_thread};
/// # fn read_score() -> Result<i32> { Ok(115) }
/// async fn upload_score() -> Result<()> {
///     let score = main_thread::run(|| read_score())?.await?;
///     println!("uploading {score}");
///     Ok(())
/// }
/// ```
///
/// A failure goes to the error handler as well as to the handle.
pub fn run<T: Send + 'static>(
    job: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<JoinHandle<T>> {
    spawn::run(job)
}

/// Runs `future` on the main thread. It need not be `Send`. Dropping the handle cancels it.
///
/// Like a C# `async` method or a coroutine, the future runs at once, until it first has to wait. So it
/// cannot miss something that happens before the next frame. Each time that it is woken, it continues in
/// the next frame. A failure goes to the error handler as well as to the handle.
///
/// Fails with [`WrongThread`](crate::ErrorKind::WrongThread) off the main thread, and otherwise as
/// [`post`] does.
pub fn spawn<T: 'static>(
    future: impl Future<Output = Result<T>> + 'static,
) -> Result<JoinHandle<T>> {
    spawn::spawn(future)
}

/// Waits until the engine next runs the main thread's work, which it does once in each frame. A loop
/// around this runs once per frame, as one around a coroutine's `yield return null` does. The first wait
/// can end later in the same frame. This works under any executor.
///
/// It never ends once the game is quitting. Before [`init`] it never ends either, and tells the error
/// handler why.
pub async fn next_frame() {
    let mut start = None;
    let poll = |context: &mut std::task::Context<'_>| {
        match scheduler::has_frame_begun(&mut start, context.waker()) {
            Ok(true) => return Poll::Ready(()),
            Ok(false) => {}
            Err(error) => scheduler::report_refusal(&error),
        }
        Poll::Pending
    };
    poll_fn(poll).await;
}

//! Lets a test play the engine, whose main thread runs posted work once in each frame.

use std::cell::Cell;
use std::marker::PhantomData;
use std::time::{Duration, Instant};
use std::{fmt, thread};

use il2cpp_delegates::__private::forget_main_thread;
use parking_lot::{Mutex, MutexGuard};

use super::{run_managed, start_host};
use crate::managed::{context, unity};

thread_local!(static IS_MAIN_THREAD: Cell<bool> = const { Cell::new(false) });

/// Makes this thread Unity's main thread, until the result is dropped.
///
/// ```text
/// let engine = host::engine();
/// main_thread::init()?;
/// main_thread::post(|| println!("in the next frame"))?;
/// engine.frame();
/// ```
///
/// A game has one main thread, so this waits until no other test holds an engine.
///
/// # Panics
///
/// Panics if this thread holds an engine already, or if the runtime is a real one.
#[track_caller]
pub fn engine() -> Engine {
    static ENGINE: Mutex<()> = Mutex::new(());
    start_host();
    assert!(
        !IS_MAIN_THREAD.replace(true),
        "this thread holds an engine already"
    );
    let only_one = ENGINE.lock();
    context::initialize();
    Engine {
        _only_one: only_one,
        _on_this_thread: PhantomData,
    }
}

/// The engine's part in a test. Get one from [`engine`].
///
/// Dropping it drops the work that is pending on the main thread, and undoes `main_thread::init`, so
/// that each test starts afresh.
#[must_use = "this thread stops being the main thread when this is dropped"]
pub struct Engine {
    _only_one: MutexGuard<'static, ()>,
    _on_this_thread: PhantomData<*const ()>,
}

impl Engine {
    /// Runs one frame: whatever has been posted to Unity's `SynchronizationContext` so far.
    ///
    /// # Panics
    ///
    /// Panics if a delegate that was posted directly throws. The failures of jobs and futures go to the
    /// error handler instead.
    #[track_caller]
    pub fn frame(&self) {
        run_managed("a posted callback", || context::execute_tasks());
    }

    /// Runs frames until `is_done` returns true. Returns false if that has not happened after ten
    /// seconds. Use it when the work waits for another thread.
    #[must_use = "assert that the result is true"]
    #[track_caller]
    pub fn frames_until(&self, mut is_done: impl FnMut() -> bool) -> bool {
        let start = Instant::now();
        while !is_done() {
            if start.elapsed() > Duration::from_secs(10) {
                return false;
            }
            thread::sleep(Duration::from_millis(1));
            self.frame();
        }
        true
    }

    /// Raises `Application.quitting`. Until the engine is dropped, the library treats the game as
    /// quitting on every thread, so any other test that awaits the game should hold an engine too.
    ///
    /// # Panics
    ///
    /// Panics if a subscriber throws.
    #[track_caller]
    pub fn quit(&self) {
        run_managed("a subscriber of `quitting`", || unity::quit());
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        forget_main_thread();
        context::set_current(None);
        IS_MAIN_THREAD.set(false);
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Engine").finish_non_exhaustive()
    }
}

//! Starting a mod that no loader calls on one of the game's threads.

use std::thread;
use std::time::{Duration, Instant};

use crate::failure::{self, contain};
use crate::runtime::{self, Error, ErrorKind, Result, bail, os};

/// The pause between two tries.
const PERIOD: Duration = Duration::from_millis(50);
/// How long to wait for the runtime before the error handler is told. It is also how long `start` is
/// tried again while the engine has not started.
const PATIENCE: Duration = Duration::from_secs(60);

/// Runs `start` on the game's main thread, once the runtime is ready. This is how an injected DLL or a
/// proxy DLL starts on Windows. It returns at once, and may be called from `DllMain`.
///
/// ```no_run
/// use il2cpp_delegates::{Recovery, Result, run_when_ready, set_error_handler};
///
/// fn start() -> Result<()> {
///     // Subscribe to the game's events here, and start any threads that use the game.
///     Ok(())
/// }
///
/// #[unsafe(no_mangle)]
/// extern "system" fn DllMain(_module: usize, reason: u32, _reserved: usize) -> i32 {
///     const DLL_PROCESS_ATTACH: u32 = 1;
///     if reason == DLL_PROCESS_ATTACH {
///         set_error_handler(|error| {
///             eprintln!("{error}");
///             Recovery::ReturnDefault
///         });
///         return run_when_ready(start).is_ok().into();
///     }
///     1
/// }
/// ```
///
/// No export of IL2CPP tells another thread that `il2cpp_init` has returned. So this function starts a
/// thread that never touches the runtime. That thread waits for Unity's window, and has the window's
/// thread call [`init`](crate::init) from its message loop until that succeeds. Then the window's thread
/// calls `start`. In a process with no such window, nothing happens.
///
/// The engine may start after the runtime. `start` may subscribe to events at once, but must leave
/// calls into the engine to its callbacks, or make them after `main_thread::init`. If `start` fails
/// with [`NotReady`](ErrorKind::NotReady) or [`WrongThread`](ErrorKind::WrongThread), as
/// `main_thread::init` does until then, it is called again shortly, for up to a minute. Make such a
/// call before anything that must happen only once.
///
/// Any other error, a panic, or a runtime that the library cannot use goes to the [error
/// handler](crate::set_error_handler), so set one first. If there is still no runtime a minute after
/// the window has appeared, the error handler hears that too, and the wait goes on. From this call on,
/// `FreeLibrary` leaves the mod in memory.
///
/// Fails with [`Unsupported`](ErrorKind::Unsupported) anywhere but on Windows for x86-64.
pub fn run_when_ready(start: impl FnMut() -> Result<()> + Send + 'static) -> Result<()> {
    if !os::HAS_MESSAGE_LOOP {
        bail!(
            Unsupported,
            "`run_when_ready` works only in Windows games for x86-64: on Android and Linux, call \
             `init` on one of the game's threads"
        );
    }
    os::stay_loaded();
    let starter = Starter {
        start: Box::new(start),
        patience: PATIENCE,
        stage: Stage::NoWindow,
    };
    let builder = thread::Builder::new().name("il2cpp-start".into());
    match builder.spawn(|| starter.keep_trying()) {
        Ok(_detached) => Ok(()),
        Err(error) => bail!(Other, "cannot start a thread to wait for the game: {error}"),
    }
}

struct Starter {
    start: Box<dyn FnMut() -> Result<()> + Send>,
    patience: Duration,
    stage: Stage,
}

/// What the starter is waiting for, and since when.
enum Stage {
    NoWindow,
    NoRuntime(Instant),
    /// The error handler has heard that there is no runtime.
    Overdue,
    NoEngine(Instant),
}

impl Starter {
    /// Runs on the waiting thread.
    fn keep_trying(mut self) {
        loop {
            match os::in_message_loop(|| self.try_once()) {
                Ok(Some(waiting)) => self = waiting,
                Ok(None) => return,
                Err(error) => {
                    let message = format_args!("cannot reach the game's main thread: {error}");
                    failure::report(&Error::of(ErrorKind::Other, message));
                    return;
                }
            }
            thread::sleep(PERIOD);
        }
    }

    /// Runs on the game's thread, and never unwinds. Returns the starter if it is to try again.
    fn try_once(mut self) -> Option<Self> {
        let outcome = match runtime::init() {
            Err(error) if error.kind() == ErrorKind::NotReady => {
                self.wait_for_runtime(&error);
                return Some(self);
            }
            Err(error) => Err(error),
            Ok(()) => contain("the mod's `start`", &mut self.start).flatten(),
        };
        let since = match self.stage {
            Stage::NoEngine(since) => since,
            _ => Instant::now(),
        };
        self.stage = Stage::NoEngine(since);
        let is_early =
            |error: &Error| matches!(error.kind(), ErrorKind::NotReady | ErrorKind::WrongThread);
        if outcome.as_ref().is_err_and(is_early) && since.elapsed() < self.patience {
            return Some(self);
        }
        failure::report_if_failed(outcome);
        failure::drop_closure(self.start);
        None
    }

    /// Reports once that the runtime is overdue, as it is in a game that has renamed its library.
    fn wait_for_runtime(&mut self, error: &Error) {
        match self.stage {
            Stage::NoWindow => self.stage = Stage::NoRuntime(Instant::now()),
            Stage::NoRuntime(since) if since.elapsed() >= self.patience => {
                self.stage = Stage::Overdue;
                failure::report(error);
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use super::*;

    /// No other test in this program loads a runtime or sets an error handler.
    #[test]
    fn what_is_overdue_is_reported_once() {
        static HEARD: Mutex<Vec<ErrorKind>> = Mutex::new(Vec::new());
        crate::set_error_handler(|error| {
            HEARD.lock().unwrap().push(error.kind());
            crate::Recovery::ReturnDefault
        });
        let mut starter = Starter {
            start: Box::new(|| Err(Error::of(ErrorKind::WrongThread, format_args!("too early")))),
            patience: Duration::ZERO,
            stage: Stage::NoWindow,
        };
        for _ in 0..4 {
            starter = starter.try_once().unwrap();
        }
        assert_eq!(*HEARD.lock().unwrap(), [ErrorKind::NotReady]);

        il2cpp_delegates_host::start();
        assert!(starter.try_once().is_none());
        assert_eq!(HEARD.lock().unwrap()[1..], [ErrorKind::WrongThread]);
    }
}

//! Starting a mod that no loader calls on one of the game's threads.

use std::thread;
use std::time::{Duration, Instant};

use crate::failure::{self, contain};
use crate::runtime::{self, Error, ErrorKind, Result, bail, os};

/// The pause between two tries.
const PERIOD: Duration = Duration::from_millis(50);
/// For how long the mod's `start` is tried again while it finds that the engine has not started.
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
/// The engine can be later than the runtime. So if `start` fails with [`NotReady`](ErrorKind::NotReady)
/// or [`WrongThread`](ErrorKind::WrongThread), as `main_thread::init` does until then, it is called again
/// shortly, for up to a minute. Make such a call before anything that must happen only once.
///
/// Any other error, a panic, or a runtime that the library cannot use goes to the
/// [error handler](crate::set_error_handler), so set one first. From this call on, `FreeLibrary` leaves
/// the mod in memory.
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
        first_call: None,
    };
    let builder = thread::Builder::new().name("il2cpp-start".into());
    match builder.spawn(|| starter.keep_trying()) {
        Ok(_detached) => Ok(()),
        Err(error) => bail!(Other, "cannot start a thread to wait for the game: {error}"),
    }
}

struct Starter {
    start: Box<dyn FnMut() -> Result<()> + Send>,
    first_call: Option<Instant>,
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
            Err(error) if error.kind() == ErrorKind::NotReady => return Some(self),
            Err(error) => Err(error),
            Ok(()) => contain("the mod's `start`", &mut self.start).flatten(),
        };
        let waited = self.first_call.get_or_insert_with(Instant::now).elapsed();
        let is_early =
            |error: &Error| matches!(error.kind(), ErrorKind::NotReady | ErrorKind::WrongThread);
        if outcome.as_ref().is_err_and(is_early) && waited < PATIENCE {
            return Some(self);
        }
        failure::report_if_failed(outcome);
        failure::drop_closure(self.start);
        None
    }
}

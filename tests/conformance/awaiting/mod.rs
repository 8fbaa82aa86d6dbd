//! The main thread, and awaiting the game. Each case calls the context's `ExecuteTasks` as the engine
//! would.

pub mod events;
pub mod foreign;
pub mod jobs;
pub mod operations;
pub mod quitting;
pub mod spawning;
pub mod tasks;

/// What every case about awaiting uses.
mod prelude {
    use std::pin::{Pin, pin};
    use std::sync::{Arc, Mutex};
    use std::task::{Context, Poll, Wake, Waker};
    use std::thread::{self, Thread};

    pub use il2cpp_delegates::main_thread::{self, JoinHandle, next_frame, post, spawn};
    pub use il2cpp_delegates::{ErrorKind, Result, SafePtr, Str};
    use il2cpp_delegates::{Recovery, set_error_handler};
    pub use il2cpp_delegates_fixtures::awaited::*;
    pub use il2cpp_delegates_fixtures::members::AppDomain;
    pub use il2cpp_delegates_fixtures::player::{self, Player};
    use il2cpp_delegates_fixtures::stand_ins;

    pub(crate) use crate::support::cases;
    pub use crate::support::{
        Case, Drops, Outcome, Setup, api, assert_fails, churn, collect, elsewhere, game, harness,
        is_attached, journal, no, note, on_fresh_thread, skip, wait_until, word,
    };

    static HEARD: Mutex<Vec<String>> = Mutex::new(Vec::new());

    /// Starts the engine on this thread, but not the library's side of it.
    pub fn start_engine() -> Player {
        set_error_handler(|error| {
            HEARD
                .lock()
                .unwrap()
                .push(format!("{:?}: {error}", error.kind()));
            Recovery::Raise
        });
        stand_ins::declare_without_behaviour();
        Player::start()
    }

    pub fn start() -> Result<Player> {
        let player = start_engine();
        main_thread::init()?;
        Ok(player)
    }

    /// Returns the failures that the error handler has been given since the last call.
    pub fn heard() -> Vec<String> {
        std::mem::take(&mut HEARD.lock().unwrap())
    }

    pub fn poll_once<F: Future + Unpin>(future: &mut F) -> Poll<F::Output> {
        Pin::new(future).poll(&mut Context::from_waker(Waker::noop()))
    }

    /// Returns the output of a future that must not have to wait.
    #[track_caller]
    pub fn now<F: IntoFuture>(future: F) -> F::Output {
        match poll_once(&mut pin!(future.into_future())) {
            Poll::Ready(output) => output,
            Poll::Pending => panic!("the future is still waiting"),
        }
    }

    /// Polls a future only when it has been woken, so that a lost wake-up hangs the case.
    pub fn block_on<F: IntoFuture>(future: F) -> F::Output {
        struct Unpark(Thread);
        impl Wake for Unpark {
            fn wake(self: Arc<Self>) {
                self.0.unpark();
            }
        }
        let waker = Waker::from(Arc::new(Unpark(thread::current())));
        let mut future = pin!(future.into_future());
        loop {
            match future.as_mut().poll(&mut Context::from_waker(&waker)) {
                Poll::Ready(output) => return output,
                Poll::Pending => thread::park(),
            }
        }
    }

    /// Runs frames until `is_done` returns true. A real task hands its continuations to the thread pool,
    /// so their number of frames varies.
    pub fn frames_until(player: &Player, mut is_done: impl FnMut() -> bool) {
        wait_until(|| {
            player.frame();
            is_done()
        });
    }

    /// Runs frames until the work has ended, and returns its result.
    pub fn outcome<T>(player: &Player, handle: JoinHandle<T>) -> Result<T> {
        frames_until(player, || handle.is_finished());
        now(handle)
    }

    /// Runs `work` on a thread that the runtime has never seen, while this thread runs frames. The thread
    /// must end up detached.
    pub fn in_background<T: Send>(player: &Player, work: impl FnOnce() -> T + Send) -> T {
        thread::scope(|scope| {
            let worker = scope.spawn(|| (work(), is_attached()));
            frames_until(player, || worker.is_finished());
            let (result, is_attached) = worker.join().unwrap();
            assert!(!is_attached, "the thread was left attached");
            result
        })
    }

    pub fn domain() -> SafePtr<AppDomain> {
        game::new("System.AppDomain")
    }

    /// Raises `ProcessExit` with a string as its sender.
    pub fn raise(domain: &SafePtr<AppDomain>, sender: &str) {
        let delegate = game::read_field(word(domain), "ProcessExit");
        if delegate != 0 {
            game::call(delegate, "Invoke", &[game::string(sender), 0]);
        }
    }

    pub fn has_subscribers<T>(publisher: &SafePtr<T>, field: &str) -> bool {
        game::read_field::<usize>(word(publisher), field) != 0
    }
}

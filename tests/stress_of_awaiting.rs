//! A stress test, in which eight threads post, await and cancel at random while the main thread runs
//! frames and the collector runs. The threads are not attached, as an executor's are not.
//!
//! `IL2CPP_STRESS_OPERATIONS` sets the length of the run, and `IL2CPP_STRESS_SEED` its seed.

use std::pin::{Pin, pin};
use std::rc::Rc;
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, mpsc};
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use fastrand::Rng;
use il2cpp_delegates::main_thread::{self, next_frame, post, run, spawn};
use il2cpp_delegates::{
    ErrorKind, Recovery, Result, SafePtr, Stats, attach, reclaim, set_error_handler, stats,
};
use il2cpp_delegates_fixtures::awaited::{AsyncOperation, Task_int};
use il2cpp_delegates_fixtures::members::AppDomain;
use il2cpp_delegates_fixtures::player::{self, Player};
use il2cpp_delegates_fixtures::stand_ins;
use il2cpp_delegates_game::{self as game, api, word};
use il2cpp_delegates_host::{collect, start};

const THREADS: usize = 8;
/// The most waits that one thread has pending.
const BATCH: usize = 64;

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |value| value.parse().expect(name))
}

static OPERATIONS: LazyLock<usize> = LazyLock::new(|| setting("IL2CPP_STRESS_OPERATIONS", 40_000));

/// What has become of each [`Ticket`].
static STATES: LazyLock<Vec<AtomicU8>> =
    LazyLock::new(|| (0..2 * *OPERATIONS).map(|_| AtomicU8::new(0)).collect());
const RAN: u8 = 1;
const DROPPED: u8 = 2;
static ISSUED: AtomicUsize = AtomicUsize::new(0);
static CANCELLED: AtomicUsize = AtomicUsize::new(0);

/// Aborts the process unless `holds` is true. An `assert!` would not do, because the library catches a
/// panic in a job or a destructor.
fn require(holds: bool, what: &str) {
    if !holds {
        eprintln!("violation: {what}");
        std::process::abort();
    }
}

/// The value that every job and spawned future captures. It detects a second run, a run off the main
/// thread, and a second drop.
struct Ticket {
    number: Box<usize>,
    may_be_cancelled: bool,
}

impl Ticket {
    fn new(may_be_cancelled: bool) -> Self {
        let number = Box::new(ISSUED.fetch_add(1, SeqCst));
        Self {
            number,
            may_be_cancelled,
        }
    }

    fn run(&self) {
        require(main_thread::is_current(), "work ran on another thread");
        let before = STATES[*self.number].swap(RAN, SeqCst);
        require(before == 0, "work ran twice");
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let before = STATES[*self.number].swap(DROPPED, SeqCst);
        require(before != DROPPED, "work was dropped twice");
        require(before == RAN || self.may_be_cancelled, "work was lost");
    }
}

/// Polls a future only when it has been woken.
fn block_on<T>(future: impl Future<Output = T>) -> T {
    struct Signal(Thread, AtomicU8);
    impl Wake for Signal {
        fn wake(self: Arc<Self>) {
            self.1.store(1, SeqCst);
            self.0.unpark();
        }
    }
    let signal = Arc::new(Signal(thread::current(), AtomicU8::new(0)));
    let waker = Waker::from(signal.clone());
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
            return output;
        }
        let start = Instant::now();
        while signal.1.swap(0, SeqCst) == 0 {
            require(start.elapsed().as_secs() < 120, "a wake-up was lost");
            thread::park_timeout(Duration::from_secs(1));
        }
    }
}

/// A wait that has begun, and checks its own result.
type Wait = Pin<Box<dyn Future<Output = Result<()>>>>;
/// Something for the thread that plays the game's thread pool to do.
type Chore = Box<dyn FnOnce() + Send>;

fn expect(
    future: impl Future<Output = Result<i32>> + 'static,
    expected: Result<i32, ErrorKind>,
) -> Wait {
    Box::pin(async move {
        let found = future.await.map_err(|error| error.kind());
        require(found == expected, "a wait had the wrong result");
        Ok(())
    })
}

/// Returns a running task, something that finishes it in a random way, and the result of that.
fn new_task(rng: &mut Rng) -> Result<(SafePtr<Task_int>, Chore, Result<i32, ErrorKind>)> {
    let task = attach().map(|_attached| player::new_task::<Task_int>())?;
    let outcome = match rng.u32(..10) {
        0 => Err(ErrorKind::Exception),
        1 => Err(ErrorKind::Cancelled),
        _ => Ok(rng.i32(..)),
    };
    let finished = task.clone();
    let finish = move || match outcome {
        Ok(result) => player::complete(&finished, result),
        Err(ErrorKind::Cancelled) => player::cancel(&finished),
        Err(_) => player::fault(&finished),
    };
    Ok((task, Box::new(finish), outcome))
}

/// Performs one random operation, and returns its wait if it has one.
fn begin(rng: &mut Rng, pool: &mpsc::Sender<Chore>, will_cancel: bool) -> Result<Option<Wait>> {
    let number = rng.i32(..);
    Ok(Some(match rng.u32(..100) {
        0..30 => {
            let ticket = Ticket::new(false);
            post(move || ticket.run())?;
            return Ok(None);
        }
        30..50 => {
            let ticket = Ticket::new(will_cancel);
            let job = move || {
                ticket.run();
                Ok(number)
            };
            expect(run(job)?, Ok(number))
        }
        50..55 => Box::pin(async {
            next_frame().await;
            Ok(())
        }),
        // The task finishes on another thread, in a race with the start of the wait.
        55..70 => {
            let (task, finish, outcome) = new_task(rng)?;
            match rng.bool() {
                true => pool.send(finish).unwrap(),
                false => post(finish)?,
            }
            expect(task.into_future(), outcome)
        }
        // A future that is not `Send` awaits the task on the main thread.
        70..85 => {
            let (task, finish, outcome) = new_task(rng)?;
            let ticket = Ticket::new(will_cancel);
            let spawned = run(move || {
                let ticket = Rc::new(ticket);
                spawn(async move {
                    let result = task.await;
                    next_frame().await;
                    ticket.run();
                    Ok(result)
                })
            })?;
            pool.send(finish).unwrap();
            expect(async { spawned.await?.await? }, outcome)
        }
        85..92 => {
            let operation = attach().map(|_attached| player::new_operation::<AsyncOperation>())?;
            let finished = operation.clone();
            let early = rng.bool().then(|| (&operation).into_future());
            post(move || player::finish(&finished))?;
            let done = early.unwrap_or_else(|| operation.into_future());
            Box::pin(async { done.await.map(drop) })
        }
        _ => {
            let domain: SafePtr<AppDomain> =
                attach().map(|_attached| game::new("System.AppDomain"))?;
            let next = domain.process_exit().next();
            let mut raises = domain.process_exit().stream(2)?;
            let raise = move || match game::read_field(word(&domain), "ProcessExit") {
                0 => {}
                all => _ = game::call(all, "Invoke", &[word(&domain), 0]),
            };
            pool.send(Box::new(raise)).unwrap();
            Box::pin(async move {
                let (first, _) = next.await?;
                let (second, _) = raises.next().await.unwrap()?;
                require(
                    first == second && first.get().is_some(),
                    "an argument was lost",
                );
                Ok(())
            })
        }
    }))
}

fn work(mut rng: Rng, pool: mpsc::Sender<Chore>, operations: usize) -> Result<()> {
    // With a guard in its past, a thread is attached only for the calls that need it.
    drop(attach()?);
    let mut waits = Vec::new();
    for index in 0..operations {
        let will_cancel = rng.u32(..5) == 0;
        waits.extend(begin(&mut rng, &pool, will_cancel)?.map(|it| (it, will_cancel)));
        if waits.len() < BATCH && rng.u32(..BATCH as u32) != 0 && index + 1 < operations {
            continue;
        }
        rng.shuffle(&mut waits);
        for (mut wait, will_cancel) in waits.drain(..) {
            if !will_cancel {
                block_on(wait)?;
            } else if rng.bool() || !is_ready(&mut wait) {
                CANCELLED.fetch_add(1, SeqCst);
            }
        }
        require(api::thread_current() == 0, "a thread was left attached");
    }
    Ok(())
}

fn is_ready(wait: &mut Wait) -> bool {
    let poll = wait.as_mut().poll(&mut Context::from_waker(Waker::noop()));
    poll.is_ready()
}

/// Runs the workers, and frames until their work has ended. Returns the number of frames.
fn play(player: &Player, seeds: &mut Rng, operations: usize) -> usize {
    let mut frames = 0;
    thread::scope(|scope| {
        let (pool, chores) = mpsc::channel::<Chore>();
        let workers = [(); THREADS].map(|()| {
            let (rng, pool) = (seeds.fork(), pool.clone());
            scope.spawn(move || work(rng, pool, operations / THREADS).unwrap())
        });
        drop(pool);
        let pool = scope.spawn(|| {
            start();
            chores.into_iter().for_each(|chore| chore());
        });
        while !pool.is_finished() || player.posted() > 0 {
            match player.posted() {
                0 => thread::yield_now(),
                _ => frames += 1,
            }
            player.frame();
            match seeds.u32(..20_000) {
                0 => collect(),
                1..200 => _ = api::gc_collect_a_little(),
                _ => {}
            }
        }
        (workers.into_iter().chain([pool])).for_each(|it| it.join().unwrap());
    });
    frames
}

/// Collects and sweeps until nothing more goes, and returns what the library still holds.
fn settle(player: &Player) -> Stats {
    for _ in 0..8 {
        player.frame();
        collect();
        thread::sleep(Duration::from_millis(100));
        game::elsewhere(reclaim);
    }
    stats()
}

#[test]
fn posts_and_awaits_on_eight_threads() -> Result<()> {
    start();
    set_error_handler(|error| {
        require(false, &error.to_string());
        Recovery::Raise
    });
    stand_ins::declare_without_behaviour();
    player::register_is_done();
    let player = Player::start();
    main_thread::init()?;
    let mut seeds = Rng::with_seed(setting("IL2CPP_STRESS_SEED", 1) as u64);

    let before = settle(&player);
    let frames = play(&player, &mut seeds, *OPERATIONS);
    let after = settle(&player);

    let issued = ISSUED.load(SeqCst);
    let left = STATES[..issued]
        .iter()
        .filter(|it| it.load(SeqCst) != DROPPED)
        .count();
    println!(
        "{} operations in {frames} frames; {} waits cancelled; {issued} jobs and futures, {left} left; \
         from {before:?} to {after:?}",
        *OPERATIONS,
        CANCELLED.load(SeqCst),
    );
    assert_eq!((left, after.closures, after.roots), (0, 0, before.roots));
    Ok(())
}

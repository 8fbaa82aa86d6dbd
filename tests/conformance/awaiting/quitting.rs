//! Work that is pending when the game quits.

use std::future::{pending, poll_fn};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, mpsc};
use std::task::{Poll, Waker};
use std::thread;

use super::prelude::*;
use crate::support::Setup::BeforeInit;

cases! {
    quitting_drops_the_pending_work,
    quitting_ends_the_waits_of_other_threads,
    a_job_may_quit_the_game,
    a_future_is_never_dropped_inside_a_waker,
    a_future_that_another_thread_wakes_meanwhile_is_dropped,
    awaiting_without_init_is_safe_at_shutdown: BeforeInit,
    the_game_shuts_down_around_busy_workers: BeforeInit,
    work_may_be_dropped_after_a_shutdown_without_quitting: BeforeInit,
}

fn quitting_drops_the_pending_work() -> Outcome {
    let player = start()?;
    let drops = Drops::default();
    let [a, b, c, d] = [(); 4].map(|()| drops.token());
    post(move || note(format!("{:?}", a.touch())))?;
    let job = main_thread::run(move || Ok(b))?;
    let sleeper = spawn(async move {
        next_frame().await;
        Ok(c)
    })?;
    let stuck = async move {
        let _held = d;
        pending::<Result<()>>().await
    };
    spawn(stuck)?.detach();

    player.quit();
    assert_eq!(drops.count(), 4);
    for handle in [job, sleeper] {
        assert_fails(now(handle).map(drop), ErrorKind::Cancelled, &["quit"]);
    }
    assert_fails(post(|| ()), ErrorKind::NotReady, &["quitting"]);
    assert_fails(spawn(async { Ok(()) }), ErrorKind::NotReady, &["quitting"]);
    assert_fails(main_thread::init(), ErrorKind::NotReady, &["quitting"]);
    player.frame();
    assert_eq!((journal(), heard()), (vec![], vec![]));
    Ok(())
}

fn quitting_ends_the_waits_of_other_threads() -> Outcome {
    player::register_is_done();
    let player = start()?;
    let (domain, task) = (domain(), player::new_task::<Task_int>());
    let next = domain.process_exit().next();
    let result = (&task).into_future();
    let done = player::new_operation::<AsyncOperation>().into_future();
    let workers = [
        thread::spawn(|| block_on(next).map(drop)),
        thread::spawn(|| block_on(result).map(drop)),
        thread::spawn(|| block_on(done).map(drop)),
    ];
    thread::sleep(std::time::Duration::from_millis(50));
    player.quit();
    for worker in workers {
        assert_fails(worker.join().unwrap(), ErrorKind::NotReady, &["quitting"]);
    }
    let late = in_background(&player, || block_on(task));
    assert_fails(late, ErrorKind::NotReady, &["quitting"]);
    Ok(())
}

/// Runs a closure when it is dropped.
struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}

/// Spawns a future that holds `held` and never ends, and returns its waker.
fn spawn_stuck(held: impl Sized + 'static) -> Result<(JoinHandle<()>, Waker)> {
    let (sender, wakers) = mpsc::channel();
    let handle = spawn(poll_fn(move |context| {
        let _held = &held;
        sender.send(context.waker().clone()).unwrap();
        Poll::Pending
    }))?;
    Ok((handle, wakers.recv().unwrap()))
}

/// An asynchronous mutex wakes its next waiter under a lock, which that waiter's destructor takes.
fn a_future_is_never_dropped_inside_a_waker() -> Outcome {
    static LOCK: Mutex<()> = Mutex::new(());
    let player = start()?;
    let (_handle, waiter) = spawn_stuck(OnDrop(|| note(LOCK.try_lock().is_ok())))?;
    let unlock = OnDrop(move || {
        let _held = LOCK.lock().unwrap();
        waiter.wake_by_ref();
    });
    post(|| drop(unlock))?;
    player.quit();
    assert_eq!(journal(), ["true"]);
    Ok(())
}

fn a_future_that_another_thread_wakes_meanwhile_is_dropped() -> Outcome {
    let player = start()?;
    let (handle, waker) = spawn_stuck(OnDrop(|| note(main_thread::is_current())))?;
    let signal = OnDrop(move || thread::scope(|scope| _ = scope.spawn(|| waker.wake_by_ref())));
    post(|| drop(signal))?;
    player.quit();
    assert_eq!(journal(), ["true"]);
    assert_fails(now(handle), ErrorKind::Cancelled, &["quit"]);
    Ok(())
}

fn a_job_may_quit_the_game() -> Outcome {
    let player = start()?;
    let drops = Drops::default();
    let token = drops.token();
    let quitter = spawn(async move {
        let _held = token;
        next_frame().await;
        player::call_static("UnityEngine.Application", "Internal_ApplicationQuit", &[]);
        pending::<Result<()>>().await
    })?;
    player.frame();
    assert_fails(now(quitter), ErrorKind::Cancelled, &["quit"]);
    assert_eq!((drops.count(), heard()), (1, vec![]));
    Ok(())
}

/// Boots the runtime on this thread, so that this thread can shut it down.
fn boot() -> Result<Player> {
    harness::load();
    api::init(c"conformance".as_ptr());
    start()
}

fn awaiting_without_init_is_safe_at_shutdown() -> Outcome {
    static REFUSALS: AtomicUsize = AtomicUsize::new(0);
    harness::load();
    api::init(c"conformance".as_ptr());
    let player = start_engine();
    let task = player::new_task::<Task_int>();
    let first = (&task).into_future();
    thread::spawn(move || {
        drop(first);
        loop {
            if poll_once(&mut (&task).into_future()).is_ready() {
                REFUSALS.fetch_add(1, SeqCst);
            }
            thread::yield_now();
        }
    });
    thread::sleep(std::time::Duration::from_millis(20));
    player.quit();
    wait_until(|| REFUSALS.load(SeqCst) > 0);
    api::shutdown();
    Ok(())
}

/// The workers never end, and never stop trying.
fn the_game_shuts_down_around_busy_workers() -> Outcome {
    static ROUNDS: AtomicUsize = AtomicUsize::new(0);
    let player = boot()?;
    for _ in 0..4 {
        let (task, domain) = (player::new_task::<Task_int>(), domain());
        thread::spawn(move || {
            loop {
                let waits = ((&task).into_future(), domain.process_exit().next());
                let _ = main_thread::run(|| Ok(())).and_then(block_on);
                drop(waits);
                ROUNDS.fetch_add(1, SeqCst);
                thread::yield_now();
            }
        });
    }
    frames_until(&player, || ROUNDS.load(SeqCst) > 200);
    player.quit();
    api::shutdown();
    let before = ROUNDS.load(SeqCst);
    wait_until(|| ROUNDS.load(SeqCst) > before + 200);
    assert_eq!(heard(), [""; 0]);
    Ok(())
}

fn work_may_be_dropped_after_a_shutdown_without_quitting() -> Outcome {
    let player = boot()?;
    let domain = domain();
    let task = player::new_task::<Task_int>();
    let mut raises = domain.process_exit().stream(1)?;
    let held = (
        spawn((&task).into_future())?,
        (&task).into_future(),
        player::new_operation::<AsyncOperation>().into_future(),
        main_thread::run(|| Ok(()))?,
    );
    player.frame();
    api::shutdown();

    let last = block_on(raises.next()).unwrap();
    assert_fails(last, ErrorKind::NotReady, &["quitting"]);
    drop(held);
    assert_fails(post(|| ()), ErrorKind::NotReady, &["quitting"]);
    assert_fails(now(task), ErrorKind::NotReady, &["quitting"]);
    assert!(poll_once(&mut Box::pin(next_frame())).is_pending());
    assert_eq!(heard(), [""; 0]);
    Ok(())
}

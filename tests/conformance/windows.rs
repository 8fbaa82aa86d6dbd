//! What only Windows has: starting through the game's window, the loader lock, fibers, and a process
//! that kills its threads before it runs destructors.

use std::any::Any;
use std::cell::RefCell;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use il2cpp_delegates_fixtures::player::Player;
use il2cpp_delegates_fixtures::stand_ins;
use il2cpp_delegates_game::system::{self, create_window, pump_messages};

use crate::support::Setup::BeforeInit;
use crate::support::*;

cases! {
    start_waits_for_il2cpp_init: BeforeInit,
    start_waits_for_the_window,
    start_waits_for_the_engine,
    failures_of_start_reach_the_error_handler,
    a_refused_runtime_reaches_the_error_handler,
    local_closures_are_dropped_before_the_loader_lock,
    a_reclaimer_may_be_dropped_under_the_loader_lock,
    a_first_use_under_the_loader_lock_leaves_the_thread_detached,
    a_thread_that_raised_under_the_loader_lock_still_drops_its_closures,
    deleting_a_fiber_does_not_end_its_thread,
    the_runtime_stays_in_memory,
    the_process_may_exit_while_threads_use_the_library,
}

fn note_failures() {
    set_error_handler(|error| {
        note(format!("{:?}: {error}", error.kind()));
        Recovery::Raise
    });
}

/// Pumps messages until the journal has an entry, and returns the journal.
fn pump_until_noted() -> Vec<String> {
    let mut noted = Vec::new();
    wait_until(|| {
        pump_messages();
        noted = journal();
        !noted.is_empty()
    });
    noted
}

/// Pumps messages until the library has looked in a few times. It posts one message for each look.
fn pump_for_some_tries() {
    for _ in 0..3 {
        wait_until(|| pump_messages() > 0);
    }
}

/// The window is there first, and its thread fetches messages at each stage of the start. With
/// `slow-init`, the host aborts if any thread uses it before `il2cpp_init` has returned.
fn start_waits_for_il2cpp_init() -> Outcome {
    if !harness::is_real() {
        // SAFETY: on Windows any thread may set a variable.
        unsafe { std::env::set_var("IL2CPP_HOST_QUIRK", "slow-init") };
    }
    note_failures();
    let main = thread::current().id();
    run_when_ready(move || {
        note(thread::current().id() == main);
        first()?.invoke()
    })?;
    create_window();
    pump_for_some_tries();
    harness::load();
    pump_for_some_tries();
    assert_eq!(journal(), [""; 0]);

    api::init(c"conformance".as_ptr());
    assert_eq!(pump_until_noted(), ["true", "first"]);
    // From now on the mod's own threads can use the game.
    thread::spawn(|| second()?.invoke()).join().unwrap()?;
    assert_eq!(journal(), ["second"]);
    Ok(())
}

fn start_waits_for_the_window() -> Outcome {
    let drops = Drops::default();
    for _ in 0..2 {
        let token = drops.token();
        run_when_ready(move || {
            token.touch();
            first()?.invoke()
        })?;
    }
    thread::sleep(Duration::from_millis(100));
    pump_messages();
    assert_eq!(journal(), [""; 0]);

    create_window();
    wait_until(|| pump_messages() == 0 && drops.count() == 2);
    assert_eq!(journal(), ["first"; 2]);
    Ok(())
}

fn start_waits_for_the_engine() -> Outcome {
    note_failures();
    stand_ins::declare_without_behaviour();
    create_window();
    run_when_ready(|| {
        main_thread::init()?;
        note("started");
        main_thread::post(|| note("in a frame"))
    })?;
    pump_for_some_tries();
    assert_eq!(journal(), [""; 0]);

    let player = Player::start();
    assert_eq!(pump_until_noted(), ["started"]);
    player.frame();
    assert_eq!(journal(), ["in a frame"]);
    Ok(())
}

fn failures_of_start_reach_the_error_handler() -> Outcome {
    note_failures();
    create_window();
    run_when_ready(no)?;
    assert_eq!(pump_until_noted(), ["Other: no"]);
    run_when_ready(|| panic!("boom"))?;
    assert_eq!(
        pump_until_noted(),
        ["Panic: the mod's `start` panicked: boom"]
    );
    Ok(())
}

fn a_refused_runtime_reaches_the_error_handler() -> Outcome {
    note_failures();
    replace_export(c"il2cpp_gchandle_new", 0);
    create_window();
    run_when_ready(|| panic!("this must not run"))?;
    let refusal = "MissingExport: the IL2CPP runtime does not export `il2cpp_gchandle_new`";
    assert_eq!(pump_until_noted(), [refusal]);
    Ok(())
}

/// The closure's destructor waits for a thread that loads a library, which takes the loader lock.
fn local_closures_are_dropped_before_the_loader_lock() -> Outcome {
    struct Waits(mpsc::Sender<()>, mpsc::Receiver<Word>);
    impl Drop for Waits {
        fn drop(&mut self) {
            self.0.send(()).unwrap();
            note(
                self.1
                    .recv_timeout(Duration::from_secs(60))
                    .is_ok_and(|it| it != 0),
            );
            note(is_attached());
        }
    }
    let (ask, asked) = mpsc::channel();
    let (answer, answered) = mpsc::channel();
    let ending = thread::spawn({
        init()?;
        let waits = Waits(ask, answered);
        move || Action::new_local(move || _ = &waits)
    });
    asked.recv().unwrap();
    answer.send(system::open("version.dll")).unwrap();
    ending.join().unwrap()?;
    assert_eq!(journal(), ["true", "true"]);
    Ok(())
}

/// The reclaimer's thread needs that lock to end, so waiting for it would deadlock.
fn a_reclaimer_may_be_dropped_under_the_loader_lock() -> Outcome {
    let reclaimer = Reclaimer::start(Duration::from_secs(3600))?;
    thread::spawn(|| {
        system::after_the_runtime_detaches(|| {
            drop(reclaimer);
            note("dropped");
        });
    });
    wait_until(|| journal() == ["dropped"]);
    Ok(())
}

/// A mod's `DllMain` can hear of an ending thread this late, when nothing would detach it any more.
fn a_first_use_under_the_loader_lock_leaves_the_thread_detached() -> Outcome {
    init()?;
    let late_use = || {
        first().unwrap().invoke().unwrap();
        note(is_attached());
    };
    let ending = thread::spawn(move || system::after_the_runtime_detaches(late_use));
    ending.join().unwrap();
    assert_eq!(journal(), ["first", "false"]);
    collect();
    Ok(())
}

/// The raise leaves the thread attached, at a time when its end cannot be watched for.
fn a_thread_that_raised_under_the_loader_lock_still_drops_its_closures() -> Outcome {
    let failing = Action::new(no::<()>)?;
    let drops = Drops::default();
    let closure = drops.closure();
    on_fresh_thread(move || {
        system::under_the_loader_lock(|| {
            game::try_call(word(&failing), "Invoke", &[]).unwrap_err();
        });
        assert!(is_attached());
        Action::new_local(closure).map(drop)
    })?;
    assert_eq!(drops.count(), 1);
    Ok(())
}

fn deleting_a_fiber_does_not_end_its_thread() -> Outcome {
    thread_local!(static MADE: RefCell<Option<Action>> = const { RefCell::new(None) });
    on_fresh_thread(|| {
        system::on_a_fiber(|| MADE.set(Action::new_local(|| note("called")).ok()));
        MADE.take().unwrap().invoke()
    })?;
    assert_eq!(journal(), ["called"]);
    collect();
    Ok(())
}

fn the_runtime_stays_in_memory() -> Outcome {
    let kept = first()?;
    system::close(game::address(harness::handle()));
    assert_ne!(system::loaded(system::RUNTIME_LIBRARY), 0);
    kept.invoke()?;
    assert_eq!(journal(), ["first"]);
    Ok(())
}

/// The game exits with no `il2cpp_shutdown`. Windows kills the busy threads wherever they are, and then
/// drops this thread's thread-locals. That must neither panic nor wait for a dead thread's lock.
fn the_process_may_exit_while_threads_use_the_library() -> Outcome {
    thread_local!(static KEPT: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) });
    let domain = publisher();
    KEPT.set(vec![
        Box::new(notify()?.subscribe(&domain, "ProcessExit")?),
        Box::new(domain.downgrade()),
        Box::new((0..1_000).map(|_| object()).collect::<Vec<_>>()),
        Box::new(Action::new_local(Drops::default().closure())?),
        Box::new(Reclaimer::start(Duration::from_millis(1))?),
    ]);
    let drops = Drops::default();
    for _ in 0..4 {
        let drops = drops.clone();
        thread::spawn(move || {
            loop {
                drop(Vec::from_iter(
                    (0..200).map(|_| Action::new(drops.closure())),
                ));
                stats();
            }
        });
    }
    wait_until(|| {
        collect();
        drops.count() > 0
    });
    Ok(())
}

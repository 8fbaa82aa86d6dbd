//! How the library finds the runtime, refuses one that it does not understand, and behaves while
//! the runtime starts and shuts down.

use std::any::Any;
use std::cell::RefCell;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::Duration;

use crate::support::ErrorKind::{MissingExport, NotReady, Unsupported};
use crate::support::Setup::{BeforeInit, Quirk};
use crate::support::*;

cases! {
    calls_before_init_fail_and_can_be_retried: BeforeInit,
    a_thread_keeps_calling_during_init: BeforeInit,
    the_game_shuts_down_around_idle_threads: BeforeInit,
    a_thread_may_end_during_shutdown: BeforeInit,
    a_thread_local_may_be_the_first_use_on_an_ending_thread: BeforeInit,
    values_may_be_dropped_after_shutdown: BeforeInit,
    an_author_supplies_the_library,
    a_missing_export,
    a_getter_that_reads_elsewhere,
    an_unknown_layout: Quirk("unknown-layout"),
    a_runtime_that_passes_the_delegate: Quirk("passes-delegate"),
}

fn il2cpp_init() {
    api::init(c"conformance".as_ptr());
}

fn calls_before_init_fail_and_can_be_retried() -> Outcome {
    assert_fails(first(), NotReady, &["no IL2CPP runtime is loaded"]);
    harness::load();
    assert_fails(first(), NotReady, &["il2cpp_init"]);
    assert_fails(Action::new(|| ()), NotReady, &[]);
    assert_fails(Str::new(""), NotReady, &[]);
    assert_fails(catch(|| ()), NotReady, &[]);
    assert_fails(attach(), NotReady, &[]);
    assert_fails(Reclaimer::start(Duration::ZERO), NotReady, &[]);
    // SAFETY: `from_raw` accepts null.
    assert_fails(
        unsafe { SafePtr::<Object>::from_raw(std::ptr::null_mut()) },
        NotReady,
        &[],
    );
    assert_eq!((reclaim(), stats()), (0, Stats::default()));
    assert!(SafePtr::<Str>::empty().clone().alive().is_none());

    il2cpp_delegates_host::start();
    first()?.invoke()?;
    assert_eq!(journal(), ["first"]);
    Ok(())
}

fn a_thread_keeps_calling_during_init() -> Outcome {
    static FAILURES: AtomicUsize = AtomicUsize::new(0);
    if !harness::is_real() {
        // SAFETY: the only other thread is the watchdog, which is asleep and reads no variable.
        unsafe { std::env::set_var("IL2CPP_HOST_QUIRK", "slow-init") };
    }
    harness::load();
    let caller = thread::spawn(|| {
        while let Err(error) = first().and_then(|delegate| delegate.invoke()) {
            assert_eq!(error.kind(), NotReady);
            FAILURES.fetch_add(1, SeqCst);
        }
    });
    wait_until(|| FAILURES.load(SeqCst) > 0);
    il2cpp_init();
    init()?;
    caller.join().unwrap();
    assert_eq!(journal(), ["first"]);
    Ok(())
}

fn the_game_shuts_down_around_idle_threads() -> Outcome {
    harness::load();
    il2cpp_init();
    let drops = Drops::default();
    let _kept = Action::new(Drops::default().closure())?;
    set_automatic_sweep(false);
    // Neither of these threads may block the shutdown. The first one ends, and the second one keeps
    // running after it has dropped its `Attachment`.
    let closures: Vec<_> = (0..100).map(|_| drops.closure()).collect();
    thread::spawn(|| closures.into_iter().for_each(|it| drop(Action::new(it))))
        .join()
        .unwrap();
    thread::spawn(|| {
        attach().and_then(|_attached| first()?.invoke()).unwrap();
        note("idle");
        thread::sleep(Duration::MAX);
    });
    wait_until(|| journal().iter().any(|line| line == "idle"));
    collect();
    std::mem::forget(Reclaimer::start(Duration::from_secs(2))?);
    wait_until(|| drops.count() >= 90);
    api::shutdown();
    // SAFETY: `_exit` has no preconditions. It ends the process before the reclaimer wakes up and
    // finds that the runtime has shut down.
    unsafe { libc::_exit(0) }
}

/// The mod has told its worker to stop, but has not waited for it.
fn a_thread_may_end_during_shutdown() -> Outcome {
    harness::load();
    il2cpp_init();
    init()?;
    let drops = Drops::default();
    let closure = drops.closure();
    thread::spawn(move || {
        let _local = Action::new_local(closure).unwrap();
        note("attached");
        thread::sleep(Duration::from_millis(500));
    });
    wait_until(|| journal().iter().any(|line| line == "attached"));
    api::shutdown();
    assert_eq!(drops.count(), 1);
    Ok(())
}

/// The thread-local's destructor attaches the thread, maybe after the runtime has had its turn to detach
/// it. If the thread stayed attached, the shutdown would wait for it for ever.
fn a_thread_local_may_be_the_first_use_on_an_ending_thread() -> Outcome {
    struct Farewell;
    impl Drop for Farewell {
        fn drop(&mut self) {
            first().unwrap().invoke().unwrap();
        }
    }
    thread_local!(static FAREWELL: Farewell = const { Farewell });
    harness::load();
    il2cpp_init();
    for is_the_games in [false, true] {
        on_fresh_thread(move || {
            if is_the_games {
                api::thread_attach(api::domain_get());
            }
            FAREWELL.with(|_| Ok(()))
        })?;
    }
    collect();
    api::shutdown();
    assert_eq!(journal(), ["first"; 2]);
    Ok(())
}

/// A mod can drop values after the shutdown, because the main thread's thread-locals are dropped
/// when the process exits.
fn values_may_be_dropped_after_shutdown() -> Outcome {
    thread_local!(static KEPT: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) });
    harness::load();
    il2cpp_init();
    let domain = publisher();
    let event = unity_event("UnityEvent", &[]);
    let values = || -> Result<Vec<Box<dyn Any>>> {
        Ok(vec![
            Box::new(notify()?.subscribe(&domain, "ProcessExit")?),
            Box::new(Unhandled::new(|_, _| ())?.subscribe(&domain, "UnhandledException")?),
            Box::new(click()?.listen(&event)?),
            Box::new(domain.downgrade()),
            Box::new((0..1_000).map(|_| object()).collect::<Vec<_>>()),
            Box::new(Action::new_local(Drops::default().closure())?),
            Box::new(explode()?.invoke()),
            Box::new(attach()?),
            Box::new(Reclaimer::start(Duration::from_millis(1))?),
        ])
    };
    KEPT.set(values()?);
    let held = values()?;
    let weak = domain.downgrade();
    let guard = click()?.listen(&event)?;
    api::shutdown();

    thread::sleep(Duration::from_millis(20));
    drop(held);
    guard.unsubscribe()?;
    assert!(weak.upgrade().is_none());
    assert_eq!(reclaim(), 0);
    assert_fails(init(), NotReady, &["shut down"]);
    assert_fails(attach(), NotReady, &["shut down"]);
    Ok(())
}

fn an_author_supplies_the_library() -> Outcome {
    // SAFETY: this library is open, and has no `il2cpp_*` functions.
    unsafe { use_library(game::system::open(game::system::SYSTEM_LIBRARY) as _) };
    assert_fails(init(), MissingExport, &["il2cpp_get_corlib"]);
    // SAFETY: this is the runtime's own handle, which is never closed.
    unsafe { use_library(harness::handle()) };
    first()?.invoke()?;
    assert_eq!(journal(), ["first"]);
    Ok(())
}

fn a_missing_export() -> Outcome {
    replace_export(c"il2cpp_gc_wbarrier_set_field", 0);
    assert_fails(first(), MissingExport, &["`il2cpp_gc_wbarrier_set_field`"]);
    // SAFETY: `from_raw` accepts null.
    assert_fails(
        unsafe { SafePtr::<Object>::from_raw(std::ptr::null_mut()) },
        MissingExport,
        &[],
    );
    Ok(())
}

fn a_getter_that_reads_elsewhere() -> Outcome {
    extern "C" fn token(method: Word) -> u32 {
        game::peek(method + 96)
    }
    replace_export(c"il2cpp_method_get_token", token as *const () as Word);
    assert_fails(
        first(),
        Unsupported,
        &["unknown `MethodInfo` layout", "token at 96"],
    );
    Ok(())
}

fn an_unknown_layout() -> Outcome {
    assert_fails(first(), Unsupported, &["unknown `MethodInfo` layout"]);
    Ok(())
}

fn a_runtime_that_passes_the_delegate() -> Outcome {
    assert_fails(Action::new(|| ()), Unsupported, &["target"]);
    assert_fails(tick_on(object()), Unsupported, &["target"]);
    Ok(())
}

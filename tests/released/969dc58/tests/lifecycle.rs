//! Finding the runtime, and counting and sweeping closures. These act on the whole process, so
//! this program has one test, whose steps run in order.

// This file is never edited, so a later lint must not ask for a change.
#![allow(warnings, clippy::all)]

use std::ffi::{CStr, c_void};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{ptr, thread};

use il2cpp_delegates::common::Action;
use il2cpp_delegates::{
    ErrorKind, Reclaimer, Result, Stats, Str, attach, init, reclaim, set_automatic_sweep, stats,
    use_library, use_resolver,
};
use il2cpp_delegates_host as host;

#[test]
fn a_mod_starts_counts_and_sweeps() -> Result<()> {
    calls_fail_before_the_runtime_is_loaded();
    host::start();
    the_author_says_where_the_exports_are()?;
    stats_count_what_is_held()?;
    reclaim_sweeps_on_demand();
    a_reclaimer_sweeps_on_a_timer()
}

fn calls_fail_before_the_runtime_is_loaded() {
    assert_eq!(init().unwrap_err().kind(), ErrorKind::NotReady);
    assert_eq!(attach().unwrap_err().kind(), ErrorKind::NotReady);
    assert_eq!(Action::new(|| ()).unwrap_err().kind(), ErrorKind::NotReady);
    assert_eq!(reclaim(), 0);
    assert_eq!(stats(), Stats::default());
}

fn the_author_says_where_the_exports_are() -> Result<()> {
    // SAFETY: a resolver may return null.
    unsafe { use_resolver(|_: &CStr| ptr::null_mut::<c_void>()) };
    assert_eq!(init().unwrap_err().kind(), ErrorKind::MissingExport);
    // SAFETY: the program's own handle is never closed, and finds the loaded runtime's exports.
    unsafe { use_library(libc::dlopen(ptr::null(), libc::RTLD_LAZY)) };
    init()
}

fn stats_count_what_is_held() -> Result<()> {
    let before = stats();
    let text = Str::new("rooted")?;
    let _clone = text.clone();
    assert_eq!(stats().roots, before.roots + 1);

    let owned = String::from("on the heap");
    let _delegate = Action::new(move || assert!(!owned.is_empty()))?;
    let Stats {
        closures,
        pages,
        records,
        ..
    } = stats();
    let counts: [usize; 3] = [closures, pages, records];
    assert_eq!(closures, before.closures + 1);
    assert!(!counts.contains(&0));
    Ok(())
}

/// Makes 100 closures whose delegates are then collected. Each holds a clone of the result.
fn dead_closures() -> Arc<()> {
    let state = Arc::new(());
    let clones = vec![state.clone(); 100];
    // A thread that has ended leaves no stale pointer for the collector to find.
    let maker = thread::spawn(|| {
        for state in clones {
            Action::new(move || assert!(Arc::strong_count(&state) > 0)).unwrap();
        }
    });
    maker.join().unwrap();
    host::collect();
    state
}

fn reclaim_sweeps_on_demand() {
    set_automatic_sweep(false);
    let earlier = dead_closures();
    let later = dead_closures();
    assert_eq!(Arc::strong_count(&earlier), 101);
    assert!(reclaim() > 180);
    assert!(Arc::strong_count(&earlier) + Arc::strong_count(&later) < 22);
}

fn a_reclaimer_sweeps_on_a_timer() -> Result<()> {
    let state = dead_closures();
    let reclaimer: Reclaimer = Reclaimer::start(Duration::from_millis(5))?;
    let start = Instant::now();
    while Arc::strong_count(&state) > 10 {
        assert!(
            start.elapsed() < Duration::from_secs(120),
            "nothing was swept"
        );
        thread::sleep(Duration::from_millis(5));
    }
    drop(reclaimer);
    Ok(())
}

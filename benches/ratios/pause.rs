//! Measures the longest time that making one delegate takes.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use il2cpp_delegates::{reclaim, reserve};
use il2cpp_delegates_fixtures::delegates::Action;
use il2cpp_delegates_game::{self as game, api};
use il2cpp_delegates_host::collect;

use crate::timing::now;

const CLOSURES: usize = 100_000;

static DESTROYED: AtomicUsize = AtomicUsize::new(0);

struct Counted(usize);

impl Drop for Counted {
    fn drop(&mut self) {
        DESTROYED.fetch_add(self.0, Relaxed);
    }
}

pub struct Pause {
    milliseconds: f64,
    calls: usize,
}

impl Pause {
    const NONE: Self = Self {
        milliseconds: 0.0,
        calls: 0,
    };

    /// Makes a heap closure, and counts the time that took.
    fn make(&mut self) -> Action {
        let start = now();
        let made = counted_closure();
        self.milliseconds = self.milliseconds.max((now() - start) / 1e6);
        self.calls += 1;
        made
    }

    /// Returns the row's figure, and a note on it.
    pub fn figure(self) -> (f64, String) {
        let note = format!("the longest of {} calls", self.calls);
        (self.milliseconds, note)
    }
}

fn counted_closure() -> Action {
    let counted = Counted(1);
    Action::new(move || _ = std::hint::black_box(&counted)).unwrap()
}

/// Returns the longest pause while the number of live closures grows from none to 200,000.
pub fn while_growing(is_reserved: bool) -> Pause {
    const LIVE: usize = 2 * CLOSURES;
    if is_reserved {
        reserve(LIVE).unwrap();
    }
    // The type's first use is not timed.
    drop(counted_closure());
    api::gc_disable();
    let mut pause = Pause::NONE;
    let _all = Vec::from_iter((0..LIVE).map(|_| pause.make()));
    api::gc_enable();
    pause
}

/// Returns the longest pause while 50,000 dead closures are swept, in the worse of two runs. In one run
/// every second closure dies, and in the other the younger half dies.
pub fn while_sweeping() -> Pause {
    let spread = pause(|index| index % 2 == 0);
    let late = pause(|index| index >= CLOSURES / 2);
    Pause {
        milliseconds: spread.milliseconds.max(late.milliseconds),
        calls: spread.calls + late.calls,
    }
}

fn pause(dies: fn(usize) -> bool) -> Pause {
    let mut all: Vec<_> =
        game::elsewhere(|| (0..CLOSURES).map(|_| Some(counted_closure())).collect());
    for (_, doomed) in all.iter_mut().enumerate().filter(|&(index, _)| dies(index)) {
        *doomed = None;
    }
    DESTROYED.store(0, Relaxed);
    collect();
    api::gc_disable();
    let mut pause = Pause::NONE;
    // The collector is conservative, so one in a thousand may linger.
    while DESTROYED.load(Relaxed) < CLOSURES / 2 / 1000 * 999 {
        drop(pause.make());
        assert!(
            pause.calls < 10 * CLOSURES,
            "the sweep does not reach the dead"
        );
    }
    api::gc_enable();
    drop(all);
    collect();
    reclaim();
    pause
}

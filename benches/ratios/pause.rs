//! Measures the longest time that making one delegate takes while 50,000 dead closures await the
//! sweep.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use il2cpp_delegates::reclaim;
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
    pub milliseconds: f64,
    pub calls: usize,
}

fn counted_closure() -> Action {
    let counted = Counted(1);
    Action::new(move || _ = std::hint::black_box(&counted)).unwrap()
}

/// Returns the longer pause of two runs. In one run every second closure dies, and in the other the
/// younger half dies.
pub fn longest() -> Pause {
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
    let mut pause = Pause {
        milliseconds: 0.0,
        calls: 0,
    };
    // The collector is conservative, so one in a thousand may linger.
    while DESTROYED.load(Relaxed) < CLOSURES / 2 / 1000 * 999 {
        let start = now();
        let made = counted_closure();
        pause.milliseconds = pause.milliseconds.max((now() - start) / 1e6);
        pause.calls += 1;
        drop(made);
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

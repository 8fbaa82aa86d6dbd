//! Timing by the thread's CPU clock. The collector runs on the thread that allocates, so its time
//! is included, and other processes' time is not.

use std::hint::black_box;

use il2cpp_delegates::reclaim;
use il2cpp_delegates_game::{self as game, Word};
use il2cpp_delegates_host::collect;

const ROUNDS: usize = 15;
/// Enough new delegates for several collections of the live heap.
const OPERATIONS: usize = 2_000_000;

/// Nanoseconds for each operation, and their ratio.
pub struct Measured {
    pub ratio: f64,
    pub baseline: f64,
    pub ours: f64,
}

impl Measured {
    pub fn new(baseline: f64, ours: f64) -> Self {
        Self {
            ratio: ours / baseline,
            baseline,
            ours,
        }
    }

    pub fn worse(self, other: Self) -> Self {
        if other.ratio > self.ratio {
            other
        } else {
            self
        }
    }
}

/// This thread's CPU time, in nanoseconds.
pub fn now() -> f64 {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: `time` is writable.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 * 1e9 + time.tv_nsec as f64
}

#[inline(never)]
fn time<T>(count: usize, operation: &impl Fn() -> T) -> f64 {
    let start = now();
    for _ in 0..count {
        black_box(operation());
    }
    (now() - start) / count as f64
}

/// Times `operation` in its steady state: a first run leaves as much garbage for the second to
/// clear up as the second leaves behind. What is then left is not charged to the next in line.
pub fn steady<T>(count: usize, operation: impl Fn() -> T) -> f64 {
    time(count / 2, &operation);
    let nanoseconds = time(count, &operation);
    collect();
    reclaim();
    nanoseconds
}

/// The round with the median ratio. The two sides take turns, so that both meet the same noise.
fn median(rounds: usize, round: impl Fn() -> Measured) -> Measured {
    let mut all: Vec<_> = (0..rounds).map(|_| round()).collect();
    all.sort_by(|a, b| a.ratio.total_cmp(&b.ratio));
    all.swap_remove(rounds / 2)
}

pub fn compare<A, B>(baseline: impl Fn() -> A, ours: impl Fn() -> B) -> Measured {
    median(ROUNDS, || {
        Measured::new(steady(OPERATIONS, &baseline), steady(OPERATIONS, &ours))
    })
}

/// For an operation that leaves the runtime's weak tables large, which would slow the baseline's
/// collections too and flatter the ratio. So the baseline has all of its turns first.
pub fn compare_apart<A, B>(baseline: impl Fn() -> A, ours: impl Fn() -> B) -> Measured {
    let baseline = median(ROUNDS, || Measured::new(1.0, steady(OPERATIONS, &baseline))).ours;
    median(ROUNDS / 3, || {
        Measured::new(baseline, steady(OPERATIONS, &ours))
    })
}

/// For operations that leave no garbage, and so can take many short turns.
pub fn compare_small<A, B>(baseline: impl Fn() -> A, ours: impl Fn() -> B) -> Measured {
    median(8 * ROUNDS, || {
        Measured::new(time(OPERATIONS / 4, &baseline), time(OPERATIONS / 4, &ours))
    })
}

/// Calls two `Action`s through the `Invoke` that the game compiled.
pub fn compare_calls(baseline: Word, ours: Word) -> Measured {
    let method = game::method(game::peek(ours), "Invoke", 0);
    let invoke: extern "C-unwind" fn(Word, Word) = game::peek(method);
    compare_small(
        move || invoke(baseline, method),
        move || invoke(ours, method),
    )
}

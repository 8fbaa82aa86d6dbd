//! Timing with the thread's CPU clock. That clock leaves out other processes' time. It includes the
//! collector's time, because the collector runs on the thread that allocates.

use std::hint::black_box;

use il2cpp_delegates::reclaim;
use il2cpp_delegates_game::{self as game, Word};
use il2cpp_delegates_host::collect;

pub const ROUNDS: usize = 15;
/// The operations in one timing. Making this many delegates causes several collections.
pub const OPERATIONS: usize = 2_000_000;

/// The nanoseconds per operation of the baseline and of the library, and their ratio.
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

/// Returns this thread's CPU time, in nanoseconds.
pub fn now() -> f64 {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: `time` is writable.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    time.tv_sec as f64 * 1e9 + time.tv_nsec as f64
}

/// Returns the nanoseconds that one of `count` calls takes.
#[inline(never)]
pub fn time<T>(count: usize, operation: &impl Fn() -> T) -> f64 {
    let start = now();
    for _ in 0..count {
        black_box(operation());
    }
    (now() - start) / count as f64
}

/// Times `operation` in its steady state. An untimed run comes first, so that the timed run
/// inherits as much garbage as it leaves. That garbage is then cleared, so that it does not slow
/// the next timing.
pub fn steady<T>(count: usize, operation: impl Fn() -> T) -> f64 {
    time(count / 2, &operation);
    let nanoseconds = time(count, &operation);
    collect();
    reclaim();
    nanoseconds
}

/// Returns the round with the median ratio. A round normally times both the baseline and the
/// library, so that noise affects them alike.
pub fn median(rounds: usize, round: impl Fn() -> Measured) -> Measured {
    let mut all: Vec<_> = (0..rounds).map(|_| round()).collect();
    all.sort_by(|a, b| a.ratio.total_cmp(&b.ratio));
    all.swap_remove(rounds / 2)
}

pub fn compare<A, B>(baseline: impl Fn() -> A, ours: impl Fn() -> B) -> Measured {
    median(ROUNDS, || {
        Measured::new(steady(OPERATIONS, &baseline), steady(OPERATIONS, &ours))
    })
}

/// Like [`compare`], but runs all of the baseline's rounds first. Use it for an operation that
/// enlarges the runtime's table of weak handles, which would slow the baseline's collections too
/// and make the ratio look better than it is.
pub fn compare_apart<A, B>(baseline: impl Fn() -> A, ours: impl Fn() -> B) -> Measured {
    let baseline = median(ROUNDS, || Measured::new(1.0, steady(OPERATIONS, &baseline))).ours;
    median(ROUNDS / 3, || {
        Measured::new(baseline, steady(OPERATIONS, &ours))
    })
}

/// Like [`compare`], but with many short rounds. Use it for operations that leave no garbage.
pub fn compare_small<A, B>(baseline: impl Fn() -> A, ours: impl Fn() -> B) -> Measured {
    median(8 * ROUNDS, || {
        Measured::new(time(OPERATIONS / 4, &baseline), time(OPERATIONS / 4, &ours))
    })
}

/// Compares calls of two `Action`s through the `Invoke` that the game compiled.
pub fn compare_calls(baseline: Word, ours: Word) -> Measured {
    let method = game::method(game::peek(ours), "Invoke", 0);
    let invoke: extern "C-unwind" fn(Word, Word) = game::peek(method);
    compare_small(
        move || invoke(baseline, method),
        move || invoke(ours, method),
    )
}

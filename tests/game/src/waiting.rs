//! Waiting for another thread.

use std::time::{Duration, Instant};

/// Polls `condition` until it holds, and panics if that takes two minutes.
#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(120), "waited in vain");
        std::thread::sleep(Duration::from_millis(1));
    }
}

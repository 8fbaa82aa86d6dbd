//! Tracks whether the runtime has started and whether it has shut down.

use std::sync::atomic::{AtomicU8, Ordering};

use super::crash;

/// The phases of the runtime, in the order in which it passes through them.
#[derive(Clone, Copy)]
pub enum Phase {
    Loaded,
    /// `il2cpp_init` has defined the built-in classes, but has not returned.
    Booting,
    Running,
    ShutDown,
}

static CURRENT: AtomicU8 = AtomicU8::new(Phase::Loaded as u8);

pub fn set(phase: Phase) {
    CURRENT.store(phase as u8, Ordering::Release);
}

pub fn is(phase: Phase) -> bool {
    CURRENT.load(Ordering::Acquire) == phase as u8
}

/// Whether the runtime has reached [`Phase::Booting`]. This stays true after a shutdown.
pub fn has_begun() -> bool {
    !is(Phase::Loaded)
}

pub fn require_running() {
    if !is(Phase::Running) {
        crash(match is(Phase::ShutDown) {
            true => "the runtime was used after il2cpp_shutdown",
            false => "the runtime was used before il2cpp_init had returned",
        });
    }
}

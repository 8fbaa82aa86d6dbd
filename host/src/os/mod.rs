//! What the host needs from the operating system: loading libraries, and a thread-local slot with a
//! destructor. Each system's module makes the host look as a game's runtime does there.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::{ThreadSlot, find, is_process_ending, open, open_host};
#[cfg(windows)]
pub use windows::{ThreadSlot, find, is_process_ending, open, open_host};

/// Takes an export's name without its prefix. Returns its function, or null to leave the export out.
pub type Resolver = unsafe extern "C" fn(*const std::ffi::c_char) -> *const ();

//! The mod's log. It goes to logcat on Android, which discards the output of `println!`.

use std::fmt::Display;

const TAG: &str = env!("CARGO_PKG_NAME");

#[cfg(target_os = "android")]
pub fn log(message: impl Display) {
    use std::ffi::{c_char, c_int};

    #[link(name = "log")]
    unsafe extern "C" {
        fn __android_log_write(priority: c_int, tag: *const c_char, text: *const c_char) -> c_int;
    }
    const INFO: c_int = 4;

    let tag = format!("{TAG}\0");
    let text = format!("{message}\0");
    // SAFETY: both strings are terminated.
    unsafe { __android_log_write(INFO, tag.as_ptr().cast(), text.as_ptr().cast()) };
}

#[cfg(not(target_os = "android"))]
pub fn log(message: impl Display) {
    eprintln!("[{TAG}] {message}");
    #[cfg(test)]
    LINES.with_borrow_mut(|lines| lines.push(message.to_string()));
}

#[cfg(test)]
thread_local!(static LINES: std::cell::RefCell<Vec<String>> = Default::default());

/// Returns the lines that this thread has logged since the last call.
#[cfg(test)]
pub fn take() -> Vec<String> {
    LINES.take()
}

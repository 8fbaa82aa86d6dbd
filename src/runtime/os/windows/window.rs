//! Reaching the game's main thread through its window, with no help from the runtime.

use std::sync::mpsc;
use std::time::Duration;
use std::{io, process, ptr, thread};

use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, WPARAM};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    CallNextHookEx, FindWindowExW, GetWindowThreadProcessId, HC_ACTION, PostMessageW,
    SetWindowsHookExW, UnhookWindowsHookEx, WH_GETMESSAGE, WM_NULL,
};
use windows_sys::w;

use super::thread_exit::thread_id;
use crate::sync::Lock;

pub(crate) const HAS_MESSAGE_LOOP: bool = true;

/// How often to look for the window while there is none.
const PERIOD: Duration = Duration::from_millis(20);

/// A job, with the id of the thread that is to run it.
type Pending = (usize, Box<dyn FnOnce() + Send>);

static PENDING: Lock<Vec<Pending>> = Lock::new(Vec::new());

/// Waits until the game has a window, and then until that window's thread has run `job` while it was
/// fetching a message. The mod must stay loaded, and `job` must not panic.
pub(crate) fn in_message_loop<T: Send + 'static>(
    job: impl FnOnce() -> T + Send + 'static,
) -> io::Result<T> {
    let (window, thread) = loop {
        match find_window() {
            Some(found) => break found,
            None => thread::sleep(PERIOD),
        }
    };
    // SAFETY: the thread belongs to this process, and the function stays in memory.
    let hook = unsafe { SetWindowsHookExW(WH_GETMESSAGE, Some(fetched), ptr::null_mut(), thread) };
    if hook.is_null() {
        return Err(io::Error::last_os_error());
    }
    let (sender, receiver) = mpsc::channel();
    let job = Box::new(move || drop(sender.send(job())));
    PENDING.lock().push((thread as usize, job));
    // SAFETY: a window ignores this message. If the window has gone, the thread's next message will do.
    unsafe { PostMessageW(window, WM_NULL, 0, 0) };
    let result = receiver.recv().map_err(io::Error::other);
    // SAFETY: the hook is ours, and may be removed while it is running.
    unsafe { UnhookWindowsHookEx(hook) };
    result
}

/// Returns this process's Unity window, and the id of the thread that owns it.
fn find_window() -> Option<(HWND, u32)> {
    let mut window = ptr::null_mut();
    loop {
        let mut owner = 0;
        // SAFETY: the class name ends in NUL, and both functions fail cleanly if a window has gone.
        let thread = unsafe {
            window = FindWindowExW(ptr::null_mut(), window, w!("UnityWndClass"), ptr::null());
            GetWindowThreadProcessId(window, &mut owner)
        };
        if window.is_null() {
            return None;
        }
        if owner == process::id() {
            return Some((window, thread));
        }
    }
}

/// Windows calls this on the window's thread, each time that the thread has fetched a message.
extern "system" fn fetched(code: i32, flags: WPARAM, message: LPARAM) -> LRESULT {
    if code == HC_ACTION as i32 {
        let is_ours = |(thread, _): &mut Pending| *thread == thread_id();
        // The lock is released before the job runs, because the job may fetch messages too.
        let pending = PENDING.lock().extract_if(.., is_ours).next();
        if let Some((_, job)) = pending {
            job();
        }
    }
    // SAFETY: these are the arguments that Windows passed.
    unsafe { CallNextHookEx(ptr::null_mut(), code, flags, message) }
}

//! Provoking the collector, and finding live objects as the engine does.

use std::ffi::c_void;
use std::thread;

use il2cpp_delegates_host as host;

use crate::api;
use crate::memory::{Word, address, peek};

/// Runs `work` on a new, attached thread, and waits for that thread to end.
///
/// The collector is conservative, so a stale pointer on a stack keeps its object alive. Garbage
/// that was made on a thread which has ended is free of such pointers.
pub fn elsewhere<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let attached = || {
        host::start();
        work()
    };
    thread::scope(|scope| scope.spawn(attached).join()).unwrap()
}

/// Collects and then allocates heavily, so that any object that was wrongly freed is overwritten.
pub fn churn() {
    host::collect();
    let filler = [u16::from(b'#'); 48];
    for index in 0..20_000 {
        api::string_new_utf16(filler.as_ptr(), 1 + index % filler.len() as i32);
    }
}

/// Runs the liveness walk, with which the engine finds the assets in use, from one object. Returns
/// the reachable objects of the class `filter`, or of any class if `filter` is 0.
///
/// A real runtime marks objects in their headers during the walk, and expects the engine to have
/// stopped every other thread. This function stops none, so no other thread may use the reachable
/// objects meanwhile. The collector is disabled until the marks are gone.
pub fn walk(root: Word, filter: Word) -> Vec<Word> {
    const CAPACITY: i32 = 1024;
    extern "C" fn report(objects: Word, count: i32, found: &mut Vec<Word>) {
        let read = |index| peek::<Word>(objects + size_of::<Word>() * index);
        found.extend((0..count as usize).map(read));
    }
    extern "C" fn reallocate(block: *mut c_void, size: usize) -> *mut c_void {
        // SAFETY: the runtime passes null, or a block that this function returned.
        unsafe { libc::realloc(block, size) }
    }
    extern "C" fn ignore() {}
    let [report, reallocate, ignore] =
        [report as *const (), reallocate as _, ignore as _].map(address);

    // Before Unity 2021.2 the runtime suspends other threads itself, and one of them may hold the
    // allocator's or the loader's lock. So the result is allocated, and exports are found, first.
    let mut found = Vec::<Word>::with_capacity(CAPACITY as usize);
    let context = address(&raw mut found);
    let from_root = api::unity_liveness_calculation_from_root::get();
    api::gc_disable();
    if let Some(end) = api::unity_liveness_calculation_end::find() {
        let begin = api::unity_liveness_calculation_begin;
        let state = begin(filter, CAPACITY, report, context, ignore, ignore);
        from_root(root, state);
        end(state);
    } else {
        let allocate = api::unity_liveness_allocate_struct;
        let state = allocate(filter, CAPACITY, report, context, reallocate);
        from_root(root, state);
        api::unity_liveness_finalize(state);
        api::unity_liveness_free_struct(state);
    }
    api::gc_enable();
    found
}

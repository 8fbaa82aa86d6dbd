//! Boots a runtime and loads starter mods into it.
//!
//! In the modes `loader` and `events`, the program plays a script and reports each step on standard
//! error, where the mods log too. `run` compares that output with a file in `expected/`. In the mode
//! `failures`, the program makes the mods' callbacks fail in every possible way.

mod failures;
mod game;
mod jobs;
mod library;

mod delegates {
    include!(concat!(env!("OUT_DIR"), "/delegates.rs"));
}

use std::ffi::c_void;
use std::thread;

use il2cpp_delegates::common::FuncBool;
use il2cpp_delegates::{ErrorKind, Result};
use il2cpp_delegates_game::{Word, address};
use il2cpp_delegates_host::{self as host, harness};

use library::{Library, is_in_memory};

fn main() -> Result<()> {
    game::boot();
    // Windows has no such loader, so there a mod finds the runtime by itself.
    if cfg!(unix) {
        give_mods(address(harness::handle()));
    }
    match std::env::args().nth(1).as_deref() {
        Some("loader") => give_a_wrong_handle(),
        Some("events") => raise_events(),
        Some("failures") => {
            failures::run();
            Ok(())
        }
        mode => panic!("{mode:?} is not a mode"),
    }
}

/// Sets the loader's handle to the runtime.
fn give_mods(handle: Word) {
    // SAFETY: loader.c defines that variable, and no mod is running.
    unsafe { *Library::open("sl2").symbol::<*mut Word>(c"modloader_libil2cpp_handle") = handle };
}

fn give_a_wrong_handle() -> Result<()> {
    eprintln!("# a mod takes IL2CPP from the loader's handle, and survives a wrong one");
    give_mods(Library::open("sl2").0);
    on_a_thread(|| {
        let first = Library::set_up("first");
        first.call(c"load");
        first.close();
        Ok(())
    })?;
    eprintln!("first is in memory: {}", is_in_memory("first"));
    Ok(())
}

fn raise_events() -> Result<()> {
    on_a_thread(share_and_unload)?;

    eprintln!("# their delegates outlive the closing of the mods");
    for name in ["first", "second"] {
        eprintln!("{name} is in memory: {}", is_in_memory(name));
    }
    host::collect();
    [10, 21, 4].into_iter().for_each(load_scene);

    abort_on_panic()
}

/// Runs `work` on a thread that then ends. glibc keeps a library in memory while any thread has
/// thread-local destructors in it, which would hide a mod that fails to keep itself loaded.
fn on_a_thread(work: fn() -> Result<()>) -> Result<()> {
    let attached = move || {
        host::start();
        work()
    };
    thread::spawn(attached).join().unwrap()?;
    // Closing any library makes glibc check again which libraries it can unload.
    Library::open("aborting").close();
    Ok(())
}

fn share_and_unload() -> Result<()> {
    eprintln!("# an early mod and a late one share an event");
    let first = Library::set_up("first");
    first.call(c"load");
    let second = Library::set_up("second");
    first.call(c"late_load");
    second.call(c"late_load");
    host::collect();
    load_scene(1);

    eprintln!("# the first unsubscribes alone");
    first.call(c"unload");
    load_scene(2);

    eprintln!("# the second does when the game quits, and `unload` may follow");
    for (library, scene) in [(&first, 10), (&second, 20)] {
        // SAFETY: the probe exports this function with this signature.
        unsafe { library.symbol::<extern "C" fn(i32)>(c"fail_from")(scene) };
    }
    game::quit();
    second.call(c"unload");
    load_scene(3);

    eprintln!("# each logs its errors and its panics, and throws nothing");
    [10, 11, 20, 21].into_iter().for_each(load_scene);

    eprintln!("# so a hook that holds a lock survives them, whichever mod fails");
    first.call(c"fail_at_quit");
    second.call(c"fail_at_quit");
    quit_under_a_hook(&first);

    eprintln!("# each can raise them instead");
    for library in [&first, &second] {
        // SAFETY: the probe exports this function with this signature.
        unsafe { library.symbol::<extern "C" fn(bool)>(c"count_failures")(true) };
    }
    [10, 11, 20, 21].into_iter().for_each(load_scene);
    first.close();
    second.close();
    Ok(())
}

fn quit_under_a_hook(library: &Library) {
    // SAFETY: the probe exports these functions with these signatures.
    let is_unlocked = unsafe {
        library.symbol::<extern "C" fn(extern "C-unwind" fn())>(c"hook")(game::quit);
        library.symbol::<extern "C" fn() -> bool>(c"is_unlocked")()
    };
    eprintln!("the hook returned, and its lock is free: {is_unlocked}");
}

fn abort_on_panic() -> Result<()> {
    eprintln!("# with panic = \"abort\", an error is logged and the caller gets the default");
    let library = Library::set_up("aborting");
    library.call(c"load");
    for succeeds in [true, false] {
        // SAFETY: the probe exports `question` with this signature, and roots its result for ever.
        let question = unsafe {
            let make = library.symbol::<extern "C" fn(bool) -> *mut c_void>(c"question");
            FuncBool::from_raw(make(succeeds))
        }?;
        eprintln!("the answer is {}", question.invoke()?);
    }
    Ok(())
}

fn load_scene(handle: i32) {
    match game::load_scene(handle) {
        Ok(()) => eprintln!("scene {handle} loaded"),
        Err(error) => {
            assert_eq!(error.kind(), ErrorKind::Exception, "{error}");
            eprintln!("scene {handle} threw {error}");
        }
    }
}

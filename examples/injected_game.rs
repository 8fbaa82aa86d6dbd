//! Plays a Windows game into which the example `injected` is loaded. A plain `cargo test` builds the DLL.

#![cfg(windows)]

mod delegates {
    include!(concat!(env!("OUT_DIR"), "/injected.rs"));
}

use std::{env, fs};

use delegates::{LoadSceneMode, Scene, SceneManager};
use il2cpp_delegates_game::{api, system, wait_until};
use il2cpp_delegates_host::{self as host, harness};

fn log() -> String {
    fs::read_to_string("injected.log").unwrap_or_default()
}

#[test]
fn starts_after_the_runtime_although_it_was_loaded_and_freed_before() -> il2cpp_delegates::Result<()>
{
    let folder = tempfile::tempdir().unwrap();
    env::set_current_dir(&folder).unwrap();
    // With this quirk, the host aborts if anything uses it before `il2cpp_init` has returned.
    // SAFETY: on Windows any thread may set a variable.
    unsafe { env::set_var("IL2CPP_HOST_QUIRK", "slow-init") };

    let test = env::current_exe().unwrap();
    let path = test
        .ancestors()
        .nth(2)
        .unwrap()
        .join(r"examples\injected.dll");
    let dll = system::open(path.to_str().unwrap());
    assert_ne!(dll, 0, "cannot load {path:?}: build the examples too");
    system::close(dll);

    // The mod posts a message each time that it looks in.
    system::create_window();
    wait_until(|| system::pump_messages() > 0);
    harness::load();
    wait_until(|| system::pump_messages() > 0);
    api::init(c"game".as_ptr());
    host::declare(concat!(env!("CARGO_MANIFEST_DIR"), "/injected.toml"));
    assert_eq!(log(), "");

    wait_until(|| system::pump_messages() == 0 && !log().is_empty());
    host::collect();
    let scene = (Scene { handle: 7 }, LoadSceneMode::Single);
    host::raise(SceneManager::scene_loaded(), scene)?;
    assert_eq!(log(), "started\nnow in scene 7\n");
    // Windows cannot delete a process's current folder.
    env::set_current_dir(env::temp_dir()).unwrap();
    Ok(())
}

//! A DLL for a Windows game, which an injector or a proxy DLL may load at any time. It writes the
//! scenes that the game loads to `injected.log`.

mod delegates {
    include!(concat!(env!("OUT_DIR"), "/injected.rs"));
}

use std::fmt::Display;
use std::fs::File;
use std::io::Write;

use delegates::SceneManager;
use il2cpp_delegates::{Recovery, Result, run_when_ready, set_error_handler};

/// Windows calls this under the loader lock, perhaps before the game has loaded its runtime. So it
/// must neither wait nor use the game.
#[unsafe(no_mangle)]
extern "system" fn DllMain(_module: usize, reason: u32, _reserved: usize) -> i32 {
    const DLL_PROCESS_ATTACH: u32 = 1;
    if reason != DLL_PROCESS_ATTACH {
        return 1;
    }
    set_error_handler(|error| {
        log(error);
        Recovery::ReturnDefault
    });
    run_when_ready(start)
        .inspect_err(|error| log(error))
        .is_ok()
        .into()
}

/// Runs on the game's main thread, once the runtime is ready.
fn start() -> Result<()> {
    let log_scene = |scene: delegates::Scene, _| log(format!("now in scene {}", scene.handle));
    // The DLL stays in memory until the game exits, so it never needs to unsubscribe.
    SceneManager::scene_loaded().subscribe(log_scene)?.detach();
    log("started");
    Ok(())
}

/// A game has no console, so the log is a file in the game's current folder.
fn log(line: impl Display) {
    let file = File::options()
        .create(true)
        .append(true)
        .open("injected.log");
    // There is nowhere to report that the log cannot be written.
    let _ = file.and_then(|mut file| writeln!(file, "{line}"));
}

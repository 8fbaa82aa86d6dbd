//! Logs the scenes that the game loads.

mod loader;
mod log;
#[cfg(test)]
mod tests;

mod delegates {
    include!(concat!(env!("OUT_DIR"), "/delegates.rs"));
}

use std::sync::Mutex;

use delegates::{LoadSceneMode, Scene, SceneManager};
use il2cpp_delegates::{Result, Subscription};
use log::log;

/// Runs once, when the game is up. The subscriptions last until the mod is unloaded.
fn start() -> Result<Vec<Subscription>> {
    let scene_loaded = SceneManager::scene_loaded();

    // A handler is a plain function that `delegates.toml` lists.
    let handler = scene_loaded.add(&delegates::log_scene()?)?;

    // A closure owns its state, which is dropped after the game lets go of the delegate.
    let history = Mutex::new(Vec::new());
    let closure = scene_loaded.subscribe(move |scene, _| {
        let mut history = history.lock().unwrap();
        history.push(scene.handle);
        log(format!("scenes so far: {history:?}"));
    })?;

    Ok(vec![handler, closure])
}

fn log_scene(scene: Scene, mode: LoadSceneMode) {
    if mode == LoadSceneMode::Single {
        log(format!("now in scene {}", scene.handle));
    } else if let Ok(count) = SceneManager::scene_count() {
        // Unity strips the members that a game does not use, so this mod can do without this one.
        log(format!("{count} scenes are open"));
    }
}

//! Raises Unity's events, on the host or on a real runtime.

use il2cpp_delegates::Result;
use il2cpp_delegates::common::Action;
use il2cpp_delegates_fixtures::stand_ins;
use il2cpp_delegates_game::{self as game, Word, word};
use il2cpp_delegates_host::{self as host, harness};

use crate::delegates::{Application, LoadSceneMode, Scene, SceneLoaded, SceneManager};

pub fn boot() {
    host::start();
    stand_ins::declare();
    if !harness::is_real() {
        host::declare(concat!(env!("CARGO_MANIFEST_DIR"), "/delegates.toml"));
        host::class::<SceneManager>().static_event::<SceneLoaded>("sceneLoaded");
        host::class::<Application>().static_event::<Action>("quitting");
    }
}

/// Returns the subscribers of `Application.quitting`.
pub fn quitting() -> Action {
    let delegate = subscribers(game::class_of::<Application>(), "quitting");
    Action::from_object(game::root::<Action>(delegate)).unwrap()
}

/// Returns the subscribers of `SceneManager.sceneLoaded`, if it has any.
fn scene_loaded() -> Option<SceneLoaded> {
    let delegate = subscribers(game::class_of::<SceneManager>(), "sceneLoaded");
    SceneLoaded::from_object(game::root::<SceneLoaded>(delegate)).ok()
}

/// Raises `sceneLoaded`, and catches what its subscribers throw.
pub fn load_scene(handle: i32) -> Result<()> {
    scene_loaded().map_or(Ok(()), |all| {
        all.invoke(Scene { handle }, LoadSceneMode::Single)
    })
}

/// Raises `quitting` as the game's compiled code does, and catches nothing.
pub extern "C-unwind" fn quit() {
    game::call_compiled(word(quitting()), &[]);
}

/// Returns the delegate in the field of a static event, or 0.
fn subscribers(class: Word, event: &str) -> Word {
    game::peek(game::field(class, 0, event))
}

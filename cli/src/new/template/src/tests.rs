//! Tests the mod on a desktop. The tests play the game's part on the host, which imitates IL2CPP.

use il2cpp_delegates::common::Action;
use il2cpp_delegates::members::Static;
use il2cpp_delegates::{Error, Result};
use il2cpp_delegates_host as host;

use crate::delegates::{Application, LoadSceneMode, Scene, SceneManager};
use crate::{loader, log};

fn load_scene(handle: i32, mode: LoadSceneMode) -> Result<()> {
    host::raise(SceneManager::scene_loaded(), (Scene { handle }, mode))
}

#[test]
fn logs_scenes_until_the_game_quits() -> Result<()> {
    host::declare("delegates.toml");
    loader::late_load();

    load_scene(7, LoadSceneMode::Single)?;
    assert_eq!(log::take(), ["now in scene 7", "scenes so far: [7]"]);

    host::collect();
    host::set(SceneManager::SCENE_COUNT, &Static, 2);
    load_scene(8, LoadSceneMode::Additive)?;
    assert_eq!(log::take(), ["2 scenes are open", "scenes so far: [7, 8]"]);

    host::raise(Application::quitting(), ())?;
    load_scene(9, LoadSceneMode::Single)?;
    assert!(log::take().is_empty());
    Ok(())
}

#[test]
fn logs_a_failure_and_throws_nothing() -> Result<()> {
    host::start();
    loader::log_failures();

    Action::new(|| Err::<(), _>(Error::new("no save file")))?.invoke()?;
    assert_eq!(log::take(), ["a callback failed: no save file"]);
    Ok(())
}

//! Runs a frame in which the jobs and the futures of several mods fail.

use il2cpp_delegates_fixtures::player::Player;

use crate::library::Library;

/// Each mod's error handler must be the one that counts failures.
pub fn run(mods: &[Library]) {
    // SAFETY: the probe exports both of the functions that are named below with this signature.
    let call =
        |library: &Library, name| unsafe { library.symbol::<extern "C" fn() -> usize>(name)() };
    let player = Player::start();
    mods.iter().for_each(|it| _ = call(it, c"take_failures"));
    let due = Vec::from_iter(mods.iter().map(|it| call(it, c"fail_in_the_next_frame")));
    assert_eq!(player.posted(), mods.len());
    player.frame();
    let heard = Vec::from_iter(mods.iter().map(|it| call(it, c"take_failures")));
    assert_eq!(heard, due);
}

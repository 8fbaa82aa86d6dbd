//! The live heap against which every row is timed.

use il2cpp_delegates::SafePtr;
use il2cpp_delegates_game::{self as game, api};
use il2cpp_delegates_host::collect;

pub const LIVE_HEAP: usize = 64 << 20;

/// Fills the managed heap with small live objects, so that a collection costs what it would in a
/// game.
pub fn fill() -> Vec<SafePtr> {
    let class = game::class("System.Object");
    let mut shelves = Vec::new();
    loop {
        for _ in 0..128 {
            let shelf = api::array_new(class, 1024);
            for index in 0..1024 {
                let element = game::element(shelf, index);
                api::gc_wbarrier_set_field(shelf, element, api::array_new(class, 4));
            }
            shelves.push(game::root(shelf));
        }
        collect();
        if api::gc_get_used_size() as usize >= LIVE_HEAP {
            return shelves;
        }
    }
}

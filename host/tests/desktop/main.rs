//! Tests the API that the host offers to a mod's own desktop tests.

mod delegates {
    include!(concat!(env!("OUT_DIR"), "/delegates.rs"));
}

mod jukebox {
    include!(concat!(env!("OUT_DIR"), "/members.rs"));
}

mod engine;
mod game;
mod manual;
mod members;

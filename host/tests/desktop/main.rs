//! Tests the API that the host offers to a mod's own desktop tests.

mod delegates {
    include!(concat!(env!("OUT_DIR"), "/delegates.rs"));
}

mod game;
mod manual;

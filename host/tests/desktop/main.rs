//! An author's desktop tests.

mod delegates {
    include!(concat!(env!("OUT_DIR"), "/delegates.rs"));
}

mod game;
mod manual;

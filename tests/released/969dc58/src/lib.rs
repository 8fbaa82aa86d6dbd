//! A mod as its author wrote it: a module for each file of declarations, and the handlers.

// This file is never edited, so a later lint must not ask for a change.
#![allow(warnings, clippy::all)]

pub mod handlers;
pub mod math;

pub mod engine {
    include!(concat!(env!("OUT_DIR"), "/engine.rs"));

    fn refusal() -> il2cpp_delegates::Result<()> {
        Err(il2cpp_delegates::Error::new("refused by the handler"))
    }
}

pub mod game {
    include!(concat!(env!("OUT_DIR"), "/game.rs"));
}

pub mod names {
    include!(concat!(env!("OUT_DIR"), "/names.rs"));
}

pub mod built_in {
    include!(concat!(env!("OUT_DIR"), "/built_in.rs"));
}

pub mod wrong {
    include!(concat!(env!("OUT_DIR"), "/wrong.rs"));
}

pub mod dumped {
    include!(concat!(env!("OUT_DIR"), "/from_dump.rs"));
}

//! The stand-in through its C API alone, with hand-made records.

mod behaviour;
mod child;
mod record;
mod strictness;

//! The stand-in through its C API alone, with hand-made records.

mod behaviour;
mod raw;
mod strictness;

//! Tests the host through its C API alone, with hand-made records.

mod behaviour;
mod child;
mod record;
mod strictness;

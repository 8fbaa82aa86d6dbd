//! Tests types that come from a `dump.cs`.

mod dialects;
mod fixture;
mod namesakes;
mod nesting;
mod obfuscation;
mod sample;
#[path = "../support/mod.rs"]
mod support;

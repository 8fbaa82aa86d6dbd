//! The classes of .NET and Unity that `engine.toml` declares.
//!
//! No pointer dereferences to them. Reach their members through `Receiver::view`.

include!(concat!(env!("OUT_DIR"), "/engine.rs"));

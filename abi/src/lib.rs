//! What the generator, the runtime crate and the host of `il2cpp-delegates` must agree on.
//!
//! - [`description`] is the format in which the generator describes a type.
//! - [`convention`] has the rules for how each platform passes values.
//! - [`overlap`] decides when a struct may have fields that its declaration lacks.
//!
//! Do not depend on this crate. It has no stable API, and the other crates pin its exact version.

#![no_std]
#![forbid(unsafe_code)]
// This code is linked into every mod, where each possible panic costs a message and a location.
#![deny(clippy::indexing_slicing, clippy::string_slice)]

pub mod convention;
pub mod description;
pub mod overlap;

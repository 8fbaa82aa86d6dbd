//! Runs the Rust in the manual's pages as doctests.

#[cfg(doctest)]
#[doc = include_str!("../docs/other-bindings.md")]
struct OtherBindings;

#[cfg(doctest)]
#[doc = include_str!("../docs/quest.md")]
struct Quest;

#[cfg(doctest)]
#[doc = include_str!("../docs/lifetimes.md")]
struct Lifetimes;

#[cfg(doctest)]
#[doc = include_str!("../docs/errors.md")]
struct Errors;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

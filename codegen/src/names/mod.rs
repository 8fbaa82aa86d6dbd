//! Chooses the Rust names of generated items.
//!
//! Each type has two names. Its *flat name* is short, and depends on which other names the file
//! has. Its *path* depends only on the type's own C# name. Authors write both in their code, so the
//! rules must not change. `docs/delegates-toml.md` states them.

mod flat;
mod members;
mod paths;

pub(crate) use flat::{Names, member, short};
pub(crate) use members::{Functions, functions_of, usual_name};
pub(crate) use paths::{Module, TypePath};

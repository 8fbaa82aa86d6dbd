//! Shorthands for the generator's tests.

#![allow(dead_code, reason = "each test binary uses its own share")]

use std::fs;
use std::path::{Path, PathBuf};

use il2cpp_delegates_build::Builder;

/// Relative, so that snapshots do not depend on the checkout. Tests run in the package's folder.
pub fn fixture(name: &str) -> PathBuf {
    Path::new("tests/fixtures").join(name)
}

/// A builder for `text`, as if it stood beside the fixtures.
pub fn builder(text: &str) -> Builder {
    Builder::from_text(fixture("delegates.toml"), text)
}

#[track_caller]
pub fn code(text: &str) -> String {
    builder(text).generate().unwrap().code().to_owned()
}

#[track_caller]
pub fn errors(text: &str) -> String {
    builder(text)
        .check()
        .expect_err("the declarations are accepted")
        .to_string()
}

/// The descriptions of the delegates in `text`, and then of its types.
#[track_caller]
pub fn descriptions(text: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(fixture("dump.cs"), folder.path().join("dump.cs")).unwrap();
    fs::write(folder.path().join("delegates.toml"), text).unwrap();
    il2cpp_delegates_build::__descriptions(&folder.path().join("delegates.toml")).unwrap()
}

/// A file with one delegate, known by its type alone.
pub fn delegate(ty: &str) -> String {
    format!("[delegates]\nD = '''{ty}'''\n")
}

/// A file with one delegate of this signature.
pub fn signature(signature: &str) -> String {
    format!("[delegates]\nD = {{ type = 'Game.Callback', signature = '''{signature}''' }}\n")
}

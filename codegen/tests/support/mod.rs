//! Helpers for the generator's tests.

#![allow(dead_code, reason = "no test binary uses all of these helpers")]

pub mod paths;

use std::fs;
use std::path::{Path, PathBuf};

use il2cpp_delegates_build::Builder;

/// Returns the path of a fixture. The path is relative to the package's folder, where tests run, so
/// that snapshots do not depend on the location of the checkout.
pub fn fixture(name: &str) -> PathBuf {
    Path::new("tests/fixtures").join(name)
}

/// Returns a builder that treats `text` as a file in the folder of the fixtures.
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

/// Returns the descriptions of the delegates in `text`, followed by those of its types.
#[track_caller]
pub fn descriptions(text: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(fixture("dump.cs"), folder.path().join("dump.cs")).unwrap();
    fs::write(folder.path().join("delegates.toml"), text).unwrap();
    il2cpp_delegates_build::__descriptions(&folder.path().join("delegates.toml")).unwrap()
}

/// Returns a file that declares one delegate by its type alone.
pub fn delegate(ty: &str) -> String {
    format!("[delegates]\nD = '''{ty}'''\n")
}

/// Returns a file that declares one delegate with this signature.
pub fn signature(signature: &str) -> String {
    format!("[delegates]\nD = {{ type = 'Game.Callback', signature = '''{signature}''' }}\n")
}

//! An author's folder, in which the tests run the command.

use std::fs;
use std::io::{Cursor, Read};
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use zip::ZipArchive;

use crate::elf;

/// The fields of `[package]` that the command requires, apart from the name.
pub const REQUIRED: &str = "version = '1.2.3'\nauthors = ['A']";

pub struct Project(TempDir);

impl Project {
    /// Returns a folder that holds only `libdemo.so`.
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("Größe 模组 ").tempdir();
        let project = Self(folder.unwrap());
        project.write("libdemo.so", elf::android_library());
        project
    }

    /// Returns the package `demo`, with these lines in `[package]` and `[package.metadata.qmod]`.
    pub fn with(fields: &str, settings: &str) -> Self {
        let project = Self::new();
        let rest = format!("{fields}\n[package.metadata.qmod]\n{settings}\n[workspace]");
        project.add_package(".", "demo", &rest);
        project
    }

    /// Adds a `cdylib` package. `rest` continues its table `[package]`.
    pub fn add_package(&self, folder: &str, name: &str, rest: &str) {
        let manifest = format!("lib.crate-type = ['cdylib']\n[package]\nname = '{name}'\n{rest}");
        self.write(&format!("{folder}/Cargo.toml"), manifest);
        self.write(&format!("{folder}/src/lib.rs"), "");
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn command(&self, folder: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_il2cpp-delegates"));
        command.current_dir(self.path(folder));
        command
    }

    /// Runs `qmod` in `folder`, with paths that start at the project's root. Returns the command's
    /// standard error if it fails.
    pub fn run(&self, folder: &str, library: &str, output: &str) -> Result<(), String> {
        let mut command = self.command(folder);
        command.arg("qmod").arg(self.path(library));
        let outcome = command.arg("--output").arg(self.path(output)).output();
        let outcome = outcome.unwrap();
        let errors = String::from_utf8(outcome.stderr).unwrap();
        if outcome.status.success() {
            assert!(outcome.stdout.starts_with(b"Packed ") && errors.is_empty());
            return Ok(());
        }
        assert_eq!(outcome.status.code(), Some(1), "{errors}");
        assert!(outcome.stdout.is_empty());
        Err(errors)
    }

    /// Packs the library as `out.qmod`, checks the archive's files, and returns its `mod.json`.
    #[track_caller]
    pub fn pack(&self, folder: &str, library: &str) -> Value {
        self.run(folder, library, "out.qmod").unwrap();
        let mut archive = ZipArchive::new(Cursor::new(self.read("out.qmod"))).unwrap();
        assert_eq!(archive.len(), 2);
        let mut contents = |name| {
            let (mut file, mut bytes) = (archive.by_name(name).unwrap(), Vec::new());
            file.read_to_end(&mut bytes).unwrap();
            bytes
        };
        let name = library.rsplit('/').next().unwrap();
        assert_eq!(contents(name), self.read(library));
        // This also refuses a byte order mark, as the format does.
        serde_json::from_slice(&contents("mod.json")).unwrap()
    }

    /// Checks that the error holds each of `parts`, and that an earlier output survives.
    #[track_caller]
    pub fn assert_refused(&self, folder: &str, library: &str, parts: &[&str]) {
        self.write("out.qmod", "earlier");
        let errors = self.run(folder, library, "out.qmod").unwrap_err();
        assert!(parts.iter().all(|it| errors.contains(it)), "{errors}");
        assert_eq!(self.read("out.qmod"), b"earlier");
    }
}

//! Checks that the frozen copies of past releases are unedited and still run.
//!
//! Each folder beside this file is named after a release, and holds what an author could write
//! against that release: programs, declarations, command lines and a saved size report. If one of
//! its tests fails, a change has broken that author's mod, so fix the change and not the test.
//!
//! ```sh
//! cargo test -p released-969dc58                              # the three libraries
//! cargo test -p il2cpp-delegates-cli --test released-969dc58  # the command line
//! ```
//!
//! With `IL2CPP_LIBRARY` and `IL2CPP_DATA` set, the first command runs on that real runtime, and
//! reports the tests that need the host as ignored. The runtime must be of Unity 2022 or later,
//! because the programs use generic delegate types that no game has compiled.
//!
//! A frozen folder turns off rustfmt and lints, since it could never obey a new rule. It takes its
//! dependencies from the workspace, so the crates can move without an edit to the folder.
//!
//! To freeze a later release, give it a new folder, a row in [`RELEASES`], and a `[[test]]` entry in
//! `cli/Cargo.toml`.

use std::fs;
use std::path::Path;

use sha2::{Digest, Sha256};

/// Each release's folder and its checksum. Rows are added, and never changed.
const RELEASES: [(&str, &str); 1] = [(
    "969dc58",
    "b401b1d29bd1f0d19a9de132c4b84a1429b72bae691a73d14a4642b360d86575",
)];

const FOLDERS: &str = "tests/released";

/// Adds the path of every file under `root/folder` to `paths`, relative to `root`.
fn list_files(root: &Path, folder: &str, paths: &mut Vec<String>) {
    for entry in fs::read_dir(root.join(folder)).unwrap() {
        let entry = entry.unwrap();
        let path = format!("{folder}/{}", entry.file_name().display());
        match entry.path().is_dir() {
            true => list_files(root, &path, paths),
            false => paths.push(path),
        }
    }
}

/// Returns what `find . -type f | LC_ALL=C sort | xargs sha256sum | sha256sum` prints in `root`.
fn checksum(root: &Path) -> String {
    let mut paths = Vec::new();
    list_files(root, ".", &mut paths);
    paths.sort();
    let mut listing = Sha256::new();
    for path in paths {
        let digest = Sha256::digest(fs::read(root.join(&path)).unwrap());
        listing.update(format!("{digest:x}  {path}\n"));
    }
    format!("{:x}", listing.finalize())
}

#[test]
fn no_frozen_folder_was_edited() {
    for (release, expected) in RELEASES {
        let folder = Path::new(FOLDERS).join(release);
        assert_eq!(
            checksum(&folder),
            expected,
            "a file in `{}` was changed, added or removed; the folder is frozen, so undo that",
            folder.display()
        );
    }
}

#[test]
fn every_folder_has_a_checksum() {
    for entry in fs::read_dir(FOLDERS).unwrap() {
        let path = entry.unwrap().path();
        let is_listed = RELEASES.iter().any(|(release, _)| path.ends_with(release));
        assert!(
            is_listed || path.is_file(),
            "`{}` has no row in `RELEASES`",
            path.display()
        );
    }
}

/// Cargo would silently stop running a folder's tests if a manifest no longer named the folder.
#[test]
fn the_workspace_runs_every_folder() {
    let workspace = fs::read_to_string("Cargo.toml").unwrap();
    assert!(
        workspace.contains(&format!("\"{FOLDERS}/*\"")),
        "`Cargo.toml` does not list `{FOLDERS}/*` as members"
    );
    let cli = fs::read_to_string("cli/Cargo.toml").unwrap();
    for (release, _) in RELEASES {
        let test = format!("../{FOLDERS}/{release}/cli/main.rs");
        assert!(
            cli.contains(&format!("\npath = \"{test}\"")),
            "`cli/Cargo.toml` does not list `{test}` as a test"
        );
    }
}

//! Asks Cargo about the mod's package. Cargo resolves the fields that a workspace hands down.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// The workspace that holds the working directory. A lone package is a workspace too.
pub struct Workspace {
    metadata: Metadata,
    /// The nearest `Cargo.toml` in or above the working directory.
    nearest_manifest: PathBuf,
}

/// The output of `cargo metadata`.
#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
    workspace_root: PathBuf,
}

/// The output of `cargo locate-project`.
#[derive(Deserialize)]
struct Location {
    root: PathBuf,
}

#[derive(Deserialize)]
pub struct Package {
    pub name: String,
    pub version: semver::Version,
    pub authors: Vec<String>,
    pub description: Option<String>,
    /// The table `[package.metadata]`, or null.
    pub metadata: serde_json::Value,
    pub manifest_path: PathBuf,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Target {
    name: String,
    crate_types: Vec<String>,
}

impl Workspace {
    pub fn ask_cargo() -> Result<Self> {
        let location: Location = cargo(&["locate-project"])?;
        Ok(Self {
            metadata: cargo(&["metadata", "--no-deps", "--format-version=1"])?,
            nearest_manifest: location.root,
        })
    }

    pub fn root_manifest(&self) -> PathBuf {
        self.metadata.workspace_root.join("Cargo.toml")
    }

    /// Returns the package that describes the library with this file name.
    ///
    /// That is the package of the working directory. In the root of a workspace that has no package
    /// there, it is the member that builds a library of this name.
    pub fn package_of(&self, library: &str) -> Result<&Package> {
        let packages = || self.metadata.packages.iter();
        let nearest = packages().find(|it| it.manifest_path == self.nearest_manifest);
        let builders = Vec::from_iter(packages().filter(|it| it.builds(library)));
        match (nearest, &builders[..]) {
            (Some(nearest), [other, ..]) if !nearest.builds(library) => bail!(
                "`{library}` is the library of the package `{}`, but this folder belongs to `{}`; \
                 run the command beside `{}`",
                other.name,
                nearest.name,
                other.manifest_path.display()
            ),
            (Some(package), _) | (None, &[package]) => Ok(package),
            (None, _) => bail!(
                "`{}` has no [package], and {} of its members build a `{library}`; run the command \
                 in the mod's own folder",
                self.nearest_manifest.display(),
                builders.len()
            ),
        }
    }
}

impl Package {
    fn builds(&self, library: &str) -> bool {
        self.targets.iter().any(|target| {
            target.crate_types.iter().any(|it| it == "cdylib")
                && format!("lib{}.so", target.name) == library
        })
    }
}

/// Runs Cargo in the working directory, and parses the JSON that it prints.
fn cargo<T: DeserializeOwned>(arguments: &[&str]) -> Result<T> {
    // Cargo sets this variable for the programs that it starts.
    let program = env::var_os("CARGO").unwrap_or_else(|| "cargo".into());
    let output = Command::new(&program).args(arguments).output();
    let output = output.with_context(|| {
        let program = program.display();
        format!("cannot run `{program}`, which is needed to read the mod's Cargo.toml")
    })?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "Cargo cannot read the mod's Cargo.toml. It says:\n{}",
        errors.trim_end()
    );
    serde_json::from_slice(&output.stdout)
        .with_context(|| format!("cannot understand the output of `cargo {}`", arguments[0]))
}

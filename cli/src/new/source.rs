//! Where a new mod takes the il2cpp-delegates crates from.

use std::fmt;
use std::path::{self, Component, Path, PathBuf};

use anyhow::{Context, bail, ensure};
use toml_writer::ToTomlValue;

use super::dependency_path;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const GIT_SCHEMES: &[&str] = &["https", "http", "ssh", "git", "file"];

pub enum Source {
    Registry,
    Checkout(PathBuf),
    Git(String),
}

impl Source {
    /// Interprets `--source`. A checkout is checked now, but a URL is not fetched until Cargo
    /// builds the mod.
    pub fn find(text: Option<&str>) -> anyhow::Result<Self> {
        let Some(text) = text else {
            return Self::of_command(Path::new(env!("CARGO_MANIFEST_DIR")));
        };
        // The one letter in `C://folder` is a drive, and not a scheme.
        if let Some((scheme, rest)) = text.split_once("://").filter(|it| it.0.len() != 1) {
            ensure!(
                GIT_SCHEMES.contains(&scheme) && !rest.is_empty(),
                "{text:?} is not a git URL: it needs one of the schemes {}, and then an address",
                GIT_SCHEMES.join(", ")
            );
            ensure!(
                !text.contains(char::is_control),
                "{text:?} is not a git URL: it holds a control character"
            );
            return Ok(Self::Git(text.to_owned()));
        }
        let checkout = Path::new(text);
        if !checkout.is_dir() {
            // Recognise git's short form for SSH, `user@host:path`, which Cargo does not accept.
            if let Some((host, path)) = text.split_once(':').filter(|it| it.0.contains('@')) {
                bail!("Cargo needs a full URL: write `ssh://{host}/{path}`");
            }
            bail!("`{text}` is neither a folder nor a git URL");
        }
        Self::checkout(checkout)
    }

    /// Returns the source that this command was built from, given its package's folder. That source
    /// is known to have the crates at this version, which crates.io may not.
    fn of_command(package: &Path) -> anyhow::Result<Self> {
        // A checkout has the package in `cli`. Cargo unpacks a registry's package into a folder
        // that is named after the package.
        match package.parent().filter(|_| package.ends_with("cli")) {
            Some(checkout) => Self::checkout(checkout).context(
                "the checkout that this command was built from is gone, so give `--source`",
            ),
            None => Ok(Self::Registry),
        }
    }

    fn checkout(folder: &Path) -> anyhow::Result<Self> {
        for manifest in ["Cargo.toml", "codegen/Cargo.toml", "host/Cargo.toml"] {
            ensure!(
                folder.join(manifest).is_file(),
                "`{}` is not a checkout of il2cpp-delegates: it has no {manifest}",
                folder.display()
            );
        }
        // `C:folder` starts at the working directory of a drive, which a manifest cannot refer to.
        let names_drive = matches!(folder.components().next(), Some(Component::Prefix(_)));
        Ok(Self::Checkout(match names_drive && folder.is_relative() {
            true => path::absolute(folder)?,
            false => folder.to_owned(),
        }))
    }

    /// Returns the TOML value of a dependency on one of the crates. `folder` is where a checkout
    /// has that crate.
    pub fn dependency(&self, folder: &str) -> String {
        match self {
            Self::Registry => VERSION.to_toml_value(),
            Self::Git(url) => format!("{{ git = {} }}", url.to_toml_value()),
            Self::Checkout(checkout) => {
                let path = dependency_path::spell(&checkout.join(folder));
                format!("{{ path = {} }}", path.to_toml_value())
            }
        }
    }

    /// Returns the arguments with which the mod's workflow runs `cargo install` for this command.
    ///
    /// For a checkout or a git URL, the workflow asks Cargo where the mod's copy of the library is.
    /// The command then comes from the same commit as the library, and the text of `--source` never
    /// becomes part of a shell script.
    pub fn install_arguments(&self) -> String {
        const CHECKOUT: &str = r#"--path "$(cargo metadata --format-version 1 | jq -r '.packages[] | select(.name == "il2cpp-delegates") | .manifest_path | rtrimstr("Cargo.toml")')cli""#;
        match self {
            Self::Registry => format!("il2cpp-delegates-cli@{VERSION}"),
            Self::Checkout(_) | Self::Git(_) => CHECKOUT.to_owned(),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Registry => f.write_str("crates.io"),
            Self::Checkout(checkout) => write!(f, "`{}`", checkout.display()),
            Self::Git(url) => write!(f, "`{url}`"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_packaged_command_uses_the_packages_of_its_version() {
        let package = format!("registry/il2cpp-delegates-cli-{VERSION}");
        let source = Source::of_command(Path::new(&package)).unwrap();
        for folder in ["", "codegen", "host"] {
            assert_eq!(source.dependency(folder), format!("\"{VERSION}\""));
        }
    }

    #[test]
    fn a_command_whose_checkout_is_gone_asks_for_a_source() {
        let error = Source::of_command(Path::new("moved/cli")).err().unwrap();
        let message = format!("{error:#}");
        assert!(message.contains("give `--source`"), "{message}");
        assert!(message.contains("`moved` is not a checkout"), "{message}");
    }
}

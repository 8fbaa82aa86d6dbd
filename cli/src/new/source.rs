//! Where a new mod takes the il2cpp-delegates crates from.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use toml_writer::ToTomlValue;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const GIT_SCHEMES: &[&str] = &["https", "http", "ssh", "git", "file"];

pub enum Source {
    Registry,
    Checkout(PathBuf),
    Git(String),
}

impl Source {
    /// Reads `--source`. A checkout is checked now; a URL is left for Cargo to fetch.
    pub fn find(text: Option<&str>) -> anyhow::Result<Self> {
        let Some(text) = text else {
            return Ok(Self::Registry);
        };
        if let Some((scheme, rest)) = text.split_once("://") {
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
            // Git's short form for SSH, which Cargo does not take.
            if let Some((host, path)) = text.split_once(':').filter(|it| it.0.contains('@')) {
                bail!("Cargo needs a full URL: write `ssh://{host}/{path}`");
            }
            bail!("`{text}` is neither a folder nor a git URL");
        }
        for manifest in ["Cargo.toml", "codegen/Cargo.toml", "host/Cargo.toml"] {
            ensure!(
                checkout.join(manifest).is_file(),
                "`{text}` is not a checkout of il2cpp-delegates: it has no {manifest}"
            );
        }
        Ok(Self::Checkout(checkout.to_owned()))
    }

    /// The TOML value for the crate that a checkout has in `folder`.
    pub fn dependency(&self, folder: &str) -> String {
        match self {
            Self::Registry => VERSION.to_toml_value(),
            Self::Git(url) => format!("{{ git = {} }}", url.to_toml_value()),
            Self::Checkout(checkout) => {
                // The mod is one folder down. Joining leaves an absolute path as it is.
                let path = Path::new("..").join(checkout).join(folder);
                let path = PathBuf::from_iter(path.components());
                format!("{{ path = {} }}", path.to_string_lossy().to_toml_value())
            }
        }
    }

    /// What the workflow passes to `cargo install` to get this command. It asks Cargo where the
    /// source is, so the commit is the mod's own and the author's text stays out of the script.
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

//! Makes `mod.json`, the file in a `.qmod` that describes the mod to an installer.

use anyhow::{Result, ensure};
use semver::Version;
use serde::Serialize;

use super::cargo::Package;
use super::settings::Settings;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ModJson<'a> {
    #[serde(rename = "_QPVersion")]
    format_version: &'static str,
    name: &'a str,
    /// The format forbids white space here, and Cargo forbids it in a package's name.
    id: &'a str,
    author: String,
    /// The format requires a semantic version, as Cargo does.
    version: &'a Version,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    package_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    package_version: Option<&'a str>,
    /// Without this field, QuestPatcher assumes an older loader.
    modloader: &'static str,
    #[serde(flatten)]
    files: Files<'a>,
}

#[derive(Serialize)]
enum Files<'a> {
    /// These are installed in the loader's folder `early_mods`.
    #[serde(rename = "modFiles")]
    Early([&'a str; 1]),
    /// These are installed in the loader's folder `mods`.
    #[serde(rename = "lateModFiles")]
    Late([&'a str; 1]),
}

impl<'a> ModJson<'a> {
    /// Describes a package whose library has this file name. An error lists every faulty field.
    pub fn new(package: &'a Package, library: &'a str) -> Result<Self> {
        let mut problems = Vec::new();
        problems.extend(version_problem(&package.version));
        problems.extend(authors_problem(&package.authors));
        let settings = Settings::read(&package.metadata, &mut problems);
        ensure!(
            problems.is_empty(),
            "cannot describe the mod from `{}`:\n  {}",
            package.manifest_path.display(),
            problems.join("\n  ")
        );
        let authors = package.authors.iter().map(|it| without_address(it));
        // A string that spans lines in `Cargo.toml` has the line endings of the checkout.
        let description = package.description.as_deref();
        let description = description.map(|it| it.trim().replace("\r\n", "\n"));
        Ok(Self {
            format_version: "1.2.0",
            name: settings.name.unwrap_or(&package.name),
            id: &package.name,
            author: Vec::from_iter(authors).join(", "),
            version: &package.version,
            description,
            package_id: settings.game_package,
            package_version: settings.game_version,
            modloader: "Scotland2",
            files: match settings.early {
                true => Files::Early([library]),
                false => Files::Late([library]),
            },
        })
    }

    pub fn to_text(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self)? + "\n")
    }
}

fn version_problem(version: &Version) -> Option<String> {
    // Cargo reports a missing version as 0.0.0.
    if *version == Version::new(0, 0, 0) {
        return Some("`package.version` is missing or 0.0.0: give one such as \"0.1.0\"".into());
    }
    let largest = version.major.max(version.minor).max(version.patch);
    i32::try_from(largest).is_err().then(|| {
        let limit = i32::MAX;
        format!("`package.version` holds {largest}: QuestPatcher reads numbers only up to {limit}")
    })
}

fn authors_problem(authors: &[String]) -> Option<String> {
    if authors.is_empty() {
        return Some("`package.authors` is missing or empty: add `authors = [\"NAME\"]`".into());
    }
    let nameless = authors.iter().find(|it| without_address(it).is_empty())?;
    Some(format!(
        "`package.authors` holds {nameless:?}, which has no name"
    ))
}

/// Turns Cargo's `Name <address>` into `Name`, because installers show the author to players.
fn without_address(author: &str) -> &str {
    let author = author.trim();
    match author.strip_suffix('>').and_then(|it| it.rsplit_once('<')) {
        Some((name, address)) if address.contains('@') => name.trim_end(),
        _ => author,
    }
}

//! Reads the table `[package.metadata.qmod]` of a mod's `Cargo.toml`.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

const TABLE: &str = "package.metadata.qmod";

#[derive(Default)]
pub struct Settings<'a> {
    /// The name that installers show, if it is not the package's.
    pub name: Option<&'a str>,
    pub game_package: Option<&'a str>,
    pub game_version: Option<&'a str>,
    /// Whether the library goes in the loader's folder `early_mods`, and not in `mods`.
    pub early: bool,
}

impl<'a> Settings<'a> {
    /// Reads the table from `[package.metadata]`, and adds a sentence to `problems` for each fault.
    ///
    /// The table is required even if it is empty. Otherwise a misspelt heading would silently give
    /// a mod that claims to suit every game.
    pub fn read(metadata: &'a Value, problems: &mut Vec<String>) -> Self {
        let mut settings = Self::default();
        let Some(table) = metadata["qmod"].as_object() else {
            problems.push(format!(
                "the table `[{TABLE}]` is missing: add it, even if you leave it empty"
            ));
            return settings;
        };
        for (key, value) in table {
            if let Err(problem) = settings.set(key, value) {
                problems.push(format!("`{TABLE}.{}` {problem}", key.escape_debug()));
            }
        }
        if table.contains_key("game-version") && !table.contains_key("game-package") {
            problems.push(format!(
                "`{TABLE}.game-package` is missing: `game-version` needs it to say which game"
            ));
        }
        settings
    }

    fn set(&mut self, key: &str, value: &'a Value) -> Result<()> {
        match key {
            "name" => self.name = Some(text(value)?),
            "game-package" => self.game_package = Some(android_package(text(value)?)?),
            "game-version" => self.game_version = Some(exact_version(text(value)?)?),
            "early" => {
                let early = value.as_bool();
                self.early = early.with_context(|| format!("is {value}: write true or false"))?;
            }
            _ => bail!("is unknown: the keys are `name`, `game-package`, `game-version`, `early`"),
        }
        Ok(())
    }
}

fn text(value: &Value) -> Result<&str> {
    let text = value.as_str();
    let text = text.with_context(|| format!("is {value}: write a string, in quotes"))?;
    ensure!(!text.trim().is_empty(), "is empty: fill it in or remove it");
    Ok(text)
}

/// Applies Android's rule for an application's ID.
fn android_package(text: &str) -> Result<&str> {
    let is_word = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_alphabetic())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    };
    ensure!(
        text.contains('.') && text.split('.').all(is_word),
        "is {text:?}, which is not an Android package name such as \"com.beatgames.beatsaber\""
    );
    Ok(text)
}

/// Android allows any text as a version, and installers compare it with the game's for equality.
/// This refuses only what an author would expect to be interpreted.
fn exact_version(text: &str) -> Result<&str> {
    let is_range = text.starts_with(['^', '~', '<', '>', '=']) || text.contains('*');
    ensure!(
        !is_range && text == text.trim(),
        "is {text:?}: installers need the game's exact version, with no range and no space around it"
    );
    Ok(text)
}

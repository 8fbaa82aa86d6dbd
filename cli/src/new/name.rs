//! The name of a new mod.

/// The longest package name that crates.io accepts.
const MAX_LENGTH: usize = 64;

/// The crates that the mod itself uses. The mod cannot share a name with one of them.
const CRATES: &[&str] = &[
    "alloc",
    "core",
    "il2cpp_delegates",
    "il2cpp_delegates_build",
    "il2cpp_delegates_host",
    "libc",
    "std",
    "test",
];

/// Libraries of Android, Unity and the loader, which a mod's `libNAME.so` would be mistaken for.
const LIBRARIES: &[&str] = &[
    "android", "c", "dl", "il2cpp", "log", "m", "main", "sl2", "unity", "z",
];

/// A valid name for a mod. It needs no quoting in a path, in TOML, in YAML or in a shell command.
#[derive(Clone)]
pub struct Name(String);

impl Name {
    pub fn parse(text: &str) -> Result<Self, String> {
        let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
        if let Some(c) = text.chars().find(|&c| !is_allowed(c)) {
            return Err(format!(
                "a name cannot hold {c:?}: use ASCII letters, digits, `-` and `_`"
            ));
        }
        if !text.starts_with(|c: char| c.is_ascii_alphabetic()) {
            return Err("a name starts with a letter".to_owned());
        }
        if text.len() > MAX_LENGTH {
            return Err(format!("a name has at most {MAX_LENGTH} characters"));
        }
        let name = Self(text.to_owned());
        let library = name.library();
        if CRATES.contains(&library.as_str()) {
            return Err(format!("the mod itself uses a crate named `{library}`"));
        }
        if LIBRARIES.contains(&library.as_str()) {
            return Err(format!("the game already has a `lib{library}.so`"));
        }
        // A mod that is made on Linux may be checked out on Windows, so this holds everywhere.
        if is_windows_device(&library) {
            return Err(format!(
                "Windows reserves `{library}` for a device, so no file can have that name"
            ));
        }
        Ok(name)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The name of the crate, and the `NAME` of `libNAME.so`.
    pub fn library(&self) -> String {
        let words = self.0.split(['-', '_']).filter(|word| !word.is_empty());
        Vec::from_iter(words).join("_").to_ascii_lowercase()
    }
}

fn is_windows_device(lowercase: &str) -> bool {
    match lowercase.as_bytes() {
        b"aux" | b"con" | b"nul" | b"prn" => true,
        [port @ .., b'0'..=b'9'] => port == b"com" || port == b"lpt",
        _ => false,
    }
}

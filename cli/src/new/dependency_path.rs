//! Spells a folder's path for the `Cargo.toml` of a new mod.

use std::path::{Component, Path, Prefix};

/// Returns the path from the mod's folder to `folder`, which is given from the working directory.
///
/// The separator is always `/`, so that a relative path that was made on Windows also works in the
/// mod's workflow on Linux. That rules out Windows' verbatim form, `\\?\C:\folder`, so such a path
/// becomes an ordinary one.
pub fn spell(folder: &Path) -> String {
    // The mod's folder is one level below the working directory. `join` leaves a path that starts
    // at a root as it is.
    let path = Path::new("..").join(folder);
    let mut start = String::new();
    let mut names = Vec::new();
    for component in path.components() {
        match component {
            Component::Prefix(prefix) => {
                start = match prefix.kind() {
                    Prefix::Disk(drive) | Prefix::VerbatimDisk(drive) => {
                        format!("{}:", char::from(drive))
                    }
                    Prefix::UNC(server, share) | Prefix::VerbatimUNC(server, share) => {
                        format!("//{}/{}", server.display(), share.display())
                    }
                    // A path through a device or a volume's ID has no ordinary form.
                    Prefix::DeviceNS(_) | Prefix::Verbatim(_) => return path.display().to_string(),
                }
            }
            Component::RootDir => start.push('/'),
            name => names.push(name.as_os_str().to_string_lossy()),
        }
    }
    start + &names.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg_attr(not(windows), ignore = "only Windows parses these paths")]
    fn a_windows_path_gets_forward_slashes() {
        for (given, spelt) in [
            (r".\vendor\crates\", "../vendor/crates"),
            (r"..\crates", "../../crates"),
            (r"\crates", "/crates"),
            (r"c:\new\crates", "C:/new/crates"),
            (r"\\?\C:\new\crates", "C:/new/crates"),
            (r"\\server\share\crates", "//server/share/crates"),
            (r"\\?\UNC\server\share\crates", "//server/share/crates"),
            (r"\\?\Volume{1}\crates", r"\\?\Volume{1}\crates"),
        ] {
            assert_eq!(spell(Path::new(given)), spelt);
        }
    }
}

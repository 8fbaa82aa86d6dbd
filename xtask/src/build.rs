//! Builds a mod as an author would for release, but keeps its symbols.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::source::Mod;
use crate::workspace::{cargo, repository};

/// The Cargo configuration for a measured mod. It remaps the paths in panic messages, so that the
/// location of the checkout does not change a figure.
const CONFIG: &str = r#"
[target.'cfg(all())']
rustflags = ["-Csymbol-mangling-version=v0", "--remap-path-prefix", REMAP]

# This links without an NDK, against empty archives. The library cannot be loaded, but it is as
# large as one that can.
[target.aarch64-linux-android]
linker = "ld.lld"
rustflags = ["-Clinker-flavor=ld.lld", "-Clink-arg=-zmax-page-size=16384", "-L", STUBS]
"#;

const MANIFEST: &str = r#"
[workspace]

[package]
name = "measured"
edition = "2024"

[lib]
path = "lib.rs"
crate-type = ["cdylib"]

[dependencies]
il2cpp-delegates.path = "../../.."

[build-dependencies]
il2cpp-delegates-build.path = "../../../codegen"

[profile.release]
opt-level = "s"
lto = true
codegen-units = 1
panic = "unwind"
"#;

const BUILD_SCRIPT: &str = r#"fn main() { il2cpp_delegates_build::generate("delegates.toml"); }"#;

/// The Cargo package that each mod is written into in turn, so that the mods differ only in their
/// source.
pub struct Package(PathBuf);

impl Package {
    pub fn create() -> Result<Self> {
        let folder = repository().join("target/sizes/package");
        let stubs = folder.join("stubs");
        fs::create_dir_all(&stubs)?;
        for library in ["c", "dl", "log", "m", "unwind"] {
            fs::write(stubs.join(format!("lib{library}.a")), "!<arch>\n")?;
        }
        // A JSON string is also a TOML string.
        let remap = format!("{}=il2cpp-delegates", repository().display());
        let config = CONFIG
            .replace("REMAP", &serde_json::to_string(&remap)?)
            .replace("STUBS", &serde_json::to_string(&stubs)?);
        fs::write(folder.join("config.toml"), config)?;
        fs::write(folder.join("Cargo.toml"), MANIFEST)?;
        fs::write(folder.join("build.rs"), BUILD_SCRIPT)?;
        fs::copy(repository().join("Cargo.lock"), folder.join("Cargo.lock"))?;
        Ok(Self(folder))
    }

    pub fn build(&self, source: Mod, triple: &str, library: &Path) -> Result<()> {
        fs::write(self.0.join("delegates.toml"), source.delegates_toml())?;
        fs::write(self.0.join("lib.rs"), source.lib_rs())?;
        let status = Command::new(cargo())
            .args(["build", "--quiet", "--release", "--config=config.toml"])
            .args(["--target-dir=target", "--target", triple])
            .args(
                source
                    .is_async()
                    .then_some("--features=il2cpp-delegates/async"),
            )
            .env_remove("RUSTFLAGS")
            .current_dir(&self.0)
            .status()?;
        ensure!(status.success(), "cannot build `{source}` for {triple}");
        let built = format!("target/{triple}/release/libmeasured.so");
        fs::copy(self.0.join(built), library)?;
        Ok(())
    }
}

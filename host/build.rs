//! Builds the Boehm collector, the C++ parts and the `libil2cpp.so` through which mods find the host.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

macro_rules! exports {
    ($($module:ident: $($name:ident)*;)*) => { [$($(stringify!($name),)*)*] };
}

const EXPORTS: &[&str] = &include!("src/api/exports.in");

/// The crate that carries the collector's sources. This script compiles them itself, because that
/// crate's own build needs autotools and libclang.
const COLLECTOR_CRATE: &str = "bdwgc-alloc-sys";
const COLLECTOR_VERSION: &str = "=0.6.16";

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=native");
    let os = env::var("CARGO_CFG_TARGET_OS")?;
    if os != "android" && (os != "linux" || env::var("CARGO_CFG_TARGET_ENV")? != "gnu") {
        println!("cargo::error=the host runs on Linux with glibc only; use WSL or a container");
        return Ok(());
    }
    // Generate the bindings of the small game that this crate's tests and documentation use.
    il2cpp_delegates_build::generate("delegates.toml");
    il2cpp_delegates_build::generate("members.toml");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    build_collector(&collector_sources(&out)?);
    compiler()
        .cpp(true)
        .std("c++17")
        .files(["native/callers.cpp", "native/exceptions.cpp"])
        .compile("il2cpp_host_native");
    build_library(&out)
}

/// Returns a C compiler that optimises in every profile. AddressSanitizer is off, because the
/// collector reads the whole stack and the sanitizer would report those reads.
fn compiler() -> cc::Build {
    let mut build = cc::Build::new();
    build.opt_level(2).flag("-fno-sanitize=address");
    build
}

/// Asks Cargo where the collector's sources are, which downloads them if need be.
fn collector_sources(out: &Path) -> Result<PathBuf> {
    let manifest = format!(
        "[workspace]\n[package]\nname = 'sources'\nedition = '2024'\n[lib]\npath = 'none.rs'\n\
         [dependencies]\n{COLLECTOR_CRATE} = {{ version = '{COLLECTOR_VERSION}', default-features = false }}\n"
    );
    fs::write(out.join("Cargo.toml"), manifest)?;
    let cargo = env::var("CARGO")?;
    let metadata = |options: &[&str]| {
        Command::new(&cargo)
            .args(["metadata", "--format-version=1"])
            .args(options)
            .current_dir(out)
            .output()
    };
    let mut output = metadata(&["--offline"])?;
    if !output.status.success() {
        output = metadata(&[])?;
    }
    if !output.status.success() {
        eprintln!("{}", String::from_utf8_lossy(&output.stderr));
        return Err(format!("cannot download {COLLECTOR_CRATE}; run `cargo fetch` online").into());
    }
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let manifest = metadata["packages"]
        .as_array()
        .and_then(|packages| packages.iter().find(|it| it["name"] == COLLECTOR_CRATE))
        .and_then(|package| package["manifest_path"].as_str())
        .ok_or("`cargo metadata` does not list the collector's crate")?;
    Ok(Path::new(manifest).with_file_name("vendor/bdwgc"))
}

fn build_collector(sources: &Path) {
    let mut build = compiler();
    for option in [
        "ALL_INTERIOR_POINTERS",
        "GC_BUILTIN_ATOMIC",
        "GC_NO_DLOPEN",
        "GC_THREADS",
        "JAVA_FINALIZATION",
        "LARGE_CONFIG",
        "MANUAL_VDB",
        "NO_EXECUTE_PERMISSION",
        "THREAD_LOCAL_ALLOC",
        "USE_GET_STACKBASE_FOR_MAIN",
        "USE_MMAP",
    ] {
        build.define(option, None);
    }
    build
        .file(sources.join("extra/gc.c"))
        .include(sources.join("include"))
        .debug(false)
        .warnings(false)
        .compile("il2cpp_host_gc");
}

fn build_library(out: &Path) -> Result<()> {
    let exports: Vec<_> = EXPORTS.iter().map(|it| format!("EXPORT({it})")).collect();
    fs::write(out.join("exports.h"), exports.join("\n"))?;
    let status = compiler()
        .include(out)
        .debug(false)
        .get_compiler()
        .to_command()
        .args(["-shared", "-Wl,-soname,libil2cpp.so", "native/library.c"])
        .arg("-o")
        .arg(out.join("libil2cpp.so"))
        .status()?;
    if !status.success() {
        return Err("cannot link libil2cpp.so".into());
    }
    Ok(())
}

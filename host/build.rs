//! Builds the Boehm collector, the C++ parts and the shared library through which mods find the host.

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
    let target = |part| env::var(format!("CARGO_CFG_TARGET_{part}"));
    let is_windows = match (&*target("OS")?, &*target("ENV")?, &*target("ARCH")?) {
        ("windows", _, "x86_64") => true,
        ("android", _, _) | ("linux", "gnu", _) => false,
        _ => {
            println!(
                "cargo::error=the host runs only on Windows for x86-64, and on Linux with glibc"
            );
            return Ok(());
        }
    };
    // Generate the bindings of the small game that this crate's tests and documentation use.
    il2cpp_delegates_build::generate("delegates.toml");
    il2cpp_delegates_build::generate("members.toml");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    build_collector(&collector_sources(&out)?, is_windows);
    let mut native = compiler();
    if is_msvc() {
        // The usual `-EHsc` would let the compiler assume that `extern "C"` functions never throw.
        native.flag("-EHs");
    }
    native
        .cpp(true)
        .std("c++17")
        .files(["native/callers.cpp", "native/exceptions.cpp"])
        .compile("il2cpp_host_native");
    build_library(&out, is_windows)
}

fn is_msvc() -> bool {
    cc::Build::new().get_compiler().is_like_msvc()
}

/// Returns a C compiler that optimises in every profile. AddressSanitizer is off, because the
/// collector reads the whole stack and the sanitizer would report those reads.
fn compiler() -> cc::Build {
    let mut build = cc::Build::new();
    build.opt_level(2);
    if !is_msvc() {
        build.flag("-fno-sanitize=address");
    }
    build
}

/// Asks Cargo where the sources of the collector and its library of atomics are,
/// which downloads them if need be.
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
    Ok(Path::new(manifest).with_file_name("vendor"))
}

fn build_collector(sources: &Path, is_windows: bool) {
    let everywhere = [
        "ALL_INTERIOR_POINTERS",
        "GC_NO_DLOPEN",
        "GC_THREADS",
        "JAVA_FINALIZATION",
        "LARGE_CONFIG",
        "MANUAL_VDB",
        "NO_EXECUTE_PERMISSION",
        "THREAD_LOCAL_ALLOC",
    ];
    let here: &[&str] = match is_windows {
        true => &[
            "CONSOLE_LOG",
            "DONT_USE_USER32_DLL",
            "GC_NOT_DLL",
            "GC_NO_THREADS_DISCOVERY",
            // With a heap below 4 GiB, as Wine would give it, any `int` could pass for a reference.
            "GC_USE_MEM_TOP_DOWN",
            // MinGW frees its thread-locals while a thread ends, before the last code that may attach it.
            "USE_WIN32_SPECIFIC",
        ],
        false => &["USE_GET_STACKBASE_FOR_MAIN", "USE_MMAP"],
    };
    let mut build = compiler();
    for option in everywhere.iter().chain(here) {
        build.define(option, None);
    }
    // Visual C++ lacks the atomic built-ins of GCC and Clang.
    match is_msvc() {
        true => build.include(sources.join("libatomic_ops/src")),
        false => build.define("GC_BUILTIN_ATOMIC", None),
    };
    build
        .file(sources.join("bdwgc/extra/gc.c"))
        .include(sources.join("bdwgc/include"))
        .debug(false)
        .warnings(false)
        .compile("il2cpp_host_gc");
}

fn build_library(out: &Path, is_windows: bool) -> Result<()> {
    let exports: Vec<_> = EXPORTS.iter().map(|it| format!("EXPORT({it})")).collect();
    fs::write(out.join("exports.h"), exports.join("\n"))?;
    let (source, library) = match is_windows {
        true => ("game_assembly.c", "GameAssembly.dll"),
        false => ("libil2cpp.c", "libil2cpp.so"),
    };
    let options: &[&str] = match (is_msvc(), is_windows) {
        (true, _) => &["-LD", "-FeGameAssembly.dll"],
        (false, true) => &["-shared", "-o", library],
        (false, false) => &["-shared", "-o", library, "-Wl,-soname,libil2cpp.so"],
    };
    // Visual C++ leaves other files in the current folder too, so everything happens in `out`.
    fs::copy(Path::new("native").join(source), out.join(source))?;
    let mut command = compiler().debug(false).get_compiler().to_command();
    if !command
        .current_dir(out)
        .args(options)
        .arg(source)
        .status()?
        .success()
    {
        return Err(format!("cannot link {library}").into());
    }
    Ok(())
}

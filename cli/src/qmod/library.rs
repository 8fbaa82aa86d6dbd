//! Reads a mod's library, and checks that the Quest's loader would load it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use object::read::elf::ElfFile64;
use object::{Architecture, Endianness, Object, ObjectKind, elf};

use crate::file_kind;

const HOW_TO_BUILD: &str = "\
The Quest needs an ARM64 shared library for Android. Set `crate-type = [\"cdylib\"]`, run
`cargo build --release --target aarch64-linux-android`, and take the .so from
target/aarch64-linux-android/release.";

pub struct Library {
    /// The file's name, which it keeps in the archive and on the headset.
    pub name: String,
    pub data: Vec<u8>,
}

impl Library {
    pub fn read(path: &Path) -> Result<Self> {
        // Reading a device or a pipe might never end.
        ensure!(fs::metadata(path)?.is_file(), "it is not a file");
        let data = fs::read(path)?;
        // The contents are checked first, because renaming a DLL would not help its author.
        if let Some(what) = unfit_kind(&data).context("the ELF file is damaged or cut short")? {
            bail!("it is {what}\n{HOW_TO_BUILD}");
        }
        let name = path.file_name().unwrap_or_default();
        let name = name.to_str().context("its name is not Unicode")?;
        check_name(name)?;
        Ok(Self {
            name: name.to_owned(),
            data,
        })
    }
}

fn check_name(name: &str) -> Result<()> {
    ensure!(
        name.starts_with("lib") && name.ends_with(".so"),
        "the loader would skip it: Scotland2 loads only files that are named `lib*.so`"
    );
    // Installers unpack the archive on Windows or in Android's shared storage.
    let is_forbidden = |c: &char| c.is_control() || r#"\:*?"<>|"#.contains(*c);
    if let Some(c) = name.chars().find(is_forbidden) {
        bail!("its name holds {c:?}, which an installer cannot put in a file's name");
    }
    Ok(())
}

/// Says what the file is, or returns `None` if it is an ARM64 shared library that Android can load.
fn unfit_kind(data: &[u8]) -> Result<Option<String>> {
    if let Some(what) = file_kind::other_than_elf(data) {
        return Ok(Some(what.to_owned()));
    }
    let file = object::File::parse(data)?;
    let processor = match file.architecture() {
        Architecture::Aarch64 if file.is_little_endian() => {
            return Ok(unfit_arm64_kind(&ElfFile64::parse(data)?)?.map(str::to_owned));
        }
        Architecture::Aarch64 => "big-endian ARM64",
        Architecture::Arm => "32-bit ARM",
        Architecture::X86_64 => "x86-64",
        Architecture::I386 => "32-bit x86",
        _ => "another processor than ARM64",
    };
    Ok(Some(format!("an ELF file for {processor}")))
}

fn unfit_arm64_kind(file: &ElfFile64<Endianness>) -> Result<Option<&'static str>> {
    const PROGRAM: &str = "a program, and not a library";
    match file.kind() {
        ObjectKind::Dynamic => {}
        ObjectKind::Executable => return Ok(Some(PROGRAM)),
        _ => return Ok(Some("an object file or a core dump")),
    }
    // The header of a position-independent program, or of a library for Linux, is the same as that
    // of a library for Android. Their dynamic tables differ.
    let table = file.elf_dynamic_table()?;
    for entry in &table {
        if entry.tag == elf::DT_FLAGS_1 && entry.val & elf::DF_1_PIE.0 != 0 {
            return Ok(Some(PROGRAM));
        }
        if entry.tag == elf::DT_NEEDED && table.string(entry)? == b"libc.so.6" {
            return Ok(Some("built for Linux: it needs glibc's libc.so.6"));
        }
    }
    Ok(None)
}

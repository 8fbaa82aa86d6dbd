//! Reads the parts of an ELF file that a report needs, for any word size and byte order.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use object::read::elf::{ElfFile, FileHeader, ProgramHeader};
use object::{Architecture, Endianness, Object, ObjectKind, ObjectSymbol, SymbolKind, elf};

use super::names::Names;
use super::relocations::{self, Relocation};
use super::section::{self, Section, plausible};
use crate::file_kind;

pub struct Library<'data> {
    pub architecture: Architecture,
    pub machine: elf::Machine,
    pub endian: Endianness,
    pub is_64: bool,
    pub file_bytes: u64,
    /// The bytes that the loader maps from the file. Stripping does not change this figure.
    pub loaded_bytes: u64,
    pub memory_bytes: u64,
    pub sections: Vec<Section<'data>>,
    /// The functions and statics, sorted by address. The list is empty if the library is stripped.
    pub symbols: Vec<Symbol<'data>>,
    pub relocations: Vec<Relocation>,
}

pub struct Symbol<'data> {
    /// The demangled name.
    pub name: String,
    /// Whether the name had Rust's legacy mangling, which omits generic arguments.
    pub is_legacy: bool,
    pub addresses: Range<u64>,
    pub is_code: bool,
    /// The symbol's bytes in the file. A symbol in a zero-initialised section has none.
    pub data: &'data [u8],
}

impl<'data> Library<'data> {
    pub fn parse(data: &'data [u8]) -> Result<Self> {
        if let Some(what) = file_kind::other_than_elf(data) {
            bail!(
                "it is {what}; `size` reads only ELF, so give the shared library (.so) that a \
                 `cdylib` builds for Android or Linux"
            );
        }
        match data {
            [_, _, _, _, 1, ..] => Self::read::<elf::FileHeader32<_>>(data),
            _ => Self::read::<elf::FileHeader64<_>>(data),
        }
    }

    pub fn section(&self, name: &str) -> Option<&Section<'data>> {
        self.sections.iter().find(|section| section.name == name)
    }

    fn read<Elf: FileHeader<Endian = Endianness>>(data: &'data [u8]) -> Result<Self> {
        const DAMAGED: &str = "the ELF file is damaged or cut short";
        let file = ElfFile::<Elf>::parse(data).context(DAMAGED)?;
        ensure!(
            matches!(file.kind(), ObjectKind::Dynamic | ObjectKind::Executable),
            "it is an object file or a core dump; give the linked shared library (.so)"
        );
        Self::of(&file).context(DAMAGED)
    }

    fn of<Elf: FileHeader<Endian = Endianness>>(file: &ElfFile<'data, Elf>) -> Result<Self> {
        let endian = file.endian();
        let data = file.data();
        let mut loaded_bytes = 0;
        let mut memory_bytes = 0;
        for (index, segment) in file.elf_program_headers().iter().enumerate() {
            if segment.p_type(endian) == elf::PT_LOAD {
                let bytes = segment.data(endian, data).ok();
                let bytes = bytes.with_context(|| format!("segment {index} lies outside the file"));
                loaded_bytes += bytes?.len() as u64;
                ensure!(
                    loaded_bytes <= data.len() as u64,
                    "with segment {index}, the segments load more bytes than the file has"
                );
                memory_bytes = plausible(segment.p_memsz(endian).into())
                    .and_then(|bytes| plausible(memory_bytes + bytes))
                    .with_context(|| format!("cannot read segment {index}"))?;
            }
        }
        let mut names = Names::new(data.len());
        let sections = section::read(file, &mut names)?;
        section::check_disjoint(&sections)?;
        Ok(Self {
            architecture: file.architecture(),
            machine: file.elf_header().e_machine(endian),
            endian,
            is_64: file.is_64(),
            file_bytes: data.len() as u64,
            loaded_bytes,
            memory_bytes,
            symbols: symbols(file, &sections, &mut names)?,
            relocations: relocations::read::<Elf>(endian, &sections, data.len())?,
            sections,
        })
    }
}

fn symbols<'data, Elf: FileHeader>(
    file: &ElfFile<'data, Elf>,
    sections: &[Section<'data>],
    names: &mut Names,
) -> Result<Vec<Symbol<'data>>> {
    let mut symbols = Vec::new();
    for symbol in file.symbols() {
        let is_code = symbol.kind() == SymbolKind::Text;
        let section = symbol.section_index().and_then(|at| sections.get(at.0));
        let Some(section) = section.filter(|section| section.is_loaded()) else {
            continue;
        };
        if symbol.size() == 0 || !(is_code || symbol.kind() == SymbolKind::Data) {
            continue;
        }
        let place = || format!("cannot read symbol {}", symbol.index().0);
        let mut address = plausible(symbol.address()).with_context(place)?;
        if is_code && file.architecture() == Architecture::Arm {
            // The lowest bit marks Thumb code.
            address &= !1;
        }
        let size = symbol.size();
        ensure!(
            size <= section.memory_bytes,
            "{}: it claims {size} bytes of a section that has {}",
            place(),
            section.memory_bytes
        );
        let data = address.checked_sub(section.address).and_then(|offset| {
            let rest = section.data.get(usize::try_from(offset).ok()?..)?;
            rest.get(..usize::try_from(size).ok()?)
        });
        let mangled = symbol.name_bytes().with_context(place)?;
        symbols.push(Symbol {
            name: names.read(mangled).with_context(place)?,
            is_legacy: mangled.starts_with(b"_ZN"),
            addresses: address..address + size,
            is_code: section.is_code(),
            data: data.unwrap_or_default(),
        });
    }
    symbols.sort_by_key(|symbol| symbol.addresses.start);
    Ok(symbols)
}

//! The sections of an ELF file.

use std::ops::Range;

use anyhow::{Context, Result, ensure};
use object::elf;
use object::read::elf::{ElfFile, FileHeader, SectionHeader};

use super::names::Names;

pub struct Section<'data> {
    pub name: String,
    pub ty: elf::SectionType,
    pub flags: elf::SectionFlags,
    pub address: u64,
    offset: u64,
    pub memory_bytes: u64,
    /// The section's bytes in the file. A zero-initialised section, such as `.bss`, has none.
    pub data: &'data [u8],
}

impl Section<'_> {
    pub fn is_loaded(&self) -> bool {
        self.flags.contains(elf::SHF_ALLOC)
    }

    pub fn is_code(&self) -> bool {
        self.is_loaded() && self.flags.contains(elf::SHF_EXECINSTR)
    }

    pub fn is_constant(&self) -> bool {
        self.is_loaded() && self.ty == elf::SHT_PROGBITS && !self.flags.contains(elf::SHF_WRITE)
    }

    pub fn addresses(&self) -> Range<u64> {
        self.address..self.address + self.memory_bytes
    }
}

/// Refuses an address or a size that is too large for a real library, so that sums cannot overflow.
pub fn plausible(value: u64) -> Result<u64> {
    ensure!(value < 1 << 40, "{value:#x} is too large for a library");
    Ok(value)
}

/// Returns a section for each section header, including the null one, so that ELF's section indices
/// apply to the result.
pub fn read<'data, Elf: FileHeader>(
    file: &ElfFile<'data, Elf>,
    names: &mut Names,
) -> Result<Vec<Section<'data>>> {
    let endian = file.endian();
    let table = file.elf_section_table();
    let mut read = |header: &'data Elf::SectionHeader| {
        let flags = header.sh_flags(endian);
        let size = plausible(header.sh_size(endian).into())?;
        anyhow::Ok(Section {
            name: names.read(table.section_name(endian, header)?)?,
            ty: header.sh_type(endian),
            flags,
            address: plausible(header.sh_addr(endian).into())?,
            offset: header.sh_offset(endian).into(),
            memory_bytes: if flags.contains(elf::SHF_ALLOC) {
                size
            } else {
                0
            },
            data: header.data(endian, file.data())?,
        })
    };
    (table.iter().enumerate())
        .map(|(index, header)| read(header).with_context(|| format!("cannot read section {index}")))
        .collect()
}

/// Fails if two sections overlap in the file, which ELF forbids. Reading every section then reads
/// each byte of the file at most once.
pub fn check_disjoint(sections: &[Section<'_>]) -> Result<()> {
    let mut filled: Vec<_> = sections.iter().filter(|it| !it.data.is_empty()).collect();
    filled.sort_by_key(|section| section.offset);
    for (first, second) in filled.iter().zip(filled.iter().skip(1)) {
        ensure!(
            first.offset + first.data.len() as u64 <= second.offset,
            "the sections `{}` and `{}` overlap at offset {:#x}",
            first.name.escape_debug(),
            second.name.escape_debug(),
            second.offset
        );
    }
    Ok(())
}

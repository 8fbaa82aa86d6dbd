//! Writes the smallest ELF files that `qmod` tells apart. `.ci/packages` packs a linked library.

use object::elf::{self, DynamicTag, FileType, Machine};

/// The offsets of two names in the table of strings.
pub const BIONIC: u64 = 1;
pub const GLIBC: u64 = 9;
const STRINGS: &[u8; 24] = b"\0libc.so\0libc.so.6\0\0\0\0\0\0";

pub fn android_library() -> Vec<u8> {
    file(elf::EM_AARCH64, elf::ET_DYN, elf::DT_NEEDED, BIONIC)
}

/// Returns a 64-bit file whose dynamic table has one entry.
pub fn file(machine: Machine, ty: FileType, tag: DynamicTag, value: u64) -> Vec<u8> {
    // The file holds its header, the strings, the dynamic table and three section headers.
    let (strings_at, table_at, sections_at) = (64, 88, 120);
    let pair = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
    let bytes = |words: &[u64]| Vec::from_iter(words.iter().flat_map(|it| it.to_le_bytes()));
    let identity = pair(u32::from(ty.0) | u32::from(machine.0) << 16, 1);
    let (sizes, counts) = (pair(0, 56 << 16 | 64), pair(64 << 16, 1 << 16 | 3));
    [
        b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec(),
        bytes(&[identity, 0, 0, sections_at, sizes, counts]),
        STRINGS.to_vec(),
        bytes(&[tag.0 as u64, value, 0, 0]),
        bytes(&[0; 8]),
        bytes(&[pair(0, elf::SHT_STRTAB.0), 0, 0, strings_at, 24, 0, 1, 0]),
        bytes(&[pair(0, elf::SHT_DYNAMIC.0), 0, 0, table_at, 32, 1, 8, 16]),
    ]
    .concat()
}

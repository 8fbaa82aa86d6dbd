//! Reads the dynamic relocations from each kind of table that can hold them.

use anyhow::{Context, Result, anyhow, ensure};
use gimli::{EndianSlice, LittleEndian, Reader};
use object::elf;
use object::pod::{Pod, slice_from_all_bytes};
use object::read::elf::{FileHeader, Rel, Rela, RelrIterator};

use super::section::Section;

pub struct Relocation {
    pub address: u64,
    /// The bytes that its entry takes in the file. For a packed table this is the average.
    pub file_bytes: u64,
}

const TOO_MANY: &str = "more relocations than the file has words to patch";

pub fn is_table(section: &Section<'_>) -> bool {
    section.is_loaded()
        && matches!(
            section.ty,
            elf::SHT_REL
                | elf::SHT_RELA
                | elf::SHT_RELR
                | elf::SHT_ANDROID_REL
                | elf::SHT_ANDROID_RELA
                | elf::SHT_ANDROID_RELR
        )
}

/// Returns the relocations of all tables.
///
/// A packed table can claim any number of relocations in a few bytes, so the total needs a limit. A
/// real relocation either patches a word of the file or has an entry of its own there. A valid file
/// therefore has at most one relocation for each of its words.
pub fn read<Elf: FileHeader>(
    endian: Elf::Endian,
    sections: &[Section<'_>],
    file_bytes: usize,
) -> Result<Vec<Relocation>> {
    let words = file_bytes / size_of::<Elf::Word>();
    let mut relocations = Vec::new();
    for table in sections.iter().filter(|section| is_table(section)) {
        let addresses = addresses::<Elf>(endian, table, words - relocations.len())
            .with_context(|| format!("cannot read {}", table.name.escape_debug()))?;
        let file_bytes = (table.data.len() / addresses.len().max(1)) as u64;
        relocations.extend(addresses.into_iter().map(|address| Relocation {
            address,
            file_bytes,
        }));
    }
    Ok(relocations)
}

/// Returns the addresses that a table patches. Fails if there are more than `room`.
fn addresses<Elf: FileHeader>(
    endian: Elf::Endian,
    table: &Section<'_>,
    room: usize,
) -> Result<Vec<u64>> {
    fn entries<T: Pod>(data: &[u8]) -> Result<&[T]> {
        slice_from_all_bytes(data).map_err(|()| anyhow!("it ends within an entry"))
    }
    let addresses: Vec<_> = match table.ty {
        elf::SHT_REL => (entries::<Elf::Rel>(table.data)?.iter())
            .map(|entry| entry.r_offset(endian).into())
            .collect(),
        elf::SHT_RELA => (entries::<Elf::Rela>(table.data)?.iter())
            .map(|entry| entry.r_offset(endian).into())
            .collect(),
        elf::SHT_RELR | elf::SHT_ANDROID_RELR => {
            RelrIterator::<Elf>::new(endian, entries(table.data)?)
                .take(room + 1)
                .map(Into::into)
                .collect()
        }
        _ => unpack_android(table.data, room)?,
    };
    ensure!(addresses.len() <= room, "it lists {TOO_MANY}");
    Ok(addresses)
}

/// Decodes Android's APS2 format. It is a stream of signed LEB128 numbers that lists relocations in
/// groups. A field that all members of a group share is stored once, before the members.
fn unpack_android(data: &[u8], room: usize) -> Result<Vec<u64>> {
    const SHARES_INFO: i64 = 1;
    const SHARES_STEP: i64 = 2;
    const SHARES_ADDEND: i64 = 4;
    const HAS_ADDEND: i64 = 8;

    let data = data.strip_prefix(b"APS2").context("unknown packing")?;
    let mut reader = EndianSlice::new(data, LittleEndian);
    let mut next = || reader.read_sleb128();
    let mut left = next()?;
    let mut address = next()?;
    ensure!(left >= 0, "it claims {left} entries");
    ensure!(
        left <= room as i64,
        "it claims {left} entries, which makes {TOO_MANY}"
    );
    let mut addresses = Vec::new();
    while left > 0 {
        let count = next()?;
        let flags = next()?;
        ensure!((0..=left).contains(&count), "a group has {count} entries");
        let has = |flag| flags & flag != 0;
        let step = has(SHARES_STEP).then(&mut next).transpose()?;
        let shared = u8::from(has(SHARES_INFO)) + u8::from(has(HAS_ADDEND) && has(SHARES_ADDEND));
        let own = 1 + u8::from(has(HAS_ADDEND)) - shared;
        (0..shared).try_for_each(|_| next().map(drop))?;
        for _ in 0..count {
            address = address.wrapping_add(step.map_or_else(&mut next, Ok)?);
            addresses.push(address.cast_unsigned());
            (0..own).try_for_each(|_| next().map(drop))?;
        }
        left -= count;
    }
    Ok(addresses)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn android_groups_share_fields_or_repeat_them() {
        let table = [
            b"APS2".as_slice(),
            &[5, 16],
            // A group of three relocations that share a step of 8 and their info. Each has an
            // addend.
            &[3, 11, 8, 3, 1, 1, 1],
            // A group of two relocations, each with its own step and info.
            &[2, 0, 24, 7, 0x78, 7],
        ];
        let addresses = unpack_android(&table.concat(), 5).unwrap();
        assert_eq!(addresses, [24, 32, 40, 64, 56]);
    }

    #[test]
    fn a_group_cannot_outgrow_its_table() {
        let error = unpack_android(b"APS2\x01\x00\x3f\x03\x08\x03", 100).unwrap_err();
        assert_eq!(error.to_string(), "a group has 63 entries");
    }
}

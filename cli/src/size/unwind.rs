//! Divides the bytes of the unwind tables among the functions that they describe.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use gimli::{BaseAddresses, CieOrFde, EhFrame, Pointer, RunTimeEndian, UnwindSection};
use object::{Endian, Endianness};

use super::elf::Library;
use super::section::Section;

/// The size in bytes of a row of `.eh_frame_hdr` or `.ARM.exidx`.
const INDEX_ROW: usize = 8;

/// One function's entry in an unwind table.
#[derive(Debug, PartialEq)]
struct Entry {
    function: u64,
    bytes: usize,
    /// The address of the function's list of landing pads, which is in another section.
    landing_pads: Option<u64>,
}

pub fn is_table(section: &Section<'_>) -> bool {
    let tables = [".eh_frame", ".gcc_except_table", ".ARM.exidx", ".ARM.extab"];
    tables.iter().any(|name| section.name.starts_with(name))
}

/// Returns pairs of a function's address and a number of bytes that the function takes in an unwind
/// table. A function can occur more than once.
pub fn by_function(library: &Library<'_>) -> Result<Vec<(u64, u64)>> {
    let mut entries = dwarf_entries(library).context("cannot read .eh_frame")?;
    if let Some(index) = library.section(".ARM.exidx") {
        entries.extend(arm_entries(index.data, index.address, library.endian));
    }

    let mut shares = Vec::new();
    let mut lists = BTreeMap::new();
    for entry in entries {
        shares.push((entry.function, entry.bytes as u64));
        lists.extend(entry.landing_pads.map(|list| (list, entry.function)));
    }
    // A list of landing pads does not state its size: it runs up to the next one.
    for table in library
        .sections
        .iter()
        .filter(|it| is_table(it) && !it.data.is_empty())
    {
        let mut end = table.addresses().end;
        // Sections may claim the same addresses, so each list is removed once it has been counted.
        while let Some((&start, &function)) = lists.range(table.addresses()).next_back() {
            lists.remove(&start);
            shares.push((function, end - start));
            end = start;
        }
    }
    Ok(shares)
}

fn dwarf_entries(library: &Library<'_>) -> Result<Vec<Entry>> {
    let Some(section) = library.section(".eh_frame") else {
        return Ok(Vec::new());
    };
    let endian = match library.endian {
        Endianness::Little => RunTimeEndian::Little,
        Endianness::Big => RunTimeEndian::Big,
    };
    let mut table = EhFrame::new(section.data, endian);
    table.set_address_size(if library.is_64 { 8 } else { 4 });
    let bases = BaseAddresses::default().set_eh_frame(section.address);
    let index_row = library.section(".eh_frame_hdr").map_or(0, |_| INDEX_ROW);

    let mut records = table.entries(&bases);
    let mut entries = Vec::new();
    // Many functions share one common entry (CIE), which may be long. It is read only once.
    let mut common = BTreeMap::new();
    while let Some(record) = records.next()? {
        match record {
            CieOrFde::Cie(record) => {
                common.insert(record.offset(), record);
            }
            CieOrFde::Fde(record) => {
                let place = || format!("the entry at offset {:#x}", record.offset());
                let shared = (common.get(&record.cie_offset().0))
                    .with_context(|| format!("{} points at no CIE", place()))?;
                let record = (record.parse(|_, _, _| Ok(shared.clone()))).with_context(place)?;
                entries.push(Entry {
                    function: record.initial_address(),
                    // The length does not count its own field.
                    bytes: size_of::<u32>() + record.entry_len() + index_row,
                    landing_pads: record.lsda().map(Pointer::pointer),
                });
            }
        }
    }
    Ok(entries)
}

/// Reads `.ARM.exidx`, the index that 32-bit ARM uses. Each function has a row of two words. The
/// first is the function's 31-bit relative address. The second holds the unwind steps, or their
/// relative address.
fn arm_entries(index: &[u8], address: u64, endian: Endianness) -> Vec<Entry> {
    const CANNOT_UNWIND: u32 = 1;
    const IS_INLINE: u32 = 1 << 31;

    let follow =
        |at: u64, word: u32| at.wrapping_add_signed(((word << 1).cast_signed() >> 1).into());
    let (rows, _) = index.as_chunks::<4>().0.as_chunks::<2>();
    let entry = |(row, at): (&[[u8; 4]; 2], u64)| {
        let [function, steps] = row.map(|word| endian.read_u32(word));
        let is_elsewhere = steps != CANNOT_UNWIND && steps & IS_INLINE == 0;
        Entry {
            function: follow(at, function),
            bytes: INDEX_ROW,
            landing_pads: is_elsewhere.then(|| follow(at + 4, steps)),
        }
    };
    let places = (address..).step_by(INDEX_ROW);
    rows.iter().zip(places).map(entry).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arm_rows_point_forwards_and_backwards() {
        let words = [0x100, 1, 0x7fff_fff0, 0x80b0_b0b0, 0x200, 0x40_u32];
        let index = words.map(u32::to_be_bytes).concat();
        let found: Vec<_> = arm_entries(&index, 0x1000, Endianness::Big)
            .iter()
            .map(|entry| (entry.function, entry.landing_pads))
            .collect();
        assert_eq!(
            found,
            [(0x1100, None), (0xff8, None), (0x1210, Some(0x1054))]
        );
    }
}

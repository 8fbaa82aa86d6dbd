//! Runs `size` on small files whose tables overlap, or claim more than a file of that size can
//! hold.

use object::elf;

use super::handmade::{Elf, START, pair, words};
use super::{report, shares};

/// An APS2 table of one group, whose members share every field. `count` is in LEB128.
fn packed(count: &[u8]) -> Vec<u8> {
    [b"APS2", count, &[0], count, &[3, 8, 8]].concat()
}

#[test]
fn relocations_cannot_outnumber_the_words_of_the_file() {
    let android = |count| Elf::with(".rela.dyn", elf::SHT_ANDROID_RELA, &packed(count));
    assert_eq!(report(&android(&[40]).save())["totals"]["relocations"], 40);
    android(&[0x80, 0x80, 0x80, 0x20]).assert_refused(".rela.dyn", "claims 67108864 entries");
    android(&[0x7f]).assert_refused(".rela.dyn", "claims -1 entries");

    let bitmaps = Elf::with(".relr.dyn", elf::SHT_RELR, &[0xff; 800]);
    bitmaps.assert_refused(".relr.dyn", "more relocations than the file has words");

    let mut tables = android(&[40]);
    tables.section(".rela.more", elf::SHT_ANDROID_RELA, &packed(&[40]));
    tables.assert_refused(".rela.more", "claims 40 entries");
}

#[test]
fn sections_and_segments_cannot_repeat_the_file() {
    let mut elf = Elf::with(".rodata", elf::SHT_PROGBITS, &[1; 1000]);
    elf.section(".again", elf::SHT_PROGBITS, &[1]).offset = START + 999;
    elf.assert_refused("`.rodata` and `.again`", "overlap");

    let mut elf = Elf::with(".rodata", elf::SHT_PROGBITS, &[1; 1000]);
    elf.segments = 3;
    elf.assert_refused("segment 1", "more bytes than the file has");
}

#[test]
fn a_symbol_cannot_outgrow_its_section() {
    let text = || Elf::with(".text", elf::SHT_PROGBITS, &[0; 16]);
    let folded = report(&text().functions("f", 16, 1000).save());
    assert_eq!(shares(&folded, "other")[0]["loaded_bytes"], 16);
    (text().functions("f", 17, 1)).assert_refused("symbol 1", "claims 17 bytes");
}

#[test]
fn names_are_bounded_in_total() {
    let text = || Elf::with(".text", elf::SHT_PROGBITS, &[0; 16]);
    let long = "n".repeat(100_000);
    let cause = "the names up to here";
    (text().functions(&long, 1, 1000)).assert_refused("symbol 87", cause);

    let mut elf = Elf::with(&long, elf::SHT_PROGBITS, &[]);
    elf.sections = vec![elf.sections[0].clone(); 1000];
    elf.assert_refused("section 88", cause);

    // This mangled name doubles in length at each level, because each tuple holds the next tuple
    // and then a back-reference to it.
    let digits: Vec<_> = ('0'..='9').chain('a'..='z').collect();
    let ends = (8..30).rev().map(|at| format!("B{}_E", digits[at]));
    let doubling = format!("_RINvC1a1f{}u{}E", "T".repeat(22), String::from_iter(ends));
    (text().functions(&doubling, 1, 1000)).assert_refused("symbol 9", cause);
}

#[test]
fn descriptions_are_bounded_in_number() {
    let marks = b";invoke|\0".repeat(100_001);
    Elf::with(".rodata", elf::SHT_PROGBITS, &marks).assert_refused(".rodata", "limit of 100000");
}

#[test]
fn a_frame_must_point_at_the_start_of_a_common_entry() {
    let common = words(&[12, u64::from_le_bytes([1, 0, 1, 0x78, 16, 0, 0, 0])]);
    let frames = |back| {
        // The second common entry lies inside the first.
        let outer = [&words(&[28]), &common[8..], &common].concat();
        let table = [outer, words(&[pair(20, back), START, 1])].concat();
        Elf::with(".eh_frame", elf::SHT_PROGBITS, &table).functions("f", 1, 1)
    };
    let whole = report(&frames(36).save());
    assert_eq!(shares(&whole, "other")[0]["unwind_bytes"], 24);
    frames(20).assert_refused(".eh_frame", "the entry at offset 0x20");
}

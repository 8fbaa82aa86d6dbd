//! Small files whose tables claim, repeat or overlap more than a file can hold.

use std::path::PathBuf;

use object::elf;

use super::{report, saved, shares, size};

/// Where the first section's contents start. Addresses equal offsets.
const START: u64 = 64;

#[derive(Clone)]
struct Section {
    name: u32,
    ty: elf::SectionType,
    offset: u64,
    size: u64,
    link: u32,
}

/// An x86-64 library under construction. Every section is loaded.
#[derive(Default)]
struct Elf {
    contents: Vec<u8>,
    names: Vec<u8>,
    sections: Vec<Section>,
    symbols: Vec<u8>,
    /// How many segments there are. Each loads the whole of the contents.
    segments: u16,
}

fn words(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Two 32-bit fields in one word.
fn pair(low: u32, high: u32) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

impl Elf {
    fn with(name: &str, ty: elf::SectionType, data: &[u8]) -> Self {
        let mut elf = Self::default();
        elf.section(name, ty, data);
        elf
    }

    fn name(&mut self, name: &str) -> u32 {
        let at = self.names.len() as u32 + 1;
        self.names.extend([b"\0", name.as_bytes(), b"\0"].concat());
        at
    }

    fn section(&mut self, name: &str, ty: elf::SectionType, data: &[u8]) -> &mut Section {
        let section = Section {
            name: self.name(name),
            ty,
            offset: START + self.contents.len() as u64,
            size: data.len() as u64,
            link: 0,
        };
        self.contents.extend(data);
        self.sections.push(section);
        self.sections.last_mut().unwrap()
    }

    /// Adds `count` functions that share a name, each at the start of the first section.
    fn functions(mut self, name: &str, size: u64, count: usize) -> Self {
        let symbol = words(&[pair(self.name(name), 0x0001_0012), START, size]);
        self.symbols.extend(symbol.repeat(count));
        self
    }

    fn save(mut self) -> PathBuf {
        let strings = self.sections.len() as u32 + 2;
        let symbols = [&[0; 24], &*self.symbols].concat();
        self.section(".symtab", elf::SHT_SYMTAB, &symbols).link = strings;
        self.section("", elf::SHT_STRTAB, &self.names.clone()).name = 0;

        let end = START + self.contents.len() as u64;
        let segment = words(&[pair(1, 4), 0, 0, 0, end, end, 8]);
        let segments = segment.repeat(self.segments.into());
        let mut file = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec();
        file.extend(words(&[
            pair(0x003e_0003, 1),
            0,
            end,
            end + segments.len() as u64,
            pair(0, 0x0038_0040),
            pair(
                64 << 16 | u32::from(self.segments),
                strings << 16 | (strings + 1),
            ),
        ]));
        file.extend([self.contents, segments, vec![0; 64]].concat());
        for it in self.sections {
            let (kind, link) = (pair(it.name, it.ty.0), it.link.into());
            file.extend(words(&[kind, 2, it.offset, it.offset, it.size, link, 1, 0]));
        }
        saved("libclaims.so", file)
    }

    #[track_caller]
    fn assert_refused(self, place: &str, cause: &str) {
        let (code, out, errors) = size(&self.save(), &[]);
        assert_eq!((code, &*out), (1, ""), "{errors}");
        assert!(errors.contains(place) && errors.contains(cause), "{errors}");
    }
}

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
    let (long, cause) = ("n".repeat(100_000), "the names up to here");
    (text().functions(&long, 1, 1000)).assert_refused("symbol 87", cause);

    let mut elf = Elf::with(&long, elf::SHT_PROGBITS, &[]);
    elf.sections = vec![elf.sections[0].clone(); 1000];
    elf.assert_refused("section 88", cause);

    // Each tuple holds the next one, and then a reference back to it.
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

//! Writes small ELF files byte by byte, for contents that no linker would produce.

use std::path::PathBuf;

use object::elf;

use super::{saved, size};

/// Where the first section's contents start. Addresses equal offsets.
pub const START: u64 = 64;

#[derive(Clone)]
pub struct Section {
    name: u32,
    ty: elf::SectionType,
    pub offset: u64,
    size: u64,
    link: u32,
}

/// An x86-64 library under construction. Every section is loaded.
#[derive(Default)]
pub struct Elf {
    contents: Vec<u8>,
    names: Vec<u8>,
    pub sections: Vec<Section>,
    symbols: Vec<u8>,
    /// How many segments there are. Each loads the whole of the contents.
    pub segments: u16,
}

pub fn words(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Two 32-bit fields in one word.
pub fn pair(low: u32, high: u32) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

impl Elf {
    pub fn with(name: &str, ty: elf::SectionType, data: &[u8]) -> Self {
        let mut elf = Self::default();
        elf.section(name, ty, data);
        elf
    }

    fn name(&mut self, name: &str) -> u32 {
        let at = self.names.len() as u32 + 1;
        self.names.extend([b"\0", name.as_bytes(), b"\0"].concat());
        at
    }

    pub fn section(&mut self, name: &str, ty: elf::SectionType, data: &[u8]) -> &mut Section {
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
    pub fn functions(mut self, name: &str, size: u64, count: usize) -> Self {
        let symbol = words(&[pair(self.name(name), 0x0001_0012), START, size]);
        self.symbols.extend(symbol.repeat(count));
        self
    }

    pub fn save(mut self) -> PathBuf {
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
            let kind = pair(it.name, it.ty.0);
            let link = it.link.into();
            file.extend(words(&[kind, 2, it.offset, it.offset, it.size, link, 1, 0]));
        }
        saved("libclaims.so", file)
    }

    #[track_caller]
    pub fn assert_refused(self, place: &str, cause: &str) {
        let (code, out, errors) = size(&self.save(), &[]);
        assert_eq!((code, &*out), (1, ""), "{errors}");
        assert!(errors.contains(place) && errors.contains(cause), "{errors}");
    }
}

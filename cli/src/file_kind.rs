//! Names the files that authors give by mistake in place of an ELF library.

/// Says what a file with these contents is, or returns `None` if it starts as an ELF file does.
pub fn other_than_elf(data: &[u8]) -> Option<&'static str> {
    Some(match data {
        [0x7f, b'E', b'L', b'F', ..] => return None,
        [] => "empty",
        [b'M', b'Z', ..] => "a Windows library (DLL) or program",
        [0xcf, 0xfa, 0xed, 0xfe, ..] => "a Mach-O file",
        [b'!', b'<', b'a', b'r', b'c', b'h', ..] => "a static library or an rlib",
        [b'P', b'K', 3, 4, ..] => "a zip archive, such as a .qmod or an .apk",
        _ => "not an ELF file",
    })
}

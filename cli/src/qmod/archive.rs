//! Writes a ZIP archive whose bytes depend only on the names and contents of its files.

use std::io::{Cursor, Write};

use anyhow::Result;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

/// Returns an archive of `files`, which are pairs of a name and contents.
///
/// The `.qmod` format forbids ZIP64, so a file of 4 GiB or more is an error.
pub fn pack(files: &[(&str, &[u8])]) -> Result<Vec<u8>> {
    // By default, `zip` records the system that it runs on.
    let options = SimpleFileOptions::default()
        .compression_method(CompressionMethod::Deflated)
        .last_modified_time(DateTime::DEFAULT)
        .system(System::Unix)
        .unix_permissions(0o644);
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for &(name, contents) in files {
        archive.start_file(name, options)?;
        archive.write_all(contents)?;
    }
    Ok(archive.finish()?.into_inner())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every system must give these bytes. An update of the compressor may change the checksum.
    #[test]
    fn the_bytes_are_the_same_on_every_system() {
        let numbers = String::from_iter((0..20_000).map(|it| format!("{} ", it * it % 977)));
        let archive = pack(&[("mod.json", b"{}\n"), ("libdemo.so", numbers.as_bytes())]).unwrap();
        let mut checksum = flate2::Crc::new();
        checksum.update(&archive);
        assert_eq!((archive.len(), checksum.sum()), (2617, 2_106_544_912));
    }
}

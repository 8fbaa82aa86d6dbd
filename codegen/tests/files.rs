//! Tests how input files are read and decoded, and how the output file is written.

mod support;

use std::fs;
use std::time::SystemTime;

use il2cpp_delegates_build::{Builder, Diagnostics};
use support::fixture;

/// Generates code from the fixture's dump and declarations, after `encode` has turned each into
/// bytes.
fn generate(encode: impl Fn(&str) -> Vec<u8>) -> Result<String, Diagnostics> {
    let folder = tempfile::Builder::new()
        .prefix("Größe 模组 ")
        .tempdir()
        .unwrap();
    for name in ["dumped.toml", "dump.cs"] {
        let text = fs::read_to_string(fixture(name))
            .unwrap()
            .replace("\r\n", "\n")
            .replace("Received", "Reçu")
            .replace("Reçu =", "'Reçu' =");
        fs::write(folder.path().join(name), encode(&text)).unwrap();
    }
    Ok(Builder::new(folder.path().join("dumped.toml"))
        .generate()?
        .code()
        .to_owned())
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn the_usual_encodings_give_the_same_code() {
    let expected = generate(|text| text.into()).unwrap();
    assert!(expected.contains("pub type Reçu"));
    let windows = |text: &str| format!("\u{FEFF}{}", text.replace('\n', "\r\n"));
    assert_eq!(generate(|text| windows(text).into()).unwrap(), expected);
    assert_eq!(
        generate(|text| utf16(&windows(text), u16::to_le_bytes)).unwrap(),
        expected
    );
    assert_eq!(
        generate(|text| utf16(&windows(text), u16::to_be_bytes)).unwrap(),
        expected
    );
    assert_eq!(
        generate(|text| text.replace('\t', "    ").trim_end().into()).unwrap(),
        expected
    );
}

#[test]
fn other_encodings_are_refused_by_name() {
    let unmarked = generate(|text| utf16(text, u16::to_le_bytes))
        .unwrap_err()
        .to_string();
    assert!(
        unmarked.contains("UTF-16 without a byte order mark"),
        "{unmarked}"
    );
    let latin1 = generate(|text| text.chars().map(|c| c as u8).collect())
        .unwrap_err()
        .to_string();
    assert!(
        latin1.contains("not UTF-8") && latin1.contains("dumped.toml:5:4"),
        "{latin1}"
    );
}

/// ASCII text that is saved as UTF-16 is also valid UTF-8. Decoding succeeds, so the error comes
/// from the TOML parser or the dump reader.
#[test]
fn unmarked_utf16_that_decodes_gets_one_error_that_names_the_encoding() {
    let folder = tempfile::tempdir().unwrap();
    let declarations = folder.path().join("dumped.toml");
    for unmarked in ["dumped.toml", "dump.cs"] {
        for byte_order in [u16::to_le_bytes, u16::to_be_bytes] {
            for name in ["dumped.toml", "dump.cs"] {
                fs::copy(fixture(name), folder.path().join(name)).unwrap();
            }
            let text = fs::read_to_string(fixture(unmarked)).unwrap();
            fs::write(folder.path().join(unmarked), utf16(&text, byte_order)).unwrap();

            let errors = Builder::new(&declarations).check().unwrap_err();
            assert_eq!(errors.len(), 1, "{errors}");
            let message = errors.to_string();
            assert!(
                message.contains("UTF-16 without a byte order mark"),
                "{message}"
            );
        }
    }
}

#[test]
fn a_missing_file_is_named() {
    let error = Builder::new("absent.toml")
        .generate()
        .unwrap_err()
        .to_string();
    assert!(
        error.starts_with("error: cannot read `absent.toml`"),
        "{error}"
    );
    let error = support::errors("dump = 'absent.cs'");
    assert!(
        error.contains("absent.cs`: ") && error.contains("delegates.toml:1:9"),
        "{error}"
    );
}

#[test]
fn the_output_is_written_only_when_it_differs() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let generated = Builder::new(fixture("typical.toml")).generate().unwrap();
    generated.write_to(&file).unwrap();
    assert_eq!(fs::read_to_string(&file).unwrap(), generated.code());

    file.as_file().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    generated.write_to(&file).unwrap();
    assert_eq!(
        fs::metadata(&file).unwrap().modified().unwrap(),
        SystemTime::UNIX_EPOCH
    );
}

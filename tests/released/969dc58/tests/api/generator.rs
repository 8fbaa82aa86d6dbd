//! `Builder`, as a tool or a build script of the author's uses it.

use std::fs;
use std::path::{Path, PathBuf};

use il2cpp_delegates_build::{Builder, Diagnostics, Generated};

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("released-969dc58-{name}"))
}

#[test]
fn a_builder_gives_what_generate_wrote() -> Outcome {
    let builder: Builder = Builder::new("declarations/engine.toml");
    let warnings: Diagnostics = builder.check()?;
    assert!(warnings.is_empty());
    let generated: Generated = builder.generate()?;
    let code: &str = generated.code();
    assert_eq!(code, include_str!(concat!(env!("OUT_DIR"), "/engine.rs")));

    let path = scratch("written.rs");
    fs::write(&path, "stale")?;
    generated.write_to(&path)?;
    assert_eq!(fs::read_to_string(&path)?, code);
    assert!(generated.write_to(path.join("not-a-folder")).is_err());
    Ok(())
}

#[test]
fn the_inputs_are_the_file_and_its_dump() -> Outcome {
    let generated = Builder::new(PathBuf::from("declarations/dumped.toml")).generate()?;
    let inputs: &[PathBuf] = generated.inputs();
    assert_eq!(
        inputs,
        ["declarations/dumped.toml", "declarations/dump.cs"].map(PathBuf::from)
    );
    Ok(())
}

#[test]
fn a_type_that_the_dump_lacks_is_a_warning() -> Outcome {
    let text = "dump = 'dump.cs'\ndelegates.Own = { type = 'Game.Own', signature = 'void ()' }";
    let generated = Builder::from_text("declarations/absent.toml", text).generate()?;
    let warnings: &Diagnostics = generated.warnings();
    assert_eq!(warnings.len(), 1);
    assert!(warnings.to_string().contains("absent.toml"));
    Ok(())
}

#[test]
fn every_error_is_returned_with_its_file() {
    let builder = Builder::from_text(
        "mine.toml",
        String::from("[delegates]\nA = 'Acton'\nB = 'Func<'"),
    );
    for errors in [
        builder.check().unwrap_err(),
        builder.generate().unwrap_err(),
    ] {
        assert_eq!((errors.len(), errors.is_empty()), (2, false));
        assert!(errors.to_string().contains("mine.toml"));
        // Only the alternate form has terminal colours.
        assert!(!errors.to_string().contains('\u{1b}'));
        assert!(format!("{errors:#}").contains('\u{1b}'));
    }
    assert!(Builder::new("declarations/absent.toml").check().is_err());
}

#[test]
fn a_file_may_be_saved_with_a_byte_order_mark() -> Outcome {
    let text = "\u{FEFF}[delegates]\r\nClick = 'UnityAction'\r\n";
    let expected =
        Builder::from_text("plain.toml", "delegates.Click = 'UnityAction'").generate()?;
    let encodings: [Vec<u8>; 3] = [
        text.into(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for bytes in encodings {
        let path = scratch("encoded.toml");
        fs::write(&path, bytes)?;
        assert_eq!(Builder::new(&path).generate()?.code(), expected.code());
    }
    Ok(())
}

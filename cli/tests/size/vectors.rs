//! Runs `size` on the description vectors that it shares with the generator and the other readers.

use il2cpp_delegates_abi::description::DELEGATE_MARK;
use il2cpp_delegates_abi::description::vectors::{MALFORMED, VALID};
use object::elf;

use super::handmade::Elf;
use super::{report, shares};

/// Returns a library whose only contents are `text`, as a C string.
fn library_with(text: &str) -> Elf {
    let data = format!("{text}\0");
    Elf::with(".rodata", elf::SHT_PROGBITS, data.as_bytes())
}

#[test]
fn a_delegate_types_description_is_counted_under_its_name() {
    for vector in VALID {
        let report = report(&library_with(vector.text).save());
        if !vector.text.contains(DELEGATE_MARK) {
            assert!(shares(&report, "description").is_empty());
            continue;
        }
        let (kind, name) = match vector.name {
            "System.Action" => ("runtime", ""),
            name => ("description", name),
        };
        let share = shares(&report, kind)[0];
        assert_eq!(share["name"], name);
        assert_eq!(share["data_bytes"], vector.text.len() + 1);
    }
}

#[test]
fn a_malformed_part_is_refused_and_named() {
    for vector in MALFORMED {
        let library = library_with(vector.text);
        match vector.text.split_once(DELEGATE_MARK) {
            // Without the mark, the text is an ordinary string and not a description.
            None => {
                let report = report(&library.save());
                assert!(shares(&report, "description").is_empty());
                assert!(shares(&report, "runtime").is_empty());
            }
            // A name is shown as it is found, because `size` can only guess where it starts.
            Some((name, _)) if name == vector.part => {
                let report = report(&library.save());
                assert_eq!(shares(&report, "description")[0]["name"], name);
            }
            Some(_) => library.assert_refused(
                "`System.Action` at address 0x40",
                &format!("malformed part `{}`", vector.part),
            ),
        }
    }
}

#[test]
fn a_malformed_part_is_shortened_and_escaped() {
    let library = library_with(&format!("A;invoke|B;\x1b{}", "x".repeat(1000)));
    library.assert_refused("`A`", &format!("`\\u{{1b}}{}`", "x".repeat(99)));
}

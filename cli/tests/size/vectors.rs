//! Runs `size` on the description vectors that it shares with the generator and the other readers.

use il2cpp_delegates_abi::description::DELEGATE_MARK;
use il2cpp_delegates_abi::description::vectors::{
    MALFORMED, MALFORMED_MEMBERS, VALID, VALID_MEMBERS,
};
use object::elf;

use super::handmade::Elf;
use super::{members, report, shares};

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

#[test]
fn a_members_description_is_counted_as_a_member() {
    for vector in VALID_MEMBERS {
        // Nothing marks the start of a C string, so it may seem to begin in the constant before it.
        for before in ["", "no such method; use a field or an event"] {
            let report = report(&library_with(&format!("{before}{}", vector.text)).save());
            let [member] = members(&report)[..] else {
                panic!("{report:#}")
            };
            assert_eq!(member["data_bytes"], vector.text.len() + 1);
            let (head, _) = vector
                .text
                .split_once(&format!(" {}", vector.name))
                .unwrap();
            let expected = match vector.name {
                ".ctor" => "constructor Sample.Saber(".to_owned(),
                name => format!("{head} Sample.Saber.{name}"),
            };
            let name = member["name"].as_str().unwrap();
            assert!(name.starts_with(&expected), "{name}");
            assert!(shares(&report, "description").is_empty());
        }
    }
}

#[test]
fn a_malformed_member_is_refused_unless_it_could_follow_another_constant() {
    for vector in MALFORMED_MEMBERS {
        let library = library_with(vector.text);
        let Some((name, _)) = vector.text.split_once(DELEGATE_MARK) else {
            let report = report(&library.save());
            assert!(members(&report).is_empty() && shares(&report, "description").is_empty());
            continue;
        };
        if name.starts_with("field x;") || name.starts_with("method F;") {
            let cause = format!("malformed part `{}`", vector.part);
            library.assert_refused(&format!("`{name}` at address 0x40"), &cause);
            continue;
        }
        // The head is malformed, so some or all of it is taken for the end of another constant.
        let report = report(&library.save());
        if name.starts_with("static static ") {
            assert_eq!(members(&report)[0]["name"], "static field A.x");
        } else {
            assert!(members(&report).is_empty());
            assert_eq!(shares(&report, "description")[0]["name"], name);
        }
    }
}

#[test]
fn a_delegate_type_may_follow_text_that_ends_like_a_members_head() {
    let text = "no field x;Game.Click;invoke|System.Void|System.Int32";
    let report = report(&library_with(text).save());
    assert!(members(&report).is_empty());
    assert_eq!(shares(&report, "description").len(), 1);
}

//! Choosing among the types that a name without a namespace can mean.

use crate::sample::Sample;

fn with_two_shapes() -> Sample {
    Sample::new()
        .class("Geometry", "Shape")
        .enumeration("", "Brush.Shape", "byte")
        .class("Paint", "Brush")
        .delegate("Events", "Drawn", "Shape shape")
        .structure("Events", "Stroke", &[("Shape shape", 0)])
}

#[test]
fn a_listed_nested_type_does_not_capture_a_bare_name() {
    let dump = with_two_shapes();
    dump.import(&["Drawn", "Stroke", "Brush.Shape"])
        .has(&["void (Geometry.Shape shape)", "[\"Geometry.Shape shape\"]"]);
    let code = dump.code("[delegates]\nDrawn = 'Drawn'\n[types]\n'Brush.Shape' = {}");
    assert!(
        code.contains("Events.Drawn;invoke|System.Void|Geometry.Shape\""),
        "{code}"
    );
}

#[test]
fn nor_does_one_that_the_dump_lacks() {
    let types =
        "'Paint.Brush.Tip.Shape' = { class = true }\n'Geometry.Shape.Drawn' = { class = true }";
    let dump = with_two_shapes().class("", "Brush.Tip");
    let code = dump.code(&format!(
        "[delegates]\nD = 'Events.Drawn'\n[types]\n{types}"
    ));
    assert!(
        code.contains("Events.Drawn;invoke|System.Void|Geometry.Shape\""),
        "{code}"
    );
}

#[test]
fn a_bare_name_never_means_a_nested_type() {
    let dump = Sample::new()
        .enumeration("", "Brush.Shape", "byte")
        .class("Paint", "Brush")
        .delegate("", "Drawn", "Shape shape");
    dump.import(&["Drawn"])
        .is_refused(&["`Shape` is not in the dump"]);
}

#[test]
fn a_type_that_has_a_keyword_is_not_meant_by_its_name() {
    let dump = Sample::default()
        .assembly("mscorlib")
        .structure("System", "Single", &[("float m_value", 0)])
        .assembly("Main")
        .class("Reactive", "Single")
        .delegate("System.Game", "Ready", "Single one, float other");
    dump.import(&["Ready"])
        .has(&["void (Reactive.Single one, float other)"]);
}

#[test]
fn a_library_does_not_use_the_games_types() {
    let dump = Sample::default()
        .assembly("mscorlib")
        .class("System.IO", "Stream")
        .assembly("System.Xml")
        .delegate("System.Xml", "Opened", "Stream stream")
        .assembly("Assembly-CSharp")
        .class("Game", "Stream")
        .delegate("Other", "Closed", "Stream stream");
    dump.import(&["Opened"])
        .has(&["void (System.IO.Stream stream)"]);
    dump.import(&["Closed"])
        .is_refused(&["`Stream` is ambiguous"]);
}

/// A public `Range` of 16 bytes, and an internal one of 24 bytes in a friend assembly.
fn with_two_ranges() -> Sample {
    Sample::new()
        .structure("Text", "Range", &[("long start", 0), ("int length", 8)])
        .assembly("Friend")
        .ty(
            "Text",
            "internal struct Range",
            &[
                "private object source; // 0x0",
                "private long start; // 0x8",
                "private int length; // 0x10",
            ],
        )
        .assembly("User")
}

#[test]
fn the_next_offset_chooses_between_namesakes() {
    for (next, meant) in [(16, "Text.Range@Main"), (24, "Text.Range@Friend")] {
        let dump = with_two_ranges().structure(
            "Text.Json",
            "Token",
            &[("Range range", 0), ("bool last", next)],
        );
        let entry = format!("[\"{meant} range\", \"bool last\"]");
        dump.import(&["Token"]).has(&[&entry]);
        // Listing the other one changes nothing.
        dump.import(&["Token", "Text.Range@Main"]).has(&[&entry]);
        dump.import(&["Text.Range@Friend", "Token"]).has(&[&entry]);
    }
}

#[test]
fn offsets_choose_a_type_argument_too() {
    let dump = with_two_ranges()
        .structure("Text", "Pair<T>", &[("T first", 0), ("T second", 0)])
        .structure(
            "Text.Json",
            "Token",
            &[("Pair<Range> both", 0), ("bool last", 48)],
        );
    dump.import(&["Token"])
        .has(&["Text.Pair<Text.Range@Friend> both"]);
}

#[test]
fn a_fields_own_offset_shows_its_alignment() {
    let dump = Sample::new()
        .enumeration("A", "Side", "byte")
        .enumeration("B", "Side", "int");
    for (offset, meant) in [(1, "A.Side side"), (4, "B.Side side")] {
        let dump = dump
            .clone()
            .structure("C", "Move", &[("bool fast", 0), ("Side side", offset)]);
        dump.import(&["Move"]).has(&[meant]);
    }
}

#[test]
fn the_last_field_follows_the_others_of_its_name() {
    let dump =
        with_two_ranges().structure("Other", "Edit", &[("Range before", 0), ("Range after", 24)]);
    dump.import(&["Edit"])
        .has(&["Text.Range@Friend before", "Text.Range@Friend after"]);
}

#[test]
fn a_struct_does_not_hold_itself_or_its_holder() {
    let dump = Sample::new()
        .structure("Engine", "Tint", &[("int rgba", 0)])
        .structure("Save", "Tint", &[("Slot slot", 0)])
        .structure("Save", "Slot", &[("Tint tint", 0)]);
    for order in [["Save.Slot", "Save.Tint"], ["Save.Tint", "Save.Slot"]] {
        dump.import(&order)
            .has(&["[\"Engine.Tint tint\"]", "[\"Save.Slot slot\"]"]);
    }
}

#[test]
fn offsets_that_fit_no_namesake_do_not_make_an_explicit_layout() {
    let dump = with_two_ranges().structure(
        "Text.Json",
        "Token",
        &[("Range range", 0), ("bool last", 40)],
    );
    dump.import(&["Token"])
        .warns(&["{ opaque = true }"], &["leave 40 bytes for `range`"]);
}

#[test]
fn nor_does_a_size_that_the_dump_hides() {
    let dump = Sample::new()
        .structure("Net", "Digits", &[])
        .structure("Net", "Number", &[("Digits digits", 0), ("int sign", 32)])
        .delegate("Net", "Parsed", "Number number");
    dump.import(&["Parsed"])
        .is_refused(&["leave 32 bytes for `digits`, but `Net.Digits` takes 1"]);
    let code = dump.code("[delegates]\nD = 'Parsed'\n[types]\nDigits = { struct = [], size = 32 }");
    assert!(code.contains(";struct|Net.Number|36|"), "{code}");
}

#[test]
fn offsets_that_prove_an_explicit_layout_keep_it() {
    let point = Sample::new().structure("Net", "Point", &[("int x", 0), ("int y", 4)]);
    let gap_after_a_number = [("int tag", 0), ("Point at", 16), ("int end", 32)];
    let dump = point
        .clone()
        .structure("Net", "Packet", &gap_after_a_number);
    dump.import(&["Packet"])
        .has(&["Net.Point at @ 16", "int end @ 32"]);
    let dump = point.structure("Net", "Packet", &[("Point at", 0), ("long bits", 0)]);
    dump.import(&["Packet"])
        .has(&["Net.Point at @ 0", "long bits @ 0"]);
}

#[test]
fn import_says_when_another_requested_type_settled_a_name() {
    let dump = Sample::new()
        .class("A", "Ping")
        .class("B", "Ping")
        .delegate("C", "Sent", "Ping ping");
    dump.import(&["Sent"])
        .is_refused(&["could be `A.Ping`", "could be `B.Ping`"]);
    dump.import(&["Sent", "B.Ping"]).warns(
        &["void (B.Ping ping)"],
        &["`C.Sent` is assumed to use `B.Ping`"],
    );
}

#[test]
fn import_takes_a_type_as_a_field_spells_it() {
    let dump = Sample::new().enumeration("A", "Side", "byte");
    for ty in ["Side[]", "Side?", "Nullable<Side>", "Side*"] {
        dump.import(&[ty])
            .has(&["\"A.Side\" = { enum = \"byte\" }"]);
    }
    dump.import(&["IntPtr"])
        .warns(&[], &["`nint` needs no declaration"]);
}

//! Names that an obfuscator or the C# compiler made.

use crate::sample::Sample;

#[test]
fn a_name_that_is_only_substituted_may_have_any_character() {
    for odd in ["\u{1}", "\u{2}\u{2003}", "\u{200B}", "#=q!"] {
        let dump = Sample::new()
            .structure(
                "",
                &format!("Box<{odd}>"),
                &[(&format!("{odd}[] {odd}"), 0)],
            )
            .delegate(
                "",
                &format!("Run<{odd}, T>"),
                &format!("T first, Box<{odd}> {odd}"),
            );
        dump.import(&["Run<bool, int>"])
            .has(&["void (int first, Box<bool> _u", "[\"bool[] _u"]);
    }
}

#[test]
fn fields_of_one_name_are_numbered() {
    let dump = Sample::new().structure("", "Pair", &[("int a", 0), ("float a", 4)]);
    dump.import(&["Pair"]).has(&["[\"int a\", \"float a_2\"]"]);
}

#[test]
fn type_parameters_of_one_name_are_not_guessed() {
    let dump = Sample::new().delegate("", "Run<a, a>", "a first");
    dump.import(&["Run<bool, int>"])
        .is_refused(&["two of its type parameters have the same name"]);
}

#[test]
fn a_type_that_cannot_be_named_is_refused_and_not_mistaken() {
    let dump = Sample::new()
        .class("", "\u{2}")
        .class("\u{3}", "Key")
        .class("Other", "Key")
        .delegate("", "First", "\u{2} a")
        .delegate("", "Second", "Key a");
    dump.import(&["First"])
        .is_refused(&["a declaration cannot hold `\\u{2}`"]);
    dump.import(&["Second"]).is_refused(&["`Key` is ambiguous"]);
}

#[test]
fn the_compilers_own_types_are_imported() {
    let table = "<PrivateImplementationDetails>.__StaticArrayInitTypeSize=12";
    let machine = "Job.<<Run>g__Step|4_0>d";
    let dump = Sample::new()
        .structure("", table, &[])
        .class("", "<PrivateImplementationDetails>")
        .structure("", machine, &[("int <>1__state", 0)])
        .class("Work", "Job");
    dump.import(&[table]).has(&["{ struct = [], size = 12 }"]);
    dump.import(&[machine])
        .has(&[&format!("\"Work.{machine}\"")]);
}

#[test]
fn a_buffer_is_known_by_its_attribute() {
    for attribute in ["[FixedBuffer(typeof(int), 3)]", "[FixedBuffer(3)]"] {
        let dump = Sample::new().structure("", "Pad.xQz", &[("int a", 0)]).ty(
            "",
            "public struct Pad",
            &[
                attribute,
                "public Pad.xQz b; // 0x0",
                "public int c; // 0xC",
            ],
        );
        dump.import(&["Pad"])
            .has(&["{ struct = [\"int a\"], size = 12 }", "\"int c\"]"]);
    }
}

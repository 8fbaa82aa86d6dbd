//! The dumps of other tools are refused by name, and each version of Il2CppDumper's is read right.

use crate::sample::{Sample, import};

#[track_caller]
fn assert_comes_from(text: &str, tool: &str) {
    let origin = format!("is not a `dump.cs` of Il2CppDumper: it comes from {tool}");
    import(text, &["Baked"]).is_refused(&[&origin, "the `il2cpp_dumper` crate"]);
}

const STRUCT_AFTER_A_HEADER: &str =
    "// Namespace: Bakery\npublic struct Loaf\n{\n\tpublic float mass; // 0x10\n}\n";

#[test]
fn zygisks_dump_is_refused_by_any_of_its_marks() {
    let delegate = "// Namespace: \npublic sealed class Baked : MulticastDelegate\n{\n\tpublic virtual Void Invoke(Object tag) { }\n}\n";
    let class = "// Namespace: \npublic class Baked\n{\n}\n";
    let dll = "// Dll : Main.dll\n";
    for text in [
        format!("{dll}{delegate}"),
        format!("{dll}{STRUCT_AFTER_A_HEADER}"),
        format!("// Image 0: Main.dll\n\n{dll}{class}"),
    ] {
        assert_comes_from(&text, "Zygisk-Il2CppDumper\n");
    }
}

#[test]
fn so_is_that_of_a_similar_tool() {
    let enumeration = "// Namespace: \npublic enum Crust\n{\n\tpublic int value__; // 0x8\n}\n";
    for text in [STRUCT_AFTER_A_HEADER, enumeration] {
        assert_comes_from(
            text,
            "Zygisk-Il2CppDumper or another tool that runs inside the game",
        );
    }
}

#[test]
fn il2cppinspectors_is_refused_in_its_old_and_new_forms() {
    let class = Sample::new().class("Bakery", "Oven");
    let delegate = "\n// Namespace: Bakery\npublic delegate void Baked(int count); // TypeDefIndex: 1; 0x00002000\n";
    let nested = [
        "public int a; // 0x0",
        "public struct Inner // TypeDefIndex: 2",
        "{",
        "}",
    ];
    for text in [
        class.text() + delegate,
        class
            .clone()
            .ty("Bakery", "public enum Crust", &["Soft = 0,", "Hard = 1"])
            .text(),
        class
            .clone()
            .ty("Bakery", "public struct Loaf", &nested)
            .text(),
        class.class("<default namespace>", "Till").text(),
        "/*\n * Generated code file by Il2CppInspector\n */\nnamespace Bakery\n{\n}\n".to_owned(),
    ] {
        assert_comes_from(&text, "Il2CppInspector");
    }
}

#[test]
fn fridas_and_a_decompilers_are_refused() {
    let frida = "// Main\nclass Baked : System.MulticastDelegate\n{\n    System.Void Invoke(); // 0x100\n}\n";
    assert_comes_from(frida, "frida-il2cpp-bridge");
    let decompiled = "[Token(Token = \"0x2000002\")]\npublic delegate void Baked();\n";
    assert_comes_from(decompiled, "Cpp2IL or a decompiler");
}

#[test]
fn an_early_version_counts_the_object_header_in_a_structs_offsets() {
    let dump = Sample::new()
        .ty("", "public enum Crust", &["public int value__; // 0x10"])
        .structure("", "Loaf", &[("float mass", 0x10), ("Crust crust", 0x14)]);
    dump.import(&["Loaf"])
        .has(&["[\"float mass\", \"Crust crust\"]"]);
}

#[test]
fn a_struct_may_start_late_in_a_dump_that_counts_from_zero() {
    let dump = Sample::new().enumeration("", "Crust", "int").structure(
        "",
        "Loaf",
        &[("float mass", 0x10)],
    );
    dump.import(&["Loaf"]).has(&["float mass @ 16"]);
}

#[test]
fn a_version_that_names_no_outer_type_gets_a_warning() {
    let dump = Sample::new()
        .class("", "Oven")
        .ty("", "private sealed class Door", &[])
        .delegate("", "Baked", "Door door");
    dump.import(&["Baked"]).warns(
        &["void (Door door)"],
        &["does not show which types are nested"],
    );
}

#[test]
fn a_dump_without_fields_has_no_empty_structs() {
    let dump = Sample::new()
        .ty("", "public enum Crust", &[])
        .structure("", "Loaf", &[])
        .delegate("", "Baked", "Loaf loaf");
    dump.import(&["Baked"])
        .is_refused(&["the dump lists no fields"]);
}

#[test]
fn a_type_in_which_the_tool_failed_is_not_taken_for_a_smaller_one() {
    let dump = Sample::new()
        .structure("", "Loaf", &[("int a", 0)])
        .delegate("", "Baked", "Loaf loaf");
    for failure in ["/*System.Exception: oops*/", "/*\noops\n*/"] {
        let text = dump
            .text()
            .replacen("// 0x0\n", &format!("// 0x0\n{failure}\n"), 1);
        let text = text.replace("\noops", "\nOops");
        import(&text, &["Baked"]).is_refused(&["the tool that made the dump failed in this type"]);
    }
}

#[test]
fn the_text_of_an_attribute_is_neither_a_type_nor_a_field() {
    let tooltip = "[Tooltip(\"For example:\npublic class Phantom { }\nint extra;\nThat is all\")]";
    let dump = Sample::new().ty(
        "",
        &format!("{tooltip}\npublic struct Loaf"),
        &["public int a; // 0x0", tooltip, "public int b; // 0x4"],
    );
    dump.import(&["Loaf"]).has(&["[\"int a\", \"int b\"]"]);
    dump.import(&["Phantom"])
        .is_refused(&["is not in the dump"]);
}

//! Reading types from the dump among the fixtures.

use std::fs;

use crate::support::{code, delegate, descriptions, fixture};
use expect_test::{expect, expect_file};
use il2cpp_delegates_build::{__import, Builder, Diagnostics};

const DUMP: &str = "dump = 'dump.cs'\n";

/// Generates `declarations` with a copy of the fixture's dump that `edit` has changed.
fn with_edited_dump(
    declarations: &str,
    edit: impl Fn(&str) -> String,
) -> Result<String, Diagnostics> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("dump.cs"),
        edit(&fs::read_to_string(fixture("dump.cs")).unwrap()),
    )
    .unwrap();
    let builder = Builder::from_text(
        folder.path().join("delegates.toml"),
        format!("{DUMP}{declarations}"),
    );
    Ok(builder.generate()?.code().to_owned())
}

/// Returns the full name that `ty` resolves to, in a file with the dump and with `types` under
/// `[types]`.
fn meaning(ty: &str, types: &str) -> String {
    let text = format!(
        "{DUMP}{}[types]\n{types}",
        delegate(&format!("Action<{ty}, int>"))
    );
    descriptions(&text)[0]
        .split(['|', ';'])
        .nth(3)
        .unwrap()
        .to_owned()
}

#[test]
fn imported_toml_generates_the_same_code_with_or_without_the_dump() {
    let declarations = fs::read_to_string(fixture("dumped.toml")).unwrap();
    let types: Vec<_> = declarations
        .split('"')
        .skip(3)
        .step_by(2)
        .map(str::to_owned)
        .collect();
    let (imported, warnings) = __import(&fixture("dump.cs"), &types).unwrap();
    assert_eq!(warnings.len(), 1);
    assert!(
        warnings
            .to_string()
            .contains("`Network.Address` is generated without its fields")
    );
    expect_file!["../snapshots/imported.toml"].assert_eq(&imported);
    assert_eq!(code(&imported), code(&declarations));
    assert_eq!(code(&format!("{DUMP}{imported}")), code(&declarations));
}

#[test]
fn a_long_imported_enum_has_a_line_for_each_constant_and_loses_none() {
    let constants: String = ["First", "Größe", "a!", "a?", "TheLastOfThemWithItsLongName"]
        .iter()
        .zip(1..)
        .map(|(name, value)| format!("\tpublic const Mode {name} = {value};\n"))
        .collect();
    let folder = tempfile::tempdir().unwrap();
    let dump = folder.path().join("dump.cs");
    let text =
        format!("// Namespace: Game\npublic enum Mode\n{{\n\tpublic int value__;\n{constants}}}\n");
    fs::write(&dump, text).unwrap();

    let (imported, _) = __import(&dump, &["Mode".to_owned()]).unwrap();
    expect![[r#"
        [types."Game.Mode"]
        enum = "int"
        values.First = 1
        values."Größe" = 2
        values.a_ = 3
        values.a__2 = 4
        values.TheLastOfThemWithItsLongName = 5
    "#]]
    .assert_eq(&imported);
    let with_dump = format!("dump = '{}'\n[types]\nMode = {{}}", dump.display());
    assert_eq!(code(&imported), code(&with_dump));
}

#[test]
fn a_nested_type_takes_the_namespace_of_its_outer_type() {
    assert_eq!(
        meaning("ItemsList<int>.Row", ""),
        "HMUI.ItemsList.Row<System.Int32>"
    );
}

#[test]
fn the_games_own_type_wins_over_a_built_in_one() {
    assert_eq!(meaning("Pose", ""), "Pose");
    assert_eq!(meaning("UnityEngine.Pose", ""), "UnityEngine.Pose");
}

#[test]
fn an_assembly_tells_two_types_of_one_name_apart() {
    assert_eq!(
        meaning("Interop.ErrorInfo@mscorlib", ""),
        "Interop.ErrorInfo@mscorlib"
    );
    let listed = "'Interop.ErrorInfo' = { assembly = 'Network.dll' }";
    assert_eq!(
        meaning("Interop.ErrorInfo", listed),
        "Interop.ErrorInfo@Network"
    );
    let reflected =
        delegate("System.Action`2[[Interop+ErrorInfo, Network, Version=1.0.0.0],[Side, Main]]");
    assert!(
        descriptions(&format!("{DUMP}{reflected}"))[0]
            .starts_with("System.Action<Interop.ErrorInfo@Network,Side>;")
    );
}

#[test]
fn the_author_can_settle_what_the_dump_leaves_ambiguous() {
    let listed = format!(
        "{DUMP}{}[types]\n'Painting.Color' = {{}}",
        delegate("Painted")
    );
    assert!(descriptions(&listed)[0].starts_with("Painted;invoke|System.Void|Painting.Color;"));
    let written = format!(
        "{DUMP}[delegates]\nD = {{ type = 'Painted', signature = 'void (UnityEngine.Color)' }}"
    );
    assert!(descriptions(&written)[0].starts_with("Painted;invoke|System.Void|UnityEngine.Color;"));
}

#[test]
fn the_author_can_give_the_length_of_a_buffer() {
    let buffer =
        "'Address.<bytes>e__FixedBuffer' = { struct = ['byte FixedElementField'], size = 16 }";
    let text = format!(
        "{DUMP}{}[types]\n{buffer}",
        delegate("Action<Address, int>")
    );
    assert!(descriptions(&text)[0].contains(";struct|Network.Address|16|"));
}

#[test]
fn offsets_that_tell_nothing_are_not_used() {
    let declaration = delegate("NoteWasCutDelegate");
    let expected = code(&format!("{DUMP}{declaration}"));
    let narrow = |dump: &str| {
        let dump = dump.replace("_stringLength; // 0x10", "_stringLength; // 0x8");
        dump.replace("OK; // 0x8", "OK; // 0x4")
            .replace("Field; // 0x9", "Field; // 0x5")
            .replace("Point; // 0xC", "Point; // 0x8")
    };
    assert_eq!(
        with_edited_dump(&declaration, narrow).unwrap(),
        expected,
        "a 32-bit build"
    );
    let bare = |dump: &str| {
        let uncommented = |line: &str| format!("{}\n", line.split(" // ").next().unwrap());
        dump.lines().map(uncommented).collect()
    };
    assert_eq!(
        with_edited_dump(&declaration, bare).unwrap(),
        expected,
        "no offsets or indices"
    );
}

#[test]
fn a_struct_that_is_cut_off_is_not_taken_for_a_smaller_one() {
    let cut =
        |dump: &str| dump[..dump.find("\tpublic readonly Vector3 cutPoint").unwrap()].to_owned();
    let errors = with_edited_dump(&delegate("Action<NoteCutInfo, int>"), cut)
        .unwrap_err()
        .to_string();
    assert!(
        errors.contains("it ends before its closing brace"),
        "{errors}"
    );
}

#[test]
fn a_generic_struct_that_grows_without_end_becomes_opaque() {
    let one_branch = |dump: &str| dump.replace("public Endless<T[,]>[] right; // 0x0", "");
    let code = with_edited_dump("[types]\n'Endless<int>' = {}", one_branch).unwrap();
    assert_eq!(code.matches("/// The struct `Endless<").count(), 31);
    assert_eq!(code.matches("whose layout is not known").count(), 1);
}

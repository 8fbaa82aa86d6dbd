//! Tests the code and the descriptions that are generated from valid declarations.

mod support;

use expect_test::expect_file;
use il2cpp_delegates_build::Builder;
use support::{code, delegate, descriptions, fixture, signature};

#[test]
fn a_typical_file() {
    let generated = Builder::new(fixture("typical.toml")).generate().unwrap();
    assert_eq!(generated.inputs(), [fixture("typical.toml")]);
    expect_file!["snapshots/typical.rs.txt"].assert_eq(generated.code());
}

#[test]
fn descriptions_of_every_kind() {
    let all = il2cpp_delegates_build::__descriptions(&fixture("wide.toml")).unwrap();
    expect_file!["snapshots/descriptions.txt"].assert_eq(&(all.join("\n") + "\n"));
}

#[test]
fn every_tool_spells_the_same_delegate() {
    let expected = code(&delegate("System.Action<int, UnityEngine.Color[]>"));
    for spelling in [
        "Action<int, Color[]>",
        "Action <Int32 , Color [ ] >",
        "Action<int,\u{A0}Color[]>\u{A0}",
        "System.Action<System.Int32,UnityEngine.Color[]>",
        "global::System.Action<int, global::UnityEngine.Color[]?>",
        "System.Action`2<int, Color[]>",
        "System.Action`2[System.Int32,UnityEngine.Color[]]",
        "System.Action`2[[System.Int32, mscorlib, Version=4.0.0.0, Culture=neutral, PublicKeyToken=b77a5c561934e089],[UnityEngine.Color[], UnityEngine.CoreModule, Version=0.0.0.0]], mscorlib",
    ] {
        assert_eq!(code(&delegate(spelling)), expected, "{spelling}");
    }
}

#[test]
fn spellings_within_a_signature_agree() {
    for same in [
        &[
            "HMUI.List<Foo>.Row",
            "HMUI.List.Row<Foo>",
            "HMUI.List`1+Row[Foo]",
            "HMUI.List`1/Row[[Foo, Main]]",
        ][..],
        &[
            "A.B<int>.C<Foo>",
            "A.B.C<int, Foo>",
            "A.B`1+C`1[System.Int32,Foo]",
        ],
        &["int?", "Nullable<int>", "System.Nullable`1[System.Int32]"],
        &[
            "(int, string)",
            "(int count, string name)",
            "ValueTuple<int, String>",
        ],
        &["ref int", "System.Int32&", "ref Int32&"],
        &["in int", "ref readonly int", "[IsReadOnly] in int"],
        &["int", "[In] int", "[In] [Out] int"],
        &["void*", "Void*", "System.Void*"],
        &["IntPtr", "nint"],
        &["Foo", "global::Foo", "GlobalNamespace.Foo"],
    ] {
        let generate = |ty: &str| code(&signature(&format!("void ({ty} x)")));
        for other in &same[1..] {
            assert_eq!(generate(other), generate(same[0]), "{other}");
        }
    }
}

#[test]
fn a_signature_may_be_pasted_whole() {
    let expected = code(&signature("bool (int count, string[] names)"));
    for pasted in [
        "bool Invoke(int count, string[] names)",
        "public virtual bool Invoke(int count, string[] names) { }",
        "public delegate bool Check(int @count = 3, params string[] names);",
        "System.Boolean Invoke(System.Int32 count, System.String[] names); // 0x0040",
    ] {
        assert_eq!(code(&signature(pasted)), expected, "{pasted}");
    }
}

#[test]
fn a_listed_short_name_is_the_games_own() {
    let own = descriptions(&(signature("void (Color c)") + "[types]\nColor = { enum = 'byte' }"));
    assert_eq!(
        own[0],
        "Game.Callback;invoke|System.Void|Color;enum|Color|System.Byte"
    );
}

#[test]
fn a_full_name_redeclares_a_built_in_type() {
    let types = "[types]\n'UnityEngine.SceneManagement.Scene' = { struct = ['ulong m_Handle'] }";
    let scene = &descriptions(&(signature("void (Scene s)") + types))[1];
    assert!(
        scene.ends_with("Scene|8|System.UInt64|m_Handle|0"),
        "{scene}"
    );
}

#[test]
fn listing_a_nullable_changes_nothing() {
    let declaration = signature("void (int? x)");
    let types = "[types]\n'System.Nullable<int>' = { struct = ['int value', 'bool has_value'] }";
    assert_eq!(code(&(declaration.clone() + types)), code(&declaration));
}

#[test]
fn only_floats_in_registers_make_a_layout_strict() {
    let kinds = |parameter: &str| {
        let description = &descriptions(&signature(&format!("void ({parameter})")))[0];
        let kinds = description
            .split(';')
            .skip(2)
            .map(|part| part.split('|').next().unwrap());
        kinds.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(kinds("Pose"), "struct! struct! struct!");
    assert_eq!(kinds("in Pose"), "struct struct struct");
    assert_eq!(kinds("Vector2[]"), "struct");
    assert_eq!(kinds("Matrix4x4"), "struct");
    assert_eq!(kinds("Color32"), "explicit");
    assert_eq!(kinds("float?"), "nullable");
    assert_eq!(kinds("Vector3?"), "nullable! struct!");
    assert_eq!(kinds("Vector4?"), "nullable struct!");
}

#[test]
fn an_own_type_changes_no_description() {
    let declare = |rust: &str| {
        let types = format!("[types]\nWire = {{ struct = ['byte a', 'int b'], pack = 1{rust} }}");
        descriptions(&(signature("void (Wire? wire)") + &types))
    };
    assert!(declare("")[0].contains(";nullable!|"));
    assert_eq!(declare(", rust = 'crate::Wire'"), declare(""));
}

#[test]
fn many_declarations_keep_their_order() {
    let keys: Vec<_> = (0..300).map(|n| format!("D{n}")).collect();
    let entries: Vec<_> = keys.iter().map(|key| format!("{key} = 'Action'")).collect();
    let code = code(&format!("[delegates]\n{}", entries.join("\n")));
    let aliases = code
        .lines()
        .filter_map(|line| line.trim().strip_prefix("pub type ")?.split(' ').next());
    assert_eq!(aliases.collect::<Vec<_>>(), keys);
}

#[test]
fn text_in_a_declaration_stays_text() {
    let hostile = "*/ } fn injected() {} /* \\\" \\n";
    let declaration = format!("[types]\nE = {{ enum = 'int', values = {{ \"{hostile}\" = 1 }} }}");
    let code =
        code(&(signature("void (int x = } fn injected() {}) // fn injected") + &declaration));
    assert!(code.contains("pub const _____fn_injected__"), "{code}");
    assert!(!code.contains("fn injected"), "{code}");
}

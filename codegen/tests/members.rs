//! Tests `members` and `base`, with and without a dump.

mod support;

use std::fs;

use fastrand::Rng;
use il2cpp_delegates_abi::description::Member;
use il2cpp_delegates_abi::description::vectors::VALID_MEMBERS;
use il2cpp_delegates_build::{__declarations, __import, __import_members};
use support::{builder, code, fixture};

const DUMP: &str = "dump = 'members.cs'\n";

/// Returns the description of each member in `text`.
#[track_caller]
fn members(text: &str) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    fs::copy(fixture("members.cs"), folder.path().join("members.cs")).unwrap();
    let path = folder.path().join("delegates.toml");
    fs::write(&path, text).unwrap();
    __declarations(&path).unwrap().members
}

fn declare(class: &str, member: &str) -> String {
    format!("types.'{class}'.members = ['''{member}''']\n")
}

/// Returns the name of each generated function.
fn functions(text: &str) -> Vec<String> {
    let code = code(text);
    let rests = code.split("pub fn ").skip(1);
    Vec::from_iter(rests.map(|rest| rest.split('(').next().unwrap().to_owned()))
}

#[test]
fn writes_each_valid_vector() {
    for vector in VALID_MEMBERS {
        assert_eq!(members(vector.declarations)[0], vector.text);
    }
}

#[test]
fn a_name_alone_means_what_the_dump_says() {
    let cut = "struct|Game.Cut|4|System.Single|speed|0";
    #[rustfmt::skip]
    let cases = [
        ("_energy", "field _energy", "System.Single".to_owned()),
        ("MaxCombo", "static field MaxCombo", "System.Int32".into()),
        ("scoreChanged", "event scoreChanged", "System.Action<System.Int32>".into()),
        ("stripped", "event stripped", "System.Action".into()),
        ("_callback", "field _callback", "System.Action".into()),
        ("event _callback", "event _callback", "System.Action".into()),
        ("onVolume", "unity-event onVolume", "UnityEngine.Events.UnityAction<System.Single>".into()),
        ("Score", "method get_Score", "System.Int32".into()),
        ("Item", "method get_Item", format!("Game.Cut|System.Int32;{cut}")),
        ("TryCut", "method TryCut", format!("System.Boolean|Game.Cut&|System.Single&;{cut}")),
        (".ctor", "method .ctor", "System.Void|System.String".into()),
        ("<Sort>b__4_0", "method <Sort>b__4_0", "System.Int32|System.Object|System.Object".into()),
        // These are inherited, and the last has a generic overload.
        ("name", "method get_name", "System.String".into()),
        ("ToString", "method ToString", "System.String".into()),
        ("FindObjectOfType", "static method FindObjectOfType", "UnityEngine.Object|System.Type".into()),
    ];
    for (name, head, types) in cases {
        let found = members(&(DUMP.to_owned() + &declare("ScoreController", name)));
        assert_eq!(
            found,
            [format!("{head};Game.ScoreController;invoke|{types}")]
        );
    }
}

#[test]
fn a_member_of_a_generic_class_has_that_classs_arguments() {
    for class in ["Pool<Cut>", "CutPool"] {
        let found = members(&(DUMP.to_owned() + &declare(class, "Spawn")));
        assert!(
            found[0].contains(";invoke|Game.Cut|System.Action<Game.Cut>;"),
            "{found:?}"
        );
    }
    assert_eq!(
        members(&declare("Game.Pool<int>", "T[] _free")),
        ["field _free;Game.Pool<System.Int32>;invoke|System.Int32[]"]
    );
}

#[test]
fn a_pasted_line_means_what_its_name_does() {
    let dump = fs::read_to_string(fixture("members.cs")).unwrap();
    for name in [
        "MaxCombo",
        "_instance",
        "_energy",
        "Paused",
        "TryCut",
        ".ctor",
        "<Sort>b__4_0",
    ] {
        let is_member = |line: &&str| {
            [" ", ";", "("]
                .iter()
                .any(|it| line.contains(&format!(" {name}{it}")))
        };
        let line = dump.lines().find(is_member).unwrap();
        let expected = code(&(DUMP.to_owned() + &declare("ScoreController", name)));
        assert_eq!(
            code(&(DUMP.to_owned() + &declare("ScoreController", line))),
            expected
        );

        // Without the dump, the line's short names are those of the global namespace.
        let alone =
            members(&(declare("ScoreController", line) + "types.Cut.struct = ['float speed']"));
        assert!(
            alone[0].split(';').next().unwrap().ends_with(name),
            "{alone:?}"
        );
    }
}

#[test]
fn functions_are_named_as_rust_would() {
    let named = |member: &str| functions(&declare("Saber", member));
    assert_eq!(
        named("float _bladeLength"),
        ["blade_length", "set_blade_length"]
    );
    assert_eq!(named("readonly float m_Length"), ["length"]);
    assert_eq!(named("const int Sides = 2"), ["sides"]);
    assert_eq!(named("bool IsOn { set; }"), ["set_is_on"]);
    assert_eq!(
        named("int this[int index] { get; set; }"),
        ["item", "set_item"]
    );
    assert_eq!(named("int type"), ["r#type", "set_type"]);
    assert_eq!(named(".ctor()"), ["new"]);
    // A pointer's own `clear` would hide a member of that name.
    assert_eq!(named("void Clear()"), ["clear_"]);
    assert_eq!(named("static void Clear()"), ["clear"]);
}

#[test]
fn only_a_member_that_takes_a_pointer_is_unsafe() {
    let unsafe_functions = |member: &str| {
        code(&declare("Saber", member))
            .matches("pub unsafe fn ")
            .count()
    };
    assert_eq!(unsafe_functions("void Fill(byte* data)"), 1);
    assert_eq!(unsafe_functions("byte* data"), 1);
    assert_eq!(unsafe_functions("byte* Data()"), 0);
}

#[test]
fn a_span_counts_as_a_pointer() {
    let spans = "types.'System.ByReference<char>'.struct = ['IntPtr _value']\n\
                 types.'System.Span<char>'.struct = ['ByReference<char> _pointer', 'int _length']\n\
                 types.'System.ReadOnlySpan<char>'.struct = ['IntPtr _pointer', 'int _length']\n\
                 types.Cursor.struct = ['Span<char> text']\n";
    for ty in ["Span<char>", "ReadOnlySpan<char>", "Cursor"] {
        let member = code(&(declare("Saber", &format!("void Take({ty} text)")) + spans));
        assert!(
            member.contains("pub unsafe fn take") && !member.contains("rt::Plain"),
            "{member}"
        );
        let delegate = code(&format!("delegates.D = 'Action<{ty}>'\n{spans}"));
        assert!(delegate.contains("= unsafe fn("), "{delegate}");
    }
}

#[test]
fn a_dump_gives_the_bases_among_the_generated_classes() {
    let text = "types.ScoreController.members = ['_energy']\n\
                types.IScored.members = ['Score']\n\
                types.'UnityEngine.Object'.members = ['name']";
    let code = code(&(DUMP.to_owned() + text));
    assert!(
        code.contains("derefs!(ScoreController, UnityEngine_Object);"),
        "{code}"
    );
    assert!(
        code.contains("extends!(ScoreController, UnityEngine_Object, IScored);"),
        "{code}"
    );
}

#[test]
fn an_interface_after_object_is_not_taken_for_the_base_class() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("delegates.toml");
    fs::write(&path, "types.Saber.base = ['object', 'IWeapon']").unwrap();
    let all = __declarations(&path).unwrap().derivations;
    let saber = all.iter().find(|it| it.class == "Saber").unwrap();
    assert_eq!(
        (&saber.parent, &saber.interfaces[..]),
        (&None, &["IWeapon".to_owned()][..])
    );
}

/// A pointer that may dereference needs a known class before a method is called on it.
#[test]
fn a_file_without_members_makes_no_pointer_dereference() {
    let code = code("delegates.D = 'Action<List<int>, GameObject, Component>'");
    assert!(
        code.contains("impl rt::List for") && !code.contains("derefs!"),
        "{code}"
    );
}

#[test]
fn what_import_prints_needs_no_dump() {
    let dump = fixture("members.cs");
    let (text, warnings) = __import_members(&dump, &["ScoreController".into()]).unwrap();
    expect_test::expect_file!["snapshots/imported-members.toml"].assert_eq(&text);
    // Only the method that returns by reference is left out.
    assert_eq!(warnings.len(), 1, "{warnings}");
    assert_eq!(members(&text), members(&(DUMP.to_owned() + &text)));

    let (text, _) = __import(&dump, &["ScoreController::Load".into()]).unwrap();
    assert_eq!(functions(&text), ["load", "load_2"]);

    // A generic method is left out without a word.
    let (_, warnings) = __import_members(&dump, &["UnityEngine.Object".into()]).unwrap();
    assert!(warnings.is_empty(), "{warnings}");
}

#[test]
fn a_damaged_member_is_refused_or_generates_valid_code() {
    const PIECES: [&str; 24] = [
        " ",
        "(",
        ")",
        "<",
        ">",
        "[",
        "]",
        "{",
        "}",
        ",",
        ";",
        "|",
        "&",
        "*",
        ".",
        "\\\"",
        "\\\\",
        "*/",
        "\\n",
        "é",
        "static ",
        "event ",
        " unsafe {",
        "@",
    ];
    const LINES: [&str; 5] = [
        "static event Action<int> scoreChanged",
        "int this[string key] { get; set; }",
        "bool TryCut(in Vector3 cut, out float points)",
        "private readonly float[] <Speeds>k__BackingField",
        ".ctor(string name = null)",
    ];
    let mut accepted = 0;
    for seed in 0..600 {
        let mut rng = Rng::with_seed(seed);
        let mut line = rng.choice(LINES).unwrap().to_owned();
        let at = rng.usize(..=line.len());
        line.replace_range(
            at..line.len().min(at + rng.usize(..3)),
            rng.choice(PIECES).unwrap(),
        );
        let text = format!("types.Saber.members = [\"{line}\"]");
        // Generating parses the code, so a name that had become code would fail it.
        if builder(&text).generate().is_ok() {
            accepted += 1;
            for description in members(&text) {
                let member = Member::parse(&description).unwrap();
                assert_eq!(member.owner.name().as_str(), "Saber", "{line}");
            }
        }
    }
    assert!((50..550).contains(&accepted), "{accepted}");
}

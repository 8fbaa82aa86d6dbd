//! A declaration may differ from the game's type in ways that change neither the bytes nor how they
//! are passed. Any other difference is refused, with a declaration that can be pasted.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use il2cpp_delegates_fixtures::engine;

use crate::support::*;

cases! {
    a_wrapped_field_is_no_mismatch,
    a_wrapper_hides_no_difference,
    an_explicit_wrapper_of_a_float_is_refused_where_registers_depend_on_it,
    an_integer_over_other_integers_is_no_mismatch,
    an_overlapping_integer_that_can_be_misaligned_is_a_mismatch,
    invoke_aligns_each_by_reference_argument,
    any_other_overlapping_field_is_a_mismatch,
    a_wrapped_parameter_is_no_mismatch_if_it_is_passed_alike,
    a_wrapper_arrives_in_the_register_of_its_field,
    a_declared_wrapper_of_a_real_field,
    the_offered_declaration_of_any_layout_passes,
    the_offered_declaration_of_a_real_struct_passes,
}

/// The types that the cases use. A file gets each entry whose name it mentions.
const TYPES: [(&str, &str); 19] = [
    ("$Int", "struct = ['int value']"),
    ("$Twin", "struct = ['int value']"),
    ("$Deep", "struct = ['$Int value']"),
    ("$Deeper", "struct = ['$Deep value']"),
    ("$Sized", "struct = ['int value'], size = 4"),
    ("$Roomy", "struct = ['int value'], size = 8"),
    ("$Shifted", "struct = ['int value @ 4']"),
    ("$Placed", "struct = ['int value @ 0']"),
    ("$Long", "struct = ['long value']"),
    ("$Byte", "struct = ['byte value']"),
    ("$Bool", "struct = ['bool value']"),
    ("$Char", "struct = ['char value']"),
    ("$Float", "struct = ['float value']"),
    ("$Real", "struct = ['float value @ 0']"),
    ("$Text", "struct = ['string value']"),
    ("$Maybe", "struct = ['int? value']"),
    ("$Point", "struct = ['Vector3 value']"),
    ("$Side", "enum = 'int'"),
    ("$Chosen", "struct = ['$Side value']"),
];

/// One side of a comparison: a signature, and the entry of the struct `$It` if it uses that.
#[derive(Clone, Copy, Debug)]
struct Side<'a> {
    signature: &'a str,
    entry: &'a str,
}

impl Side<'_> {
    /// Writes the `delegates.toml`, with `namespace` in place of each `$`.
    fn file(self, namespace: &str) -> String {
        let signature = self.signature;
        let mut file = format!("delegates.D = {{ type = '$D', signature = '{signature}' }}\n");
        file += "[types]\n";
        let it = [("$It", self.entry)];
        for (name, entry) in it.iter().chain(TYPES.iter().rev()) {
            let mut words = file.split(|c: char| c != '$' && !c.is_alphanumeric());
            if words.any(|word| word == *name) {
                file += &format!("'{name}' = {{ {entry} }}\n");
            }
        }
        file.replace('$', &format!("{namespace}."))
    }
}

/// Defines `game` in a new namespace of the host, and checks `declared` against it. If a type under
/// `[types]` is refused, this also checks that the entries which the error offers pass.
fn agrees(game: Side<'_>, declared: Side<'_>) -> bool {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    let namespace = format!("Case{}", NEXT.fetch_add(1, Relaxed));
    harness::define(&descriptions(&game.file(&namespace))[0]);
    let file = declared.file(&namespace);
    let Err(error) = first_use(&descriptions(&file)[0]) else {
        return true;
    };
    assert_eq!(error.kind(), ErrorKind::Mismatch, "{error}");
    if game.signature == declared.signature {
        let pasted = paste(&file, &offered_entries(&error));
        if let Err(again) = first_use(&descriptions(&pasted)[0]) {
            panic!("{pasted}\nstill fails: {again}");
        }
    }
    false
}

/// Adds `entries` to `file`, in place of the entries that have the same keys.
fn paste(file: &str, entries: &str) -> String {
    let key = |line: &str| line.split(" = ").next().unwrap().replace(['"', '\''], "");
    let is_kept = |line: &&str| entries.lines().all(|entry| key(entry) != key(line));
    let lines: Vec<_> = file
        .lines()
        .filter(is_kept)
        .chain(entries.lines())
        .collect();
    lines.join("\n")
}

/// Asserts the verdict on two lists of fields, with each in turn as the game's.
#[track_caller]
fn assert_fields(signature: &str, expected: bool, pairs: &[(&str, &str)]) {
    let entry = |fields: &str| format!("struct = ['{}']", fields.replace("; ", "', '"));
    for &(a, b) in pairs {
        for (game, declared) in [(entry(a), entry(b)), (entry(b), entry(a))] {
            let side = |entry| Side { signature, entry };
            let verdict = agrees(side(&game), side(&declared));
            assert_eq!(verdict, expected, "game {game}, declared {declared}");
        }
    }
}

const BY_VALUE: &str = "void ($It)";
const BY_REFERENCE: &str = "void (ref $It)";

fn a_wrapped_field_is_no_mismatch() -> Outcome {
    need_host()?;
    let pairs = [
        ("int a", "$Int a"),
        ("int a", "$Deeper a"),
        ("$Int a", "$Deeper a"),
        ("$Twin a", "$Deep a"),
        ("int a; $Long b", "$Int a; long b"),
        ("float a; int b", "float a; $Sized b"),
        ("float a; int b", "float a; $Placed b"),
        ("float a; float b", "$Float a; float b"),
        ("bool a; byte b; char c", "$Bool a; $Byte b; $Char c"),
        ("string a", "$Text a"),
        ("int? a", "$Maybe a"),
        ("Vector3 a", "$Point a"),
        ("$Side a", "$Chosen a"),
    ];
    assert_fields(BY_VALUE, true, &pairs);
    assert_fields("$It[] ()", true, &pairs[..2]);
    Ok(())
}

fn a_wrapper_hides_no_difference() -> Outcome {
    need_host()?;
    let pairs = [
        ("int a", "$Long a"),
        ("uint a", "$Deep a"),
        ("float a", "$Int a"),
        ("byte a", "$Bool a"),
        ("ushort a", "$Char a"),
        ("nint a", "$Text a"),
        ("object a", "$Text a"),
        ("int a", "$Side a"),
        ("int a", "$Chosen a"),
        ("int? a", "$Int? a"),
        ("int[] a", "$Int[] a"),
        ("int* a", "$Int* a"),
        // Padding gives these the same offsets and the same size.
        ("int a; long b", "$Roomy a; long b"),
        ("int a; long b", "$Shifted a; long b"),
        ("int a; int b", "$Int b; $Int a"),
    ];
    assert_fields(BY_VALUE, false, &pairs);
    assert_fields(BY_REFERENCE, false, &pairs);
    Ok(())
}

fn an_explicit_wrapper_of_a_float_is_refused_where_registers_depend_on_it() -> Outcome {
    need_host()?;
    let pairs = [("float a; float b", "float a; $Real b")];
    assert_fields(BY_VALUE, false, &pairs);
    assert_fields(BY_REFERENCE, true, &pairs);
    Ok(())
}

fn an_integer_over_other_integers_is_no_mismatch() -> Outcome {
    need_host()?;
    let pairs = [
        (
            "int a; int b; int c; int d",
            "int a @ 0; int b @ 4; int c @ 8; int d @ 12; ulong both @ 8",
        ),
        ("long a", "long a @ 0; int low @ 0; int high @ 4"),
    ];
    assert_fields(BY_VALUE, true, &pairs);
    Ok(())
}

/// On x86-64, a struct with a misaligned field is passed in memory instead of in registers.
fn an_overlapping_integer_that_can_be_misaligned_is_a_mismatch() -> Outcome {
    need_host()?;
    let pairs = [
        (
            "int a; int b; int c; int d",
            "int a @ 0; int b @ 4; int c @ 8; int d @ 12; long middle @ 4",
        ),
        // A packed struct of 12 bytes could hold this one at offset 4.
        ("int a; int b", "int a @ 0; int b @ 4; ulong both @ 0"),
    ];
    assert_fields(BY_VALUE, false, &pairs);
    Ok(())
}

/// The game's type may be aligned more strictly than the declared one, as its `Decimal` is, and the
/// game may use an atomic instruction on it.
fn invoke_aligns_each_by_reference_argument() -> Outcome {
    need_host()?;
    need::<engine::Narrow>()?;
    let narrow = engine::Narrow::new(|a, b| {
        note(format!(
            "{} {}",
            a.as_ptr().addr() % 8,
            b.as_ptr().addr() % 8
        ));
    })?;
    narrow.invoke(&mut 1, 2)?;
    assert_eq!(journal(), ["0 0"]);
    Ok(())
}

fn any_other_overlapping_field_is_a_mismatch() -> Outcome {
    need_host()?;
    let pairs = [
        ("int a; int b", "int a @ 0; int b @ 4; double both @ 0"),
        (
            "float a; float b",
            "float a @ 0; float b @ 4; long both @ 0",
        ),
        ("byte a", "byte a @ 0; bool b @ 0"),
        ("bool a", "bool a @ 0; byte b @ 0"),
        ("nint a", "nint a @ 0; int* b @ 0"),
        // The last field lies partly or wholly in what would be padding.
        ("int a; long b", "int a @ 0; long b @ 8; int c @ 4"),
        ("int a; long b", "int a @ 0; long b @ 8; long c @ 0"),
        (
            "int a @ 0; short low @ 0; short high @ 2",
            "int a @ 0; short high @ 0; short low @ 2",
        ),
    ];
    assert_fields(BY_REFERENCE, false, &pairs);
    // The bytes agree here, but explicit offsets move the float to an integer register.
    let pairs = [(
        "float a; float b; int c",
        "float a @ 0; float b @ 4; int c @ 8; uint d @ 8",
    )];
    assert_fields(BY_REFERENCE, true, &pairs);
    assert_fields(BY_VALUE, false, &pairs);
    Ok(())
}

fn a_wrapped_parameter_is_no_mismatch_if_it_is_passed_alike() -> Outcome {
    need_host()?;
    // Each row has two types, and whether they agree by value and by reference.
    for (a, b, by_value, by_reference) in [
        ("int", "$Deeper", true, true),
        ("$Int", "$Deeper", true, true),
        ("long", "$Long", true, true),
        ("$Side", "$Chosen", true, true),
        ("Vector3", "$Point", true, true),
        ("byte", "$Byte", false, true),
        ("bool", "$Bool", false, true),
        ("float", "$Float", false, true),
        ("string", "$Text", false, true),
        ("int?", "$Maybe", false, true),
        ("$Int", "$Twin", false, false),
        ("int", "$Roomy", false, false),
        ("int", "$Side", false, false),
    ] {
        for (form, expected) in [
            ("void (T)", by_value),
            ("T ()", by_value),
            ("void (ref T)", by_reference),
        ] {
            for (game, declared) in [(a, b), (b, a)] {
                let game = form.replace('T', game);
                let declared = form.replace('T', declared);
                let side = |signature| Side {
                    signature,
                    entry: "",
                };
                let verdict = agrees(side(&game), side(&declared));
                assert_eq!(verdict, expected, "game {game}, declared {declared}");
            }
        }
    }
    Ok(())
}

/// In the era 6000.3, this call goes through C++ that passes the nested structs of a `Scene`.
fn a_wrapper_arrives_in_the_register_of_its_field() -> Outcome {
    need_host()?;
    harness::define_library();
    let file = "delegates.D = { type = 'Wrappers.NextScene', signature = 'Scene (Scene)' }";
    harness::define(&descriptions(file)[0]);
    let next = engine::NextHandle::new(|handle| handle + 1)?;
    assert_eq!(next.invoke(-12)?, -11);
    Ok(())
}

fn a_declared_wrapper_of_a_real_field() -> Outcome {
    let file = "[types]
        'System.TimeSpan' = { struct = ['Mine.Ticks _ticks'] }
        'Mine.Ticks' = { struct = ['long count'] }";
    first_use(&descriptions(file)[1])?;
    let unsigned = descriptions(&file.replace("long", "ulong"));
    let words = ["\"System.TimeSpan\" = { struct = [\"System.Int64 _ticks\"] }"];
    assert_fails(first_use(&unsigned[1]), ErrorKind::Mismatch, &words);
    Ok(())
}

fn the_offered_declaration_of_any_layout_passes() -> Outcome {
    need_host()?;
    for entry in [
        "struct = []",
        "struct = ['byte a', 'long b'], pack = 1",
        "struct = ['long a', 'short b'], pack = 2",
        "struct = ['int a'], size = 24",
        "struct = ['byte a @ 0', 'int b @ 1'], size = 5",
        "struct = ['fixed byte a[5]', 'int b']",
        "struct = ['$Side[] a', '$Deep? b', '$It[,] c', '$Long** d', 'List<$Int> e']",
        "struct = ['(int, $Text) a', 'Color32 b', '$Real c']",
        "enum = 'byte'",
        "class = true",
    ] {
        for wrong in ["struct = ['double wrong']", "enum = 'long'", "class = true"] {
            let side = |entry| Side {
                signature: BY_VALUE,
                entry,
            };
            assert_eq!(agrees(side(entry), side(wrong)), entry == wrong, "{entry}");
        }
    }
    Ok(())
}

/// Takes structs of the runtime for classes, and pastes what each error offers.
fn the_offered_declaration_of_a_real_struct_passes() -> Outcome {
    if !harness::is_real() {
        harness::define_library();
    }
    for name in [
        "System.Decimal",
        "System.Guid",
        "System.Threading.CancellationToken",
        "UnityEngine.Bounds",
        "UnityEngine.LogType",
        "UnityEngine.SceneManagement.Scene",
    ] {
        let entries = offered_entries(&first_use(name).unwrap_err());
        assert!(entries.starts_with(&format!("\"{name}\" = ")), "{entries}");
        for description in descriptions(&format!("[types]\n{entries}")) {
            first_use(&description)?;
        }
    }
    Ok(())
}

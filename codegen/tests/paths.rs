//! Tests the paths under `by_namespace`. `tests/compile.rs` compiles code that uses them.

mod support;

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use support::paths::paths;
use support::{builder, code};

/// Segments that differ only in ways which a careless encoding would lose.
#[rustfmt::skip]
const SEGMENTS: &[&str] = &[
    "Game", "game", "GAME", "Game_", "_Game", "Ga_me", "Ga__me", "GaMe", "Ga$me", "Ga=me",
    "Ga_u0024me", "Game__owned", "GameOwned", "2d", "_2d", "_", "Self", "self", "Type", "type",
    "int", "of", "and", "in", "end", "owned", "array", "array2", "ptr", "<a.b>c",
    // The same letter, as one code point and as two.
    "\u{E9}", "e\u{301}",
];

fn random_name(rng: &mut Rng) -> String {
    let count = rng.usize(1..=3);
    let segments: Vec<_> = (0..count).map(|_| *rng.choice(SEGMENTS).unwrap()).collect();
    format!("global::{}", segments.join("."))
}

fn random_type(rng: &mut Rng, depth: usize) -> String {
    let mut ty = random_name(rng);
    // No entry of `[types]` is named `Shared`, so none can decide which assembly is meant.
    ty += rng
        .choice(["", "", "", ".Shared@A", ".Shared@A.B"])
        .unwrap();
    if depth > 0 && rng.bool() {
        let count = rng.usize(1..=2);
        let arguments: Vec<_> = (0..count).map(|_| random_type(rng, depth - 1)).collect();
        ty += &format!("<{}>", arguments.join(", "));
    }
    ty + rng.choice(["", "", "[]", "[,]", "*"]).unwrap()
}

/// Returns lines of TOML that can be combined in any way. The keys of the delegates and handlers
/// compete with the types and the modules for names.
fn random_declarations(rng: &mut Rng) -> Vec<String> {
    let mut lines = BTreeSet::new();
    for key in ["Game", "game", "GameOwned", "GAME", "of", "type"] {
        lines.insert(format!("delegates.{key} = 'Action'"));
    }
    for key in ["by_namespace", "ga_me", "Type"] {
        lines.insert(format!(
            "handlers.{key} = {{ delegate = 'Base', function = 'crate::f' }}"
        ));
    }
    for n in 0..20 {
        lines.insert(format!(
            "delegates.D{n} = 'Action<{}>'",
            random_type(rng, 2)
        ));
        lines.insert(format!(
            "types.'{}' = {{ struct = ['string text'] }}",
            random_name(rng)
        ));
    }
    let mut lines = Vec::from_iter(lines);
    rng.shuffle(&mut lines);
    lines
}

#[test]
fn adding_declarations_never_changes_a_path() {
    let generate =
        |lines: &[String]| paths(&code(&(lines.join("\n") + "\ndelegates.Base = 'Action'")));
    let mut renamed = 0;
    for seed in 0..30 {
        let rng = &mut Rng::with_seed(seed);
        let lines = random_declarations(rng);
        let before = generate(&lines[..rng.usize(10..40)]);
        let after = generate(&lines);
        for (path, old) in &before {
            let new = after.get(path);
            let new = new.unwrap_or_else(|| panic!("seed {seed}: `{path}` has gone"));
            assert_eq!(new.meaning(), old.meaning(), "seed {seed}: `{path}`");
            renamed += usize::from(new.flat != old.flat);
        }
    }
    assert!(renamed > 30, "only {renamed} flat names changed");
}

/// `paths` asserts that no module has two items of one name, and that every type has a path.
#[test]
fn similar_names_get_different_paths() {
    let mut types = BTreeSet::new();
    for a in SEGMENTS {
        for b in SEGMENTS {
            types.insert(format!("{a}.{b}"));
            types.insert(format!("G<global::{a}.{b}>"));
            types.insert(format!("G<global::{a}, global::{b}>"));
            types.insert(format!("G<global::Game.{a}.{b}>"));
        }
        types.insert(a.to_string());
        types.insert(format!("G<global::{a}>"));
        types.insert(format!("G__of__{}", a.replace(['<', '>'], "")));
    }
    let others = [
        "G<int>",
        "G<global::Game[]>",
        "G<global::Game[,]>",
        "G<global::Game*>",
        "G<global::Type@Game>",
        "G<global::Game<global::Type>>",
        "G<global::Game<global::Type>, int>",
        "G<global::Game<global::Type, int>>",
        "G<global::Game<global::Type>[]>",
        "G<global::Game<global::Type[]>>",
        "G@A<int>",
        "G@B<int>",
    ];
    types.extend(others.map(str::to_owned));

    let mut text = "[types]\nGame = { struct = ['string text'] }\n[delegates]\n".to_owned();
    for (n, ty) in types.iter().enumerate() {
        text += &format!("D{n} = 'Action<global::{ty}>'\n");
    }
    // One more path belongs to the owned form of `Game`.
    assert_eq!(paths(&code(&text)).len(), types.len() + 1);
}

#[test]
fn a_name_that_cannot_be_split_into_modules_is_one_word() {
    let path_of = |text: &str| paths(&code(text)).pop_first().unwrap().0;
    let dotted = |count| {
        format!(
            "types.'{}' = {{ class = true }}",
            vec!["A"; count].join(".")
        )
    };
    assert_eq!(path_of(&dotted(16)), "a::".repeat(15) + "A");
    assert_eq!(path_of(&dotted(17)), ["A"; 17].join("_u002E"));
    assert_eq!(path_of(&dotted(16_000)), ["A"; 16_000].join("_u002E"));
    assert_eq!(
        path_of("types.'A.<..>b' = { class = true }"),
        "A_u002E_u003C_u002E_u002E_u003Eb"
    );
}

#[test]
fn a_dump_gives_the_same_paths_as_a_declaration() {
    let meanings = |text: &str| -> BTreeMap<_, _> {
        let paths = paths(&code(text)).into_iter();
        paths.map(|(path, it)| (path, it.csharp)).collect()
    };
    let dumped = meanings("dump = 'dump.cs'\ntypes.'ItemsList<int>.DataCallback' = {}");
    let declared = meanings("types.'HMUI.ItemsList`1+DataCallback[int]' = { class = true }");
    assert_eq!(dumped, declared);
    assert!(dumped.contains_key("_HMUI::items_list::DataCallback__of__int"));
}

#[test]
fn an_item_with_the_name_of_the_root_module_keeps_it_and_gets_a_warning() {
    for (declaration, item) in [
        (
            "delegates.by_namespace = 'Action'",
            "pub type by_namespace ",
        ),
        (
            "types.'Game.by_namespace' = { class = true }",
            "pub struct by_namespace(",
        ),
    ] {
        let generated = builder(declaration).generate().unwrap();
        assert!(generated.code().contains(item));
        assert!(generated.code().contains("pub mod by_namespace_2 "));
        let warning = generated.warnings().to_string();
        assert!(
            warning.contains("becomes `by_namespace_2`") && warning.contains("delegates.toml:1:"),
            "{warning}"
        );
    }
}

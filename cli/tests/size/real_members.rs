//! Runs `size` on a mod that uses members, which Cargo builds from the real crates.
//!
//! These tests fail when a member's path in `src/size/paths.rs` no longer matches the code.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use object::{Object, ObjectSymbol};
use serde_json::Value;

use super::{cargo_mod, members, paths, report, saved, shares, size, sum};

const DECLARATIONS: &str = r#"
[types."Game.Saber"]
members = [
    "float _length",
    { member = "int _id", rust = "number" },
    "static string Name { get; }",
    "void Swing(int times)",
    { member = "void Swing(float force)", rust = "swing_hard" },
    ".ctor(int id)",
    "event Action<int> hit",
    "UnityEvent swung",
    "void Unused()",
]
"#;

/// Taking the address of a function keeps it from being inlined away.
const SOURCE: &str = r#"
use std::hint::black_box;

mod delegates { include!(concat!(env!("OUT_DIR"), "/delegates.rs")); }
use delegates::Saber;

#[unsafe(no_mangle)]
extern "C" fn load() {
    black_box([
        Saber::length as *const (),
        Saber::set_length as _,
        Saber::number as _,
        Saber::name as _,
        Saber::swing as _,
        Saber::swing_hard as _,
        Saber::new as _,
        Saber::hit as _,
        Saber::swung as _,
    ]);
}
"#;

/// The row of each member that the mod uses, and the member's functions.
const ROWS: [(&str, &[&str]); 8] = [
    ("constructor Game.Saber(System.Int32)", &["new"]),
    ("event Game.Saber.hit", &["hit"]),
    ("field Game.Saber._id", &["number"]),
    ("field Game.Saber._length", &["length", "set_length"]),
    ("method Game.Saber.Swing(System.Int32)", &["swing"]),
    ("method Game.Saber.Swing(System.Single)", &["swing_hard"]),
    ("static method Game.Saber.get_Name()", &["name"]),
    ("unity-event Game.Saber.swung", &["swung"]),
];

static MOD: LazyLock<PathBuf> = LazyLock::new(|| cargo_mod::build("sabers", DECLARATIONS, SOURCE));

/// Returns the demangled name and the size of each symbol.
fn symbols() -> Vec<(String, u64)> {
    let data = fs::read(&*MOD).unwrap();
    let file = object::File::parse(&*data).unwrap();
    let demangle = |name| format!("{:#}", rustc_demangle::demangle(name));
    (file
        .symbols()
        .map(|it| (demangle(it.name().unwrap()), it.size())))
    .collect()
}

fn in_saber(item: &str) -> String {
    format!(
        "<sabers::delegates{}Saber>::{item}",
        paths::GENERATED_MODULE
    )
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "rustc must build an ELF library")]
fn every_path_is_in_a_real_symbol() {
    let symbols = symbols();
    let cache = in_saber(&format!("LENGTH::{}", paths::MEMBER_CACHE));
    for path in [&cache, paths::METHOD_MODULE] {
        assert!(
            symbols.iter().any(|(symbol, _)| symbol.contains(path)),
            "no symbol holds `{path}`: update cli/src/size/paths.rs"
        );
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "rustc must build an ELF library")]
fn each_used_member_has_one_row_with_its_description_cache_and_code() {
    let report = report(&MOD);
    let rows = members(&report);
    let names: Vec<_> = rows.iter().map(|row| &row["name"]).collect();
    assert_eq!(names, ROWS.map(|(name, _)| name));

    let symbols = symbols();
    let bytes = |function: &&str| {
        let path = in_saber(function);
        symbols.iter().find(|(name, _)| *name == path).unwrap().1
    };
    for (row, (name, functions)) in rows.iter().zip(ROWS) {
        let code: u64 = functions.iter().map(bytes).sum();
        assert_eq!(row["code_bytes"], code, "{name}");
        assert_eq!(row["zeroed_bytes"], size_of::<usize>(), "{name}");
        assert_ne!(row["data_bytes"], 0, "{name}");
    }
    let description = c"field _id;Game.Saber;invoke|System.Int32";
    assert_eq!(rows[2]["data_bytes"], description.count_bytes() + 1);
    let loaded = sum(&report["shares"], "loaded_bytes");
    assert_eq!(report["totals"]["loaded_bytes"], loaded);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "rustc must build an ELF library")]
fn the_code_that_methods_share_is_counted_by_signature() {
    let report = report(&MOD);
    let signatures = shares(&report, "signature");
    for name in ["call::<fn(i32)>", "call::<fn(f32)>", "construct::<fn(i32)>"] {
        assert!(signatures.iter().any(|it| it["name"] == name), "{report:#}");
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "rustc must build an ELF library")]
fn a_saved_report_keeps_its_members_in_the_kinds_of_version_1() {
    let mut old = report(&MOD);
    assert_eq!(old["format_version"], 1);
    assert!(members(&old).iter().all(|it| it["kind"] == "description"));

    let mut rows = old["shares"].as_array_mut().unwrap().iter_mut();
    let row = rows
        .find(|it| it["name"] == "event Game.Saber.hit")
        .unwrap();
    let loaded = row["loaded_bytes"].as_u64().unwrap();
    row["loaded_bytes"] = Value::from(loaded - 7);
    let baseline = format!(
        "--baseline={}",
        saved("old.json", old.to_string()).display()
    );
    let (_, markdown, _) = size(&MOD, &[&baseline, "--format=markdown"]);
    let line = format!("| member `event Game.Saber.hit` | {loaded} | +7 |");
    assert!(markdown.contains(&line), "{markdown}");
}

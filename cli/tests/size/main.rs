//! Runs `size` as an author would.

mod cargo_mod;
mod claims;
mod handmade;
// This module does not allow dead code, so a path that no test uses fails the lint.
#[deny(dead_code)]
#[path = "../../src/size/paths.rs"]
mod paths;
mod real_members;
mod real_mod;
mod vectors;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

/// A report in format version 1. Never change it, because authors keep such reports as baselines.
const VERSION_1: &str = "tests/size/version-1.json";

static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| build("v0", "-Csymbol-mangling-version=v0"));

/// Returns a path in a folder that is named after the running test. Tests therefore share no files,
/// even if a test runner gives each its own process.
fn scratch(name: &str) -> PathBuf {
    let test = std::thread::current().name().unwrap().replace("::", "-");
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(test);
    fs::create_dir_all(&folder).unwrap();
    folder.join(name)
}

fn saved(name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    let path = scratch(name);
    fs::write(&path, contents).unwrap();
    path
}

/// The source of the imitation mod, with the paths that `size` looks for.
fn library_source() -> String {
    let (_, guard_path) = paths::HANDLER_GUARD.split_once("::").unwrap();
    let mut modules: Vec<_> = guard_path.split("::").collect();
    let guard_name = modules.pop().unwrap();
    let open = String::from_iter(modules.iter().map(|name| format!("pub mod {name} {{")));
    include_str!("library.rs.txt")
        .replace("$OPEN_GUARD_MODULES", &open)
        .replace("$CLOSE_GUARD_MODULES", &"}".repeat(modules.len()))
        .replace("$GUARD_NAME", guard_name)
        .replace("$GUARD_PATH", guard_path)
        .replace("$GENERATED", paths::GENERATED_MODULE.trim_matches(':'))
        .replace(
            "$DECLARATIONS",
            paths::DECLARATIONS_MODULE.trim_matches(':'),
        )
        .replace("$TRAMPOLINE", paths::HANDLER_TRAMPOLINE)
        .replace("$RECORD", paths::HANDLER_RECORD)
}

fn build(name: &str, options: &str) -> PathBuf {
    let library = scratch(&format!("lib{name}.so"));
    let status = Command::new("rustc")
        .arg(saved("library.rs", library_source()))
        .args(["--crate-name", paths::RUNTIME])
        .args(["--crate-type=cdylib", "--edition=2024", "-Copt-level=s"])
        .args(["-Cstrip=debuginfo"].into_iter().chain(options.split(' ')))
        .arg("-o")
        .arg(&library)
        .env("RUSTC_BOOTSTRAP", "1")
        .status();
    assert!(status.unwrap().success());
    library
}

/// Runs `size`. Returns its exit code, its standard output and its standard error.
fn size(library: &Path, arguments: &[&str]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_il2cpp-delegates"));
    let output = command.arg("size").arg(library).args(arguments);
    let output = output.output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    (output.status.code().unwrap(), out, errors)
}

fn report(library: &Path) -> Value {
    let (code, json, errors) = size(library, &["--format=json"]);
    assert_eq!((code, &*errors), (0, ""));
    serde_json::from_str(&json).unwrap()
}

fn shares<'a>(report: &'a Value, kind: &str) -> Vec<&'a Value> {
    let shares = report["shares"].as_array().unwrap().iter();
    let is_wanted = |share: &&Value| share["kind"] == kind && share.get("member").is_none();
    shares.filter(is_wanted).collect()
}

fn members(report: &Value) -> Vec<&Value> {
    let shares = report["shares"].as_array().unwrap().iter();
    shares.filter(|share| share["member"] == true).collect()
}

fn sum(rows: &Value, field: &str) -> u64 {
    let rows = rows.as_array().unwrap().iter();
    rows.map(|row| row[field].as_u64().unwrap()).sum()
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "rustc must build an ELF library")]
fn every_byte_has_one_owner() {
    let report = report(&LIBRARY);
    let totals = &report["totals"];
    assert_eq!(totals["file_bytes"], fs::metadata(&*LIBRARY).unwrap().len());
    for (field, total) in totals.as_object().unwrap() {
        if field != "file_bytes" {
            assert_eq!(sum(&report["shares"], field), *total, "{field}");
        }
    }
    assert_eq!(report["notes"], Value::Array(vec![]));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "rustc must build an ELF library")]
fn handlers_delegates_and_the_runtime_get_their_shares() {
    let report = report(&LIBRARY);
    let [handler] = shares(&report, "handler")[..] else {
        panic!("{report:#}")
    };
    assert_eq!(handler["name"], "il2cpp_delegates::on_click");
    assert_eq!(handler["zeroed_bytes"], size_of::<[usize; 25]>());
    assert_eq!(handler["relocations"], 0);
    // The handler has three unwind entries, and the list of its panic guard's landing pads.
    assert!((120..250).contains(&handler["unwind_bytes"].as_u64().unwrap()));

    let delegate = shares(&report, "delegate")[0];
    assert_eq!(delegate["name"], "il2cpp_delegates::Click");
    let description = c"Game.Click;invoke|System.Void".to_bytes_with_nul();
    assert_eq!(delegate["data_bytes"], description.len());
    assert_eq!(shares(&report, "runtime")[0]["relocations"], 3);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "rustc must build an ELF library")]
fn packed_relocations_are_counted_alike() {
    let options = "-Csymbol-mangling-version=v0 -Clink-arg=-Wl,-z,pack-relative-relocs";
    let packed = report(&build("packed", options));
    let plain = report(&LIBRARY);
    let total = |report: &Value, field| report["totals"][field].as_u64().unwrap();
    assert!(total(&packed, "relocation_bytes") < total(&plain, "relocation_bytes"));
    assert_eq!(total(&packed, "relocations"), total(&plain, "relocations"));
    assert_eq!(shares(&packed, "runtime")[0]["relocations"], 3);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "rustc must build an ELF library")]
fn a_stripped_library_loads_the_same_and_says_what_is_missing() {
    let stripped = report(&build(
        "stripped",
        "-Csymbol-mangling-version=v0 -Cstrip=symbols",
    ));
    let loaded = |report: &Value| report["totals"]["loaded_bytes"].clone();
    assert_eq!(loaded(&stripped), loaded(&report(&LIBRARY)));
    assert!(
        stripped["notes"][0]
            .as_str()
            .unwrap()
            .contains("is stripped")
    );
    assert!(shares(&stripped, "handler").is_empty());
    assert_eq!(shares(&stripped, "description")[0]["name"], "Game.Click");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "rustc must build an ELF library")]
fn legacy_mangling_shows_handlers_and_says_what_is_missing() {
    let legacy = report(&build(
        "legacy",
        "-Zunstable-options -Csymbol-mangling-version=legacy",
    ));
    assert!(
        legacy["notes"][0]
            .as_str()
            .unwrap()
            .contains("legacy mangling")
    );
    assert_eq!(shares(&legacy, "handler").len(), 1);
}

#[test]
fn a_cache_that_cannot_be_tied_to_a_description_has_its_rust_name() {
    let (generated, cache) = (paths::GENERATED_MODULE, paths::MEMBER_CACHE);
    let mut elf = handmade::Elf::with(".data", object::elf::SHT_PROGBITS, &[0; 8]);
    let texts = b"field a;Saber;invoke|B\0field b;Saber;invoke|B\0";
    elf.section(".rodata", object::elf::SHT_PROGBITS, texts);
    let symbol = format!("<m{generated}Saber>::LENGTH::{cache}");
    let report = report(&elf.functions(&symbol, 8, 1).save());
    let names: Vec<_> = members(&report).iter().map(|it| &it["name"]).collect();
    assert_eq!(
        names,
        ["field Saber.a", "field Saber.b", "m::Saber::LENGTH"]
    );
}

#[test]
fn a_big_endian_32_bit_library_without_sections_has_totals() {
    let header = [0x0003_0008, 1, 0, 52, 0, 0, 0x0034_0020, 0x0001_0028, 0_u32];
    let segment = [1, 0, 0, 0, 84, 1000, 4, 4096_u32];
    let mut file = b"\x7fELF\x01\x02\x01\0\0\0\0\0\0\0\0\0".to_vec();
    file.extend(
        header
            .iter()
            .chain(&segment)
            .flat_map(|it| it.to_be_bytes()),
    );
    let report = report(&saved("libmips.so", file));
    assert_eq!(report["architecture"], "mips");
    assert_eq!(report["totals"]["loaded_bytes"], 84);
    assert_eq!(report["totals"]["memory_bytes"], 1000);
    assert!(
        report["notes"][0]
            .as_str()
            .unwrap()
            .contains("no section headers")
    );
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "rustc must build an ELF library")]
fn the_budget_fails_only_above_it_and_still_reports() {
    let loaded = report(&LIBRARY)["totals"]["loaded_bytes"].as_u64().unwrap();
    assert_eq!(size(&LIBRARY, &["--budget", &loaded.to_string()]).0, 0);
    let (code, table, errors) = size(&LIBRARY, &["--budget", &(loaded - 1).to_string()]);
    assert_eq!(code, 1);
    assert!(table.contains(&format!("{loaded}  loaded file bytes\n")));
    assert!(errors.contains("1 over the budget"), "{errors}");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "rustc must build an ELF library")]
fn a_baseline_shows_growth_and_what_has_gone() {
    let mut old = report(&LIBRARY);
    let loaded = old["totals"]["loaded_bytes"].as_u64().unwrap();
    old["totals"]["loaded_bytes"] = (loaded - 100).into();
    let gone = r#"{"name": ".gone", "file_bytes": 7, "memory_bytes": 7}"#;
    let sections = old["sections"].as_array_mut().unwrap();
    sections.push(serde_json::from_str(gone).unwrap());
    let baseline = format!(
        "--baseline={}",
        saved("old.json", old.to_string()).display()
    );

    let (_, markdown, _) = size(&LIBRARY, &[&baseline, "--format=markdown"]);
    assert!(markdown.contains(&format!("| loaded file bytes | {loaded} | +100 |\n")));
    assert!(
        markdown.contains("| `.gone` | 0 | -7 | 0 |\n"),
        "{markdown}"
    );
    let (_, json, _) = size(&LIBRARY, &[&baseline, "--format=json"]);
    let change = &serde_json::from_str::<Value>(&json).unwrap()["change"];
    assert_eq!(change["loaded_bytes"], 100);
    assert_eq!(change["relocations"], 0);
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "rustc must build an ELF library")]
fn names_stay_text_in_markdown() {
    let (_, markdown, _) = size(&LIBRARY, &["--format=markdown"]);
    assert!(
        markdown.contains("| description `Game.Odd<�*b*�\\|�>` |"),
        "{markdown}"
    );
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "rustc must build an ELF library")]
fn a_report_of_version_1_is_still_a_baseline() {
    let json = fs::read_to_string(VERSION_1).unwrap();
    let json = json.replace("aarch64", std::env::consts::ARCH);
    let baseline = format!("--baseline={}", saved("old.json", json).display());
    let (code, markdown, errors) = size(&LIBRARY, &[&baseline, "--format=markdown"]);
    assert_eq!((code, &*errors), (0, ""));
    assert!(markdown.contains("| handler `measured::delegates::on_event_0` | 0 | -132 |"));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "rustc must build an ELF library")]
fn a_wrong_baseline_is_named_with_its_fault() {
    let other = fs::read_to_string(VERSION_1)
        .unwrap()
        .replace("aarch64", "mips");
    for (json, fault) in [
        ("amount  total", "not a report of `size --format json`"),
        (r#"{"format_version": 1}"#, "missing field `library`"),
        (r#"{"format_version": 2}"#, "format version 2"),
        (&other, "it is for mips"),
    ] {
        let baseline = format!("--baseline={}", saved("old.json", json).display());
        let (code, out, errors) = size(&LIBRARY, &[&baseline]);
        assert_eq!((code, &*out), (1, ""));
        assert!(
            errors.contains("old.json") && errors.contains(fault),
            "{errors}"
        );
    }
}

#[test]
fn a_baseline_may_be_saved_as_windows_shells_save_it() {
    let library = handmade::Elf::with(".rodata", object::elf::SHT_PROGBITS, b"text").save();
    let json = size(&library, &["--format=json"]).1;
    let compare = |bytes: Vec<u8>| {
        let baseline = format!("--baseline={}", saved("old.json", bytes).display());
        size(&library, &[&baseline])
    };
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let marked = format!("\u{FEFF}{}", json.replace('\n', "\r\n"));

    let expected = compare(json.clone().into());
    assert_eq!(expected.0, 0);
    assert_eq!(compare(utf16(&marked)), expected);
    assert_eq!(compare(marked.into()), expected);
    let (code, _, errors) = compare(utf16(&json));
    assert!(code == 1 && errors.contains("byte order mark"), "{errors}");
}

#[track_caller]
fn assert_refused(path: &Path, fault: &str) {
    let (code, out, errors) = size(path, &[]);
    assert_eq!((code, &*out), (1, ""), "{errors}");
    assert!(
        errors.contains(path.to_str().unwrap()) && errors.contains(fault),
        "{errors}"
    );
}

#[test]
fn anything_else_gets_a_clear_error() {
    for (path, fault) in [
        (scratch("absent.so"), "(os error 2)"),
        (scratch(""), "not a file"),
        (saved("empty.so", ""), "it is empty"),
        (saved("text.so", "INPUT(-lc)"), "not an ELF file"),
        (
            saved("mod.dll", "MZ\0\0"),
            "(DLL) or program; `size` reads only ELF",
        ),
        (saved("mod.qmod", "PK\x03\x04"), "a zip archive"),
        (saved("mod.a", "!<arch>\n"), "a static library"),
    ] {
        assert_refused(&path, fault);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "rustc must build an ELF library")]
fn an_elf_file_that_is_not_a_whole_library_gets_a_clear_error() {
    let library = fs::read(&*LIBRARY).unwrap();
    assert_refused(&saved("cut.so", &library[..5000]), "damaged or cut short");
    assert_refused(&build("object", "--emit=obj"), "an object file");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "rustc must build an ELF library")]
fn damaged_headers_never_cause_a_panic() {
    let library = fs::read(&*LIBRARY).unwrap();
    // The program headers are near the start, and the section headers at the end.
    let places = (16..400).chain(library.len() - 1600..library.len());
    for place in places.step_by(29) {
        let mut damaged = library.clone();
        damaged[place] ^= 0xff;
        let (code, _, errors) = size(&saved("damaged.so", damaged), &[]);
        assert!(code <= 1, "byte {place}: {errors}");
    }
}

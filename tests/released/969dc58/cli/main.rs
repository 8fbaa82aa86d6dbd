//! The command line: its subcommands, flags and exit codes, and a size report that an author saved.
//!
//! Only a package's own tests can find its binary, so the command's package lists this file as a test.

#![cfg(target_os = "linux")]
// This file is never edited, so a later lint must not ask for a change.
#![allow(warnings, clippy::all)]

use std::fs;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// The output of `size --format json` for a mod built for a Quest.
const SAVED_REPORT: &str = include_str!("size-report.json");

/// An author's folder, in which commands run.
struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(TempDir::new().unwrap());
        project.write("game.toml", include_str!("../declarations/game.toml"));
        project.write("dumped.toml", include_str!("../declarations/dumped.toml"));
        project.write("dump.cs", include_str!("../declarations/dump.cs"));
        project
    }

    /// A project that also has a shared library, `libmod.so`.
    fn with_library() -> Self {
        let project = Self::new();
        project.write("mod.rs", "#[no_mangle] pub extern \"C\" fn load() {}");
        let mut rustc = Command::new("rustc");
        rustc.args(["--crate-type=cdylib", "-Cstrip=debuginfo", "mod.rs"]);
        assert!(rustc.current_dir(&project.0).status().unwrap().success());
        project
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// Runs the command, checks its exit code, and returns its standard output.
    #[track_caller]
    fn run(&self, arguments: &str, code: i32) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_il2cpp-delegates"));
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.0);
        let output = command.output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(code), "{arguments}: {errors}");
        assert!(
            code == 0 || !errors.is_empty(),
            "{arguments} failed silently"
        );
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn report(&self, options: &str) -> Value {
        serde_json::from_str(&self.run(&format!("size libmod.so --format json {options}"), 0))
            .unwrap()
    }
}

#[test]
fn check_and_expand_accept_only_a_right_file() {
    let project = Project::new();
    project.run("check game.toml", 0);
    project.run("check dumped.toml", 0);
    assert!(project.run("expand game.toml", 0).contains("ScoreChanged"));

    project.write("bad.toml", "delegates.Click = 'Acton'");
    for arguments in ["check bad.toml", "expand bad.toml", "check absent.toml"] {
        assert_eq!(project.run(arguments, 1), "");
    }
}

#[test]
fn what_import_prints_expands_as_the_dump_does() {
    let project = Project::new();
    project.write(
        "imported.toml",
        &project.run("import dump.cs Painted Painting.Shade", 0),
    );
    project.write(
        "direct.toml",
        "dump = 'dump.cs'\ndelegates.Painted = 'Painted'\ntypes.'Painting.Shade' = {}",
    );
    let code = project.run("expand imported.toml", 0);
    assert!(code.contains("Dark"));
    assert_eq!(code, project.run("expand direct.toml", 0));
    project.run("import dump.cs Absent", 1);
}

#[test]
fn new_makes_a_mod_from_each_kind_of_source() {
    let project = Project::new();
    project.run("new My-Mod", 0);
    assert!(project.read("My-Mod/Cargo.toml").contains("my_mod"));
    project.run("check My-Mod/delegates.toml", 0);
    project.run("new My-Mod", 1);
    project.run("new 2fast", 2);

    project.run("new from-url --source file:///a/repository", 0);
    assert!(
        project
            .read("from-url/Cargo.toml")
            .contains("file:///a/repository")
    );

    // The tests of the command's package run in its folder, inside the checkout.
    let checkout = fs::canonicalize("..").unwrap();
    std::os::unix::fs::symlink(checkout, project.0.path().join("checkout")).unwrap();
    project.run("new from-folder --source checkout", 0);
    assert!(
        project
            .read("from-folder/Cargo.toml")
            .contains("../checkout")
    );
}

#[test]
fn help_succeeds_and_a_wrong_command_line_exits_with_2() {
    let project = Project::new();
    for command in ["check", "expand", "import", "size", "new"] {
        assert!(project.run("--help", 0).contains(command));
        assert!(project.run(&format!("help {command}"), 0).contains(command));
        project.run(command, 2);
    }
    assert!(
        project
            .run("--version", 0)
            .contains(env!("CARGO_PKG_VERSION"))
    );
    project.run("size libmod.so --format nonsense", 2);
}

#[test]
fn size_prints_each_format_and_holds_a_budget() {
    let project = Project::with_library();
    let loaded = project.report("")["totals"]["loaded_bytes"]
        .as_u64()
        .unwrap();
    let table = project.run("size libmod.so", 0);
    let markdown = project.run("size libmod.so --format=markdown", 0);
    assert_eq!(table, project.run("size libmod.so --format table", 0));
    assert!(table.contains(".text") && markdown.contains(".text") && markdown.contains('|'));

    project.run(&format!("size libmod.so --budget {loaded}"), 0);
    assert!(
        project
            .run(&format!("size libmod.so --budget {}", loaded - 1), 1)
            .contains(".text")
    );
    project.run("size game.toml", 1);
}

/// Checks that `new` has every field of `old`, with a value of the same JSON type.
fn assert_has_fields(new: &Value, old: &Value, path: &str) {
    assert_eq!(
        std::mem::discriminant(new),
        std::mem::discriminant(old),
        "{path}"
    );
    match old {
        Value::Object(fields) => {
            for (name, field) in fields {
                assert_has_fields(&new[name], field, &format!("{path}.{name}"));
            }
        }
        Value::Array(rows) if !rows.is_empty() => assert_has_fields(&new[0], &rows[0], path),
        _ => {}
    }
}

#[test]
fn a_saved_report_is_still_a_baseline() {
    let project = Project::with_library();
    // A baseline must be of the library's architecture, and the library is built for this machine.
    project.write(
        "saved.json",
        &SAVED_REPORT.replace("aarch64", std::env::consts::ARCH),
    );
    let old: Value = serde_json::from_str(SAVED_REPORT).unwrap();
    let new = project.report("--baseline saved.json");
    assert_has_fields(&new, &old, "report");
    for (name, before) in old["totals"].as_object().unwrap() {
        let change = new["totals"][name].as_i64().unwrap() - before.as_i64().unwrap();
        assert_eq!(new["change"][name], change, "{name}");
    }

    // The saved report has a handler of 132 bytes, which this library lacks.
    let table = project.run("size libmod.so --baseline saved.json", 0);
    let row = table
        .lines()
        .find(|row| row.contains("measured::delegates::on_event_0"));
    assert!(row.unwrap().contains("-132"), "{table}");
}

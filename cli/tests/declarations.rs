//! Runs `check`, `expand` and `import` as an author would.

use std::fs;
use std::process::Command;

const DUMP: &str = "\
// Image 0: Main.dll - 0

// Namespace: Game
public struct Hit // TypeDefIndex: 0
{
\tpublic float force; // 0x0
}

// Namespace: Game
public sealed class WasHit : MulticastDelegate // TypeDefIndex: 1
{
\tpublic virtual void Invoke(in Hit hit) { }
}

// Namespace: Game
public class Saber // TypeDefIndex: 2
{
\tprivate float _length; // 0x10
\tpublic void Swing(int times) { }
}
";

/// Runs the command in a folder with a `dump.cs` and a `mod.toml`. Returns its exit code, its
/// standard output and its standard error.
fn run(declarations: &str, arguments: &[&str]) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("dump.cs"), DUMP).unwrap();
    fs::write(folder.path().join("mod.toml"), declarations).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_il2cpp-delegates"));
    let output = command
        .args(arguments)
        .current_dir(&folder)
        .env_remove("CLICOLOR_FORCE")
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (
        output.status.code().unwrap(),
        text(output.stdout),
        text(output.stderr),
    )
}

#[test]
fn check_accepts_a_right_file() {
    let outcome = run("delegates.Click = 'Action'", &["check", "mod.toml"]);
    assert_eq!(
        outcome,
        (0, "mod.toml: no errors\n".to_owned(), String::new())
    );
}

#[test]
fn errors_are_all_shown_and_leave_no_output() {
    for command in ["check", "expand"] {
        let (code, output, errors) = run(
            "[delegates]\nA = 'Acton'\nB = 'Func<'",
            &[command, "mod.toml"],
        );
        assert_eq!((code, output.as_str()), (1, ""));
        assert!(
            errors.contains("--> mod.toml:2:6") && errors.contains("--> mod.toml:3:11"),
            "{errors}"
        );
        assert!(!errors.contains('\u{1b}'), "no colour in a pipe");
    }
}

#[test]
fn a_warning_is_not_a_failure() {
    let (code, output, errors) = run(
        "dump = 'dump.cs'\ndelegates.Click = 'Action'",
        &["expand", "mod.toml"],
    );
    assert_eq!(code, 0);
    assert!(output.contains("pub type Click"));
    assert!(
        errors.starts_with("warning: `System.Action` is not in the dump"),
        "{errors}"
    );
}

#[test]
fn what_import_prints_expands_as_the_dump_does() {
    let (code, imported, _) = run("", &["import", "dump.cs", "WasHit"]);
    assert_eq!(code, 0);
    assert_eq!(
        imported,
        "[delegates.WasHit]\ntype = \"Game.WasHit\"\nsignature = \"void (in Game.Hit hit)\"\n\n\
         [types]\n\"Game.Hit\" = { struct = [\"float force\"] }\n"
    );
    let expand = |declarations| run(declarations, &["expand", "mod.toml"]);
    assert_eq!(
        expand(&imported),
        expand("dump = 'dump.cs'\ndelegates.WasHit = 'WasHit'")
    );
}

#[test]
fn import_prints_one_member_or_all() {
    let members = |arguments: &[&str]| {
        let (code, output, _) = run("", &[&["import", "dump.cs"], arguments].concat());
        assert_eq!(code, 0);
        ["\"float _length\"", "\"void Swing(int times)\""].map(|it| output.contains(it))
    };
    assert_eq!(members(&["Saber"]), [false, false]);
    assert_eq!(members(&["Saber::Swing"]), [false, true]);
    assert_eq!(members(&["--members", "Saber"]), [true, true]);

    let (code, _, errors) = run("", &["import", "dump.cs", "Saber::Swign"]);
    assert!(
        code == 1 && errors.contains("did you mean `Swing`?"),
        "{errors}"
    );
}

#[test]
fn import_points_at_the_argument() {
    let (code, output, errors) = run("", &["import", "dump.cs", "Hit", "WasHti"]);
    assert_eq!((code, output.as_str()), (1, ""));
    assert!(
        errors.contains("2 | WasHti") && errors.contains("did you mean `Game.WasHit`?"),
        "{errors}"
    );
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    for arguments in [&["check", "absent"][..], &["import", "absent", "Hit"]] {
        let (code, _, errors) = run("", arguments);
        assert_eq!(code, 1);
        assert!(
            errors.starts_with("error: cannot read `absent`"),
            "{errors}"
        );
    }
}

#[test]
fn a_wrong_command_line_exits_with_2() {
    for arguments in [&[][..], &["chekc"], &["check"], &["import", "dump.cs"]] {
        assert_eq!(run("", arguments).0, 2, "{arguments:?}");
    }
}

#[test]
fn help_has_examples() {
    for command in ["check", "expand", "import", "qmod"] {
        let (code, help, _) = run("", &[command, "--help"]);
        assert_eq!(code, 0);
        assert!(
            help.contains(&format!("\n  il2cpp-delegates {command} ")),
            "{help}"
        );
    }
}

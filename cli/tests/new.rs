//! Runs `new` as an author would. `.ci/packages` also builds and tests the mod that it makes.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::tempdir;

/// Runs the command in `folder`. Returns its exit code and its standard error.
fn run(folder: &Path, arguments: &[&str]) -> (i32, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_il2cpp-delegates"))
        .args(arguments)
        .current_dir(folder)
        .env_remove("CLICOLOR_FORCE")
        .output()
        .unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    (output.status.code().unwrap(), errors)
}

fn succeed(folder: &Path, arguments: &[&str]) {
    assert_eq!(run(folder, arguments), (0, String::new()));
}

fn manifest(folder: &Path) -> toml::Table {
    let text = fs::read_to_string(folder.join("Cargo.toml")).unwrap();
    text.parse().unwrap()
}

/// Returns the mod's dependencies on the runtime crate, the generator and the host.
fn dependencies(folder: &Path) -> [toml::Value; 3] {
    let manifest = manifest(folder);
    [
        manifest["dependencies"]["il2cpp-delegates"].clone(),
        manifest["build-dependencies"]["il2cpp-delegates-build"].clone(),
        manifest["dev-dependencies"]["il2cpp-delegates-host"].clone(),
    ]
}

fn make_checkout(checkout: &Path) {
    for folder in ["", "codegen", "host"].map(|it| checkout.join(it)) {
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("Cargo.toml"), "").unwrap();
    }
}

#[test]
fn makes_a_mod_from_the_checkout_that_the_command_was_built_from() {
    let here = tempdir().unwrap();
    succeed(here.path(), &["new", "My--Mod"]);
    let folder = here.path().join("My--Mod");
    succeed(&folder, &["check", "delegates.toml"]);

    let manifest = manifest(&folder);
    assert_eq!(manifest["package"]["name"].as_str(), Some("My--Mod"));
    assert_eq!(manifest["lib"]["name"].as_str(), Some("my_mod"));
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    for (dependency, part) in dependencies(&folder).iter().zip(["", "codegen", "host"]) {
        let path = dependency["path"].as_str().unwrap();
        assert_eq!(Path::new(path), checkout.join(part));
    }
    let workflow = fs::read_to_string(folder.join(".github/workflows/ci.yml")).unwrap();
    assert!(workflow.contains("release/libmy_mod.so"));
    assert!(workflow.contains("qmod target/libmy_mod.so --output target/My--Mod.qmod\n"));
    assert!(workflow.contains("path: target/My--Mod.qmod\n"));
}

#[test]
fn any_path_leads_from_the_mod_to_the_checkout() {
    let here = tempdir().unwrap();
    let absolute = here.path().join("absolute");
    // On Windows, this is a verbatim path.
    let canonical = here.path().canonicalize().unwrap().join("canonical");
    let odd = match cfg!(windows) {
        true => r"new\é 'b' {{name}} $(x) [patch]\",
        false => "é \"a\" 'b' \\ {{name}} $(x)\n[patch]",
    };
    let [absolute, canonical] = [&absolute, &canonical].map(|it| it.to_str().unwrap());
    for (index, source) in ["plain/", odd, absolute, canonical].iter().enumerate() {
        let name = format!("mod{index}");
        let checkout = here.path().join(source);
        make_checkout(&checkout);
        succeed(here.path(), &["new", &name, "--source", source]);

        let folder = here.path().join(name);
        for (dependency, part) in dependencies(&folder).iter().zip(["", "codegen", "host"]) {
            let path = folder.join(dependency["path"].as_str().unwrap());
            let expected = checkout.join(part).canonicalize().unwrap();
            assert_eq!(path.canonicalize().unwrap(), expected);
        }
    }
}

#[test]
#[cfg_attr(not(windows), ignore = "only Windows has drives")]
fn a_path_with_a_drive_is_written_in_full() {
    let here = tempdir().unwrap();
    let checkout = here.path().join("crates");
    make_checkout(&checkout);
    let full = checkout.to_str().unwrap().replace('\\', "/");
    let (drive, rest) = full.split_at(2);
    for (name, source) in [
        ("relative", format!("{drive}crates")),
        ("doubled", format!("{drive}/{rest}")),
    ] {
        succeed(here.path(), &["new", name, "--source", &source]);
        let runtime = &dependencies(&here.path().join(name))[0];
        assert_eq!(runtime["path"].as_str(), Some(&*full));
    }
}

#[test]
fn a_url_stays_text_and_out_of_the_workflow() {
    let here = tempdir().unwrap();
    let url = "file:///odd\", branch = 'x' ${{ y }}";
    succeed(here.path(), &["new", "demo", "--source", url]);
    let folder = here.path().join("demo");
    for dependency in dependencies(&folder) {
        assert_eq!(dependency, toml::Value::from(toml::toml!(git = url)));
    }
    let workflow = fs::read_to_string(folder.join(".github/workflows/ci.yml")).unwrap();
    assert!(!workflow.contains("odd"));
}

#[test]
fn bad_input_names_its_cause_and_makes_nothing() {
    let here = tempdir().unwrap();
    let refuses = |arguments: &[&str], code, cause| {
        let outcome = run(here.path(), arguments);
        assert!(
            outcome.0 == code && outcome.1.contains(cause),
            "{outcome:?}"
        );
        assert_eq!(here.path().read_dir().unwrap().count(), 0);
    };
    for (name, cause) in [
        ("", "starts with a letter"),
        ("2fast", "starts with a letter"),
        ("my mod", "cannot hold ' '"),
        ("a/b", "cannot hold '/'"),
        ("é", "cannot hold 'é'"),
        (&"a".repeat(65), "at most 64"),
        ("il2cpp-delegates", "uses a crate named"),
        ("IL2CPP", "already has a `libil2cpp.so`"),
        ("Con", "Windows reserves `con`"),
        ("nul_", "Windows reserves `nul`"),
        ("LPT1", "Windows reserves `lpt1`"),
    ] {
        refuses(&["new", name], 2, cause);
    }
    for (source, cause) in [
        ("missing", "neither a folder nor a git URL"),
        (".", "has no Cargo.toml"),
        ("ftp://x", "one of the schemes"),
        ("https://", "an address"),
        ("file:///a\nb", "control character"),
        ("git@example.com:a/b", "`ssh://git@example.com/a/b`"),
    ] {
        refuses(&["new", "demo", "--source", source], 1, cause);
    }
}

#[test]
fn a_name_may_start_like_a_windows_device() {
    let here = tempdir().unwrap();
    for name in ["console", "com", "com10", "aux-mod"] {
        succeed(here.path(), &["new", name]);
    }
}

#[test]
fn shares_a_folder_but_overwrites_nothing() {
    let here = tempdir().unwrap();
    let folder = here.path().join("demo");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join(".gitignore"), "mine").unwrap();

    let (code, errors) = run(here.path(), &["new", "demo"]);
    assert!(code == 1 && errors.contains("already has .gitignore"));
    assert_eq!(folder.read_dir().unwrap().count(), 1);

    fs::rename(folder.join(".gitignore"), folder.join("notes")).unwrap();
    succeed(here.path(), &["new", "demo"]);
    assert_eq!(fs::read_to_string(folder.join("notes")).unwrap(), "mine");
}

//! The tests in which the command asks Cargo about a package.

use std::fs::{self, File};
use std::time::SystemTime;

use serde_json::json;

use crate::elf;
use crate::project::{Project, REQUIRED};

#[test]
fn the_starter_packs_as_it_is() {
    let project = Project::new();
    // Tests run in this package's folder, which is inside the checkout.
    let checkout = fs::canonicalize("..").unwrap();
    let mut new = project.command(".");
    new.args(["new", "My-Mod", "--source"]).arg(checkout);
    assert!(new.output().unwrap().status.success());
    project.write("My-Mod/target/libmy_mod.so", elf::android_library());
    assert_eq!(
        project.pack("My-Mod", "My-Mod/target/libmy_mod.so"),
        json!({
            "_QPVersion": "1.2.0",
            "name": "My-Mod",
            "id": "My-Mod",
            "author": "The authors of My-Mod",
            "version": "0.1.0",
            "modloader": "Scotland2",
            "lateModFiles": ["libmy_mod.so"],
        })
    );
}

#[test]
fn every_field_is_packed_and_stays_text() {
    let project = Project::with(
        r#"version = "1.2.3-beta.1+build.05"
        authors = ["A <a@example.com>", "Größe <3", "<B>"]
        description = "\", \"id\": \"x\\\n\u0000 模组""#,
        r#"name = 'A "quoted" {{name}}'
        game-package = "com.Studio.game_2"
        game-version = "1.37.0_9064817954"
        early = true"#,
    );
    assert_eq!(
        project.pack(".", "libdemo.so"),
        json!({
            "_QPVersion": "1.2.0",
            "name": "A \"quoted\" {{name}}",
            "id": "demo",
            "author": "A, Größe <3, <B>",
            "version": "1.2.3-beta.1+build.05",
            "description": "\", \"id\": \"x\\\n\0 模组",
            "packageId": "com.Studio.game_2",
            "packageVersion": "1.37.0_9064817954",
            "modloader": "Scotland2",
            "modFiles": ["libdemo.so"],
        })
    );
}

#[test]
fn folders_times_permissions_and_line_endings_change_no_byte() {
    let fields = format!("{REQUIRED}\ndescription = '''\nOne line\nand another\n'''");
    let [first, second] = [(); 2].map(|()| Project::with(&fields, ""));

    let manifest = String::from_utf8(second.read("Cargo.toml")).unwrap();
    let manifest = format!("\u{FEFF}{}", manifest.replace('\n', "\r\n"));
    second.write("Cargo.toml", manifest);
    second.write("out.qmod", [0; 10_000]);
    let library = File::options().write(true).open(second.path("libdemo.so"));
    let library = library.unwrap();
    library.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    let mut permissions = library.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    library.set_permissions(permissions).unwrap();
    drop(library);

    let description = &first.pack(".", "libdemo.so")["description"];
    assert_eq!(description, "One line\nand another");
    second.pack("src", "libdemo.so");
    assert_eq!(first.read("out.qmod"), second.read("out.qmod"));
}

#[test]
fn a_workspace_hands_down_its_fields_to_the_right_member() {
    let project = Project::new();
    project.write(
        "Cargo.toml",
        "[workspace]\nmembers = ['a', 'b']\ndefault-members = ['a']\nresolver = '3'\n\
         [workspace.package]\nversion = '4.5.6'\nauthors = ['Team']",
    );
    let rest = "version.workspace = true\nauthors.workspace = true\n[package.metadata.qmod]";
    project.add_package("a", "first", rest);
    project.add_package("b", "second-mod", rest);
    project.write("libsecond_mod.so", elf::android_library());

    for (folder, library, id) in [
        ("a", "libdemo.so", "first"),
        ("b/src", "libdemo.so", "second-mod"),
        ("b", "libsecond_mod.so", "second-mod"),
        (".", "libsecond_mod.so", "second-mod"),
    ] {
        let packed = project.pack(folder, library);
        let fields = ["id", "version", "author"].map(|it| packed[it].as_str().unwrap());
        assert_eq!(fields, [id, "4.5.6", "Team"]);
    }
    let mixed_up = ["package `second-mod`", "belongs to `first`"];
    project.assert_refused("a", "libsecond_mod.so", &mixed_up);
    project.assert_refused(".", "libdemo.so", &["no [package]", "the mod's own folder"]);

    let errors = project.run("a", "libdemo.so", "Cargo.toml").unwrap_err();
    assert!(errors.contains("it is the input"), "{errors}");
}

#[test]
fn all_missing_fields_are_named_at_once() {
    let project = Project::new();
    project.add_package(".", "demo", "[package.metadata.qmods]\n[workspace]");
    let parts = [
        "Cargo.toml`",
        "`package.version` is missing",
        "`package.authors` is missing",
        "`[package.metadata.qmod]` is missing",
    ];
    project.assert_refused(".", "libdemo.so", &parts);
}

#[test]
fn a_wrong_setting_is_named_with_its_fault() {
    for (settings, fault) in [
        ("game_package = 'a.b'", "game_package` is unknown"),
        ("name = ' '", "name` is empty"),
        ("early = 'yes'", "early` is \"yes\": write true or false"),
        ("game-package = 'Game'", "game-package` is \"Game\", which"),
        ("game-package = 'a.2b'", "game-package` is \"a.2b\", which"),
        ("game-version = '1.37'", "game-package` is missing"),
        ("game-version = 1.37", "game-version` is 1.37: write a"),
        ("game-version = '^1'", "game-version` is \"^1\": installers"),
        ("game-version = '1 '", "game-version` is \"1 \": installers"),
    ] {
        let fault = format!("`package.metadata.qmod.{fault}");
        Project::with(REQUIRED, settings).assert_refused(
            ".",
            "libdemo.so",
            &["Cargo.toml`", &fault],
        );
    }
}

#[test]
fn a_wrong_field_is_named_with_its_fault() {
    for (fields, fault) in [
        ("authors = ['<a@example.com>']", "which has no name"),
        ("authors = ['A', '']", "`package.authors` holds \"\""),
        ("version = '1.0.2147483648'", "only up to 2147483647"),
        // Cargo itself enforces the format's rule for a version, and shows the place.
        ("version = '1.0'", "Cargo.toml:4:"),
    ] {
        Project::with(fields, "").assert_refused(".", "libdemo.so", &[fault]);
    }
}

#[test]
fn a_name_with_white_space_never_becomes_an_id() {
    let project = Project::new();
    project.add_package(
        ".",
        "my mod",
        &format!("{REQUIRED}\n[package.metadata.qmod]"),
    );
    project.assert_refused(".", "libdemo.so", &["Cargo.toml:3:", "my mod"]);
}

#[test]
fn a_folder_without_a_package_is_refused() {
    Project::new().assert_refused(".", "libdemo.so", &["could not find `Cargo.toml`"]);
}

#[test]
fn the_output_never_replaces_an_input() {
    let project = Project::with(REQUIRED, "");
    fs::hard_link(project.path("libdemo.so"), project.path("link.qmod")).unwrap();
    for output in ["libdemo.so", "src/../libdemo.so", "link.qmod", "Cargo.toml"] {
        let before = project.read(output);
        let errors = project.run(".", "libdemo.so", output).unwrap_err();
        assert!(errors.contains("it is the input"), "{errors}");
        assert_eq!(project.read(output), before);
    }
}

#[test]
fn an_output_that_cannot_be_written_is_named() {
    let project = Project::with(REQUIRED, "");
    for output in ["src", "absent/out.qmod"] {
        let errors = project.run(".", "libdemo.so", output).unwrap_err();
        let place = format!("cannot write `{}`", project.path(output).display());
        assert!(errors.contains(&place), "{errors}");
    }
}

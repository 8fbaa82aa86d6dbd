//! Runs `qmod` as an author would. Only the tests in `with_cargo` need Cargo at run time.

mod elf;
mod project;
mod with_cargo;

use object::elf::{
    DF_1_PIE, DT_FLAGS_1, DT_NEEDED, EM_AARCH64, EM_RISCV, EM_X86_64, ET_DYN, ET_EXEC, ET_REL,
};

use self::project::Project;

#[test]
fn another_kind_of_file_is_named_with_the_way_to_build_the_right_one() {
    let project = Project::new();
    let header = |machine, ty| elf::file(machine, ty, DT_NEEDED, elf::BIONIC);
    let shared = |tag, value| elf::file(EM_AARCH64, ET_DYN, tag, value);
    let mut arm = b"\x7fELF\x01\x01\x01\0\0\0\0\0\0\0\0\0\x03\0\x28\0\x01".to_vec();
    arm.resize(52, 0);
    for (name, contents, what) in [
        ("demo.dll", b"MZ\0\0".to_vec(), "a Windows library (DLL)"),
        ("libdemo.rlib", b"!<arch>\n".to_vec(), "a static library"),
        ("libdemo.so", Vec::new(), "it is empty"),
        ("libdemo.so", header(EM_X86_64, ET_DYN), "for x86-64"),
        ("libdemo.so", arm, "for 32-bit ARM"),
        ("libdemo.so", header(EM_RISCV, ET_DYN), "another processor"),
        ("libdemo.so", header(EM_AARCH64, ET_REL), "an object file"),
        ("libdemo.so", header(EM_AARCH64, ET_EXEC), "a program"),
        ("libdemo.so", shared(DT_FLAGS_1, DF_1_PIE.0), "a program"),
        ("libdemo.so", shared(DT_NEEDED, elf::GLIBC), "for Linux"),
    ] {
        project.write(name, contents);
        project.assert_refused(".", name, &[name, what, "--target aarch64-linux-android"]);
    }
}

#[test]
fn a_library_that_cannot_be_read_is_named() {
    let project = Project::new();
    project.write("libfolder.so/file", "");
    project.assert_refused(".", "libfolder.so", &["libfolder.so`: it is not a file"]);
    project.assert_refused(".", "libabsent.so", &["libabsent.so`", "(os error 2)"]);
    for length in [4, 20, 64, 200] {
        project.write("libcut.so", &elf::android_library()[..length]);
        project.assert_refused(".", "libcut.so", &["libcut.so`", "damaged or cut short"]);
    }
}

#[test]
fn a_name_that_the_loader_would_skip_is_refused() {
    let project = Project::new();
    for name in ["demo.so", "libdemo.so.1", "Libfirst.so", "libsecond.SO"] {
        project.write(name, elf::android_library());
        project.assert_refused(".", name, &[name, "`lib*.so`"]);
    }
}

#[test]
#[cfg_attr(windows, ignore = "Windows cannot make such a file")]
fn a_name_that_an_installer_cannot_unpack_is_refused() {
    let project = Project::new();
    for (name, cause) in [("lib\\a.so", r"holds '\\'"), ("lib:a.so", "holds ':'")] {
        project.write(name, elf::android_library());
        project.assert_refused(".", name, &[cause]);
    }
}

#[test]
fn a_missing_cargo_is_named() {
    let project = Project::new();
    let mut command = project.command(".");
    command.args(["qmod", "libdemo.so", "--output", "out.qmod"]);
    let outcome = command.env("CARGO", "absent-cargo").output().unwrap();
    let errors = String::from_utf8(outcome.stderr).unwrap();
    assert_eq!(outcome.status.code(), Some(1));
    assert!(errors.contains("cannot run `absent-cargo`"), "{errors}");
    assert!(!project.path("out.qmod").exists());
}

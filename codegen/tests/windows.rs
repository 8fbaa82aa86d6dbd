//! Tests files and paths as Windows writes them. `files.rs` tests the encodings.

mod support;

use std::fs;
use std::path::Path;

use il2cpp_delegates_build::{__import_members, Builder};
use support::{code, errors, fixture};

fn with_line_ending(text: &str, ending: &str) -> String {
    text.lines().flat_map(|line| [line, ending]).collect()
}

/// Copies the fixtures and the wrong declarations into `root`, with this line ending. Returns all
/// that the generator makes of them.
fn outcomes(root: &Path, ending: &str) -> Vec<String> {
    let mut declarations = Vec::new();
    for folder in ["fixtures", "errors"] {
        fs::create_dir_all(root.join(folder)).unwrap();
        for entry in Path::new("tests").join(folder).read_dir().unwrap() {
            let entry = entry.unwrap();
            let copy = root.join(folder).join(entry.file_name());
            let text = fs::read_to_string(entry.path()).unwrap();
            fs::write(&copy, with_line_ending(&text, ending)).unwrap();
            declarations.extend((copy.extension().unwrap() == "toml").then_some(copy));
        }
    }
    declarations.sort();
    let generate = |path| match Builder::new(path).generate() {
        Ok(generated) => format!("{}{}", generated.code(), generated.warnings()),
        Err(errors) => errors.to_string(),
    };
    let dump = root.join("fixtures/members.cs");
    let (imported, warnings) = __import_members(&dump, &["ScoreController".into()]).unwrap();
    let imported = format!("{imported}{warnings}");
    declarations
        .iter()
        .map(generate)
        .chain([imported])
        .collect()
}

#[test]
fn crlf_changes_no_code_and_no_message() {
    let root = tempfile::tempdir().unwrap();
    let (unix, windows) = (outcomes(root.path(), "\n"), outcomes(root.path(), "\r\n"));
    assert!(unix.len() > 10);
    for (unix, windows) in unix.iter().zip(&windows) {
        assert_eq!(unix, windows);
    }
}

#[test]
fn crlf_inside_a_string_is_white_space() {
    let text = "[delegates.D]\ntype = 'Game.D'\nsignature = '''\nvoid (int a,\n  float b)\n'''\n\
                [types.Saber]\nmembers = ['''\nfloat _length; // 0x10\n''', '''void Swing(\nint a)''']";
    assert_eq!(code(&with_line_ending(text, "\r\n")), code(text));
}

#[test]
fn a_backslash_that_became_an_escape_is_explained() {
    let error = errors(r#"dump = "game\new.cs""#);
    assert!(
        error.contains("a backslash starts an escape") && error.contains("delegates.toml:1:8"),
        "{error}"
    );
    assert!(!errors("dump = 'game/new.cs'").contains("backslash"));
}

#[test]
#[cfg_attr(windows, ignore = "a backslash is a separator on Windows")]
fn a_backslash_that_separates_nothing_is_explained() {
    let error = errors(r"dump = '..\fixtures\dump.cs'");
    assert!(error.contains("only Windows takes a backslash"), "{error}");
}

#[test]
#[cfg_attr(not(windows), ignore = "only Windows parses these paths")]
fn a_dump_is_found_by_every_form_of_path() {
    let declare = |dump: &str| format!("dump = '{dump}'\ndelegates.Received = 'Received'");
    let expected = code(&declare("dump.cs"));

    // On Windows, `canonicalize` gives a verbatim path, in which `..` and `/` have no meaning.
    let verbatim = fixture("dump.cs").canonicalize().unwrap();
    let absolute = std::path::absolute(fixture("dump.cs")).unwrap();
    for dump in [
        r"..\fixtures\dump.cs",
        "../fixtures/dump.cs",
        verbatim.to_str().unwrap(),
        absolute.to_str().unwrap(),
    ] {
        for file in [fixture("mod.toml"), verbatim.with_file_name("mod.toml")] {
            let generated = Builder::from_text(file, declare(dump)).generate().unwrap();
            assert_eq!(generated.code(), expected);
            // These are the paths that Cargo is told to watch.
            assert_eq!(generated.inputs()[0].canonicalize().unwrap(), verbatim);
        }
    }
}

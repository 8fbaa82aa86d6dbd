//! Builds the generated code with Cargo against the runtime crate, in the same way as an author's
//! mod.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const HERE: &str = env!("CARGO_MANIFEST_DIR");

/// A copy of `tests/consumer` with the fixtures, as a package outside the workspace.
struct Consumer {
    folder: PathBuf,
}

impl Consumer {
    fn new(edition: u16) -> Self {
        Self::named("consumer", edition)
    }

    fn named(name: &str, edition: u16) -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name} {edition} é"));
        fs::create_dir_all(folder.join("src")).unwrap();
        let copy = |from: &str, file: &str| {
            fs::write(
                folder.join(file),
                fs::read(Path::new(HERE).join(from).join(file)).unwrap(),
            )
            .unwrap();
        };
        for file in [
            "build.rs",
            "unfit.toml",
            "aliases.toml",
            "targets.toml",
            "neighbours.toml",
            "unicode.toml",
            "members.toml",
            "src/lib.rs",
            "src/tests.rs",
        ] {
            copy("tests/consumer", file);
        }
        for file in ["wide.toml", "dumped.toml", "dump.cs"] {
            copy("tests/fixtures", file);
        }
        copy("..", "Cargo.lock");
        let manifest = format!(
            "[package]\nname = '{name}{edition}'\nedition = '{edition}'\n\
             [dependencies]\nil2cpp-delegates.path = '{HERE}/..'\n\
             [build-dependencies]\nil2cpp-delegates-build.path = '{HERE}'\n\
             [features]\nunfit = []\naliases = []\n[profile.dev]\ndebug = false\n[workspace]\n"
        );
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        fs::write(folder.join("empty.toml"), "").unwrap();
        Self { folder }
    }

    /// Runs Cargo, and returns whether it succeeded and all that it printed.
    fn cargo(&self, arguments: &str) -> (bool, String) {
        let output = Command::new(env!("CARGO"))
            .args(["--offline", "--color=never"])
            .args(arguments.split(' '))
            .current_dir(&self.folder)
            .env(
                "CARGO_TARGET_DIR",
                self.folder.with_file_name("consumer-target"),
            )
            .output()
            .unwrap();
        (
            output.status.success(),
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned(),
        )
    }

    fn passes(&self, arguments: &str) -> String {
        let (success, printed) = self.cargo(arguments);
        assert!(
            success && !printed.contains("warning:"),
            "cargo {arguments}\n{printed}"
        );
        printed
    }

    fn fails(&self, arguments: &str) -> String {
        let (success, printed) = self.cargo(arguments);
        assert!(!success, "cargo {arguments}\n{printed}");
        printed
    }

    fn append(&self, file: &str, text: &str) {
        let path = self.folder.join(file);
        fs::write(&path, fs::read_to_string(&path).unwrap() + text).unwrap();
    }
}

#[test]
fn edition_2024_is_free_of_warnings_and_behaves() {
    let consumer = Consumer::new(2024);
    consumer.passes("clippy --all-targets -- -D warnings");
    assert!(consumer.passes("test --lib").contains("ok. 10 passed"));

    let errors = consumer.fails("check --features unfit");
    assert!(
        errors.contains("ScoreChanged::__call(score_handler"),
        "{errors}"
    );
    assert!(
        errors.contains("`crate::own::Point` must have the layout of `Narrow`: 16 bytes"),
        "{errors}"
    );
}

/// A comment in `aliases.toml` marks each entry that must be refused, and gives a part of its
/// error.
#[test]
fn an_alias_must_have_the_shape_of_its_entry() {
    let consumer = Consumer::named("aliases", 2024);
    let errors = consumer.fails("check --features aliases");
    let errors: Vec<_> = errors
        .lines()
        .filter(|it| it.starts_with("error["))
        .collect();

    let entries = fs::read_to_string(consumer.folder.join("aliases.toml")).unwrap();
    let refused: Vec<_> = (entries.lines())
        .filter_map(|line| Some((line.split_once(" =")?.0, line.split_once("# refused: ")?.1)))
        .collect();
    for (entry, cause) in &refused {
        let is_about =
            |error: &&str| error.contains(&format!("`{entry}`")) && error.contains(cause);
        assert!(errors.iter().any(is_about), "{entry}: {errors:#?}");
    }
    assert_eq!(errors.len(), refused.len(), "{errors:#?}");
}

#[test]
fn edition_2021_is_free_of_warnings_and_regenerates_only_on_change() {
    let consumer = Consumer::new(2021);
    consumer.passes("clippy --all-targets -- -D warnings");

    let generator_runs = || consumer.passes("check -v").contains("build-script-build`");
    generator_runs();
    assert!(!generator_runs(), "nothing changed");
    consumer.append("src/lib.rs", "\n");
    assert!(!generator_runs(), "only the mod's own code changed");
    consumer.append("wide.toml", "\n");
    assert!(generator_runs(), "the declarations changed");
    consumer.append("dump.cs", "\n");
    assert!(generator_runs(), "the dump changed");

    consumer.append("dumped.toml", "Stripped = { class = true }\n");
    let (success, printed) = consumer.cargo("check");
    assert!(
        success && printed.contains("dumped.toml:12: `Stripped` is not in the dump"),
        "{printed}"
    );

    consumer.append("targets.toml", "by_namespace = { class = true }\n");
    consumer.append(
        "src/lib.rs",
        "const _: Option<(targets::by_namespace, targets::by_namespace_2::Floats)> = None;\n",
    );
    let (success, printed) = consumer.cargo("check");
    assert!(
        success && printed.contains("becomes `by_namespace_2`"),
        "{printed}"
    );

    consumer.append("empty.toml", "[delegate]\n");
    assert!(consumer.fails("check").contains("--> empty.toml:1:2"));
}

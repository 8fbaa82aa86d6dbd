//! The public entry point: reads the input files, runs the stages, and writes the output.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::catalog::Catalog;
use crate::diagnostics::{Diagnostics, Problem};
use crate::dump::Dump;
use crate::expansion::Expansion;
use crate::manifest::Manifest;
use crate::model::Model;
use crate::names::Names;
use crate::source::SourceFile;
use crate::{check, emit, limits};

/// Generates code as [`generate`](crate::generate) does, but returns the code and the diagnostics
/// to the caller.
///
/// ```
/// use il2cpp_delegates_build::Builder;
///
/// let text = "[delegates]\nScoreChanged = 'System.Action<int, float>'";
/// let generated = Builder::from_text("delegates.toml", text).generate()?;
/// assert!(generated.code().contains("pub type ScoreChanged"));
///
/// let errors = Builder::from_text("delegates.toml", "[delegate]").generate().unwrap_err();
/// assert!(errors.to_string().contains("did you mean `delegates`?"));
/// # Ok::<(), il2cpp_delegates_build::Diagnostics>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Builder {
    path: PathBuf,
    text: Option<String>,
}

/// The result of a run that found no errors.
#[derive(Clone, Debug)]
pub struct Generated {
    code: String,
    inputs: Vec<PathBuf>,
    warnings: Diagnostics,
}

/// The checked model and its Rust names, with the files that were read and the warnings.
pub(crate) struct Checked {
    pub model: Model,
    names: Names,
    inputs: Vec<PathBuf>,
    warnings: Diagnostics,
}

impl Checked {
    fn emit(self) -> Generated {
        Generated {
            code: emit::emit(&self.model, &self.names),
            inputs: self.inputs,
            warnings: self.warnings,
        }
    }
}

impl Builder {
    /// Creates a builder that reads the declarations from the file at `path`. The path in a `dump`
    /// key is relative to that file.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self {
            path: path.as_ref().to_owned(),
            text: None,
        }
    }

    /// Creates a builder that treats `text` as the contents of the file at `path`. The file need
    /// not exist. Diagnostics name `path`, and the path in a `dump` key is relative to it.
    pub fn from_text(path: impl AsRef<Path>, text: impl Into<String>) -> Self {
        Self {
            text: Some(text.into()),
            ..Self::new(path)
        }
    }

    /// Checks the declarations without generating code, and returns the warnings.
    ///
    /// # Errors
    ///
    /// If there is an error, returns all the errors and warnings that were found.
    pub fn check(&self) -> Result<Diagnostics, Diagnostics> {
        Ok(self.checked()?.warnings)
    }

    /// Checks the declarations and generates their code. Nothing is written or printed.
    ///
    /// # Errors
    ///
    /// If there is an error, returns all the errors and warnings that were found.
    pub fn generate(&self) -> Result<Generated, Diagnostics> {
        Ok(self.checked()?.emit())
    }

    /// Like [`generate`](Self::generate), but no pointer dereferences to a class. The runtime crate
    /// generates its own members this way, because a dereference changes type inference in every mod.
    #[doc(hidden)]
    pub fn __generate_without_deref(&self) -> Result<Generated, Diagnostics> {
        let mut checked = self.checked()?;
        checked.model.dereferences = false;
        Ok(checked.emit())
    }

    /// Reads and checks the declarations.
    pub(crate) fn checked(&self) -> Result<Checked, Diagnostics> {
        let mut inputs = Vec::new();
        let file = match &self.text {
            Some(text) => SourceFile::decode(&self.path, text.as_bytes()),
            None => {
                inputs.push(self.path.clone());
                SourceFile::read(&self.path, limits::MANIFEST_MIB).map_err(Diagnostics::alone)?
            }
        };
        let mut problems = Vec::new();
        let model = self.read_model(&file, &mut inputs, &mut problems);
        let names = model.as_ref().map(|it| Names::new(it, &mut problems));
        let diagnostics = Diagnostics::new(&file.origin, &file.text, problems);
        match model.zip(names) {
            Some((model, names)) => Ok(Checked {
                model,
                names,
                inputs,
                warnings: diagnostics,
            }),
            None => Err(diagnostics),
        }
    }

    /// Parses the declarations, indexes the dump, and checks the declarations against it. Returns
    /// `None` if `problems` then holds an error.
    ///
    /// A file that cannot be decoded or parsed at all, or a dump that cannot be read, ends the run
    /// at once. After an error in a single entry, the other entries are still checked.
    fn read_model(
        &self,
        file: &SourceFile,
        inputs: &mut Vec<PathBuf>,
        problems: &mut Vec<Problem>,
    ) -> Option<Model> {
        if let Some(problem) = file.encoding_error() {
            problems.push(problem);
            return None;
        }
        let manifest = Manifest::read(&file.text, problems)?;
        let Some((dump_path, span)) = &manifest.dump else {
            let mut catalog = Catalog::new(None, Expansion::new(&file.text, ""));
            return check::check(&manifest, &mut catalog, problems);
        };
        let path = self.path.parent().unwrap_or(Path::new("")).join(dump_path);
        let mut report = |problem: Problem| problems.push(problem.at(*span));
        let dump_file = SourceFile::read(&path, limits::DUMP_MIB)
            .map_err(|problem| report(with_backslash_advice(problem, dump_path)))
            .ok()?;
        let dump = Dump::index(&dump_file).map_err(report).ok()?;
        problems.extend(dump.warning().map(|warning| warning.at(*span)));
        inputs.push(path);
        let mut catalog = Catalog::new(Some(&dump), Expansion::new(&file.text, &dump_file.text));
        check::check(&manifest, &mut catalog, problems)
    }
}

/// Adds advice to the error for a dump that cannot be read, if a Windows path is the likely cause.
fn with_backslash_advice(problem: Problem, path: &str) -> Problem {
    // `"game\new.cs"` is valid TOML, and the message shows its line feed as `\n` again.
    let cause = if path.contains(char::is_control) {
        "the path holds a control character, because a backslash starts an escape"
    } else if path.contains('\\') && !cfg!(windows) {
        "only Windows takes a backslash for a separator"
    } else {
        return problem;
    };
    problem
        .note(cause)
        .help("write the path with `/`, which works on every system")
}

impl Generated {
    /// Returns the Rust source. Pass it to `include!` inside a module that is set aside for it.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// Returns the files that were read. A build script prints `cargo::rerun-if-changed` for each.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }

    /// Returns the warnings.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }

    /// Writes the code to `path`. A file that already holds the same code is left untouched, so
    /// that Cargo does not rebuild the crate.
    ///
    /// # Errors
    ///
    /// Fails if the file cannot be written.
    pub fn write_to(&self, path: impl AsRef<Path>) -> io::Result<()> {
        if fs::read(&path).is_ok_and(|old| old == self.code.as_bytes()) {
            return Ok(());
        }
        fs::write(path, &self.code)
    }
}

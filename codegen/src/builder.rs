//! The outer layer: files in, files out.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::catalog::Catalog;
use crate::diagnostics::{Diagnostics, Problem};
use crate::dump::Dump;
use crate::expansion::Expansion;
use crate::manifest::Manifest;
use crate::model::Model;
use crate::source::SourceFile;
use crate::{check, emit, limits};

/// Generates code like [`generate`](crate::generate), but returns it, and any diagnostics, to
/// the caller.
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

/// The outcome of a run without errors.
#[derive(Clone, Debug)]
pub struct Generated {
    code: String,
    inputs: Vec<PathBuf>,
    warnings: Diagnostics,
}

/// A model without errors, and what went into it.
pub(crate) struct Checked {
    pub model: Model,
    inputs: Vec<PathBuf>,
    warnings: Diagnostics,
}

impl Builder {
    /// Reads the declarations from the file at `path`. A `dump` is relative to that file.
    pub fn new(path: impl AsRef<Path>) -> Self {
        Self {
            path: path.as_ref().to_owned(),
            text: None,
        }
    }

    /// Takes `text` for the contents of `path`, which need not exist. Diagnostics name that path,
    /// and a `dump` is relative to it.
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
    /// Every problem found, if one of them is an error.
    pub fn check(&self) -> Result<Diagnostics, Diagnostics> {
        Ok(self.checked()?.warnings)
    }

    /// Checks the declarations and generates their code. Nothing is written or printed.
    ///
    /// # Errors
    ///
    /// Every problem found, if one of them is an error.
    pub fn generate(&self) -> Result<Generated, Diagnostics> {
        let Checked {
            model,
            inputs,
            warnings,
        } = self.checked()?;
        Ok(Generated {
            code: emit::emit(&model),
            inputs,
            warnings,
        })
    }

    pub(crate) fn checked(&self) -> Result<Checked, Diagnostics> {
        let (source, mut inputs) = match &self.text {
            Some(text) => (
                SourceFile::from_text(&self.path.to_string_lossy(), text),
                Vec::new(),
            ),
            None => (
                SourceFile::read(&self.path, limits::MANIFEST_MIB).map_err(Diagnostics::alone)?,
                vec![self.path.clone()],
            ),
        };
        let mut problems = Vec::new();
        let model = self.model(&source, &mut inputs, &mut problems);
        let diagnostics = Diagnostics::new(&source.origin, &source.text, problems);
        match model {
            Some(model) => Ok(Checked {
                model,
                inputs,
                warnings: diagnostics,
            }),
            None => Err(diagnostics),
        }
    }

    /// Runs each stage that the problems of the one before leave a point to.
    fn model(
        &self,
        source: &SourceFile,
        inputs: &mut Vec<PathBuf>,
        problems: &mut Vec<Problem>,
    ) -> Option<Model> {
        if let Some(problem) = source.encoding_error() {
            problems.push(problem);
            return None;
        }
        let manifest = Manifest::read(&source.text, problems)?;
        let Some((dump, span)) = &manifest.dump else {
            let mut catalog = Catalog::new(None, Expansion::new(&source.text, ""));
            return check::check(&manifest, &mut catalog, problems);
        };
        let path = self.path.parent().unwrap_or(Path::new("")).join(dump);
        let mut report = |problem: Problem| problems.push(problem.at(*span));
        let dump = SourceFile::read(&path, limits::DUMP_MIB)
            .map_err(&mut report)
            .ok()?;
        let index = Dump::index(&dump).map_err(report).ok()?;
        inputs.push(path);
        let mut catalog = Catalog::new(Some(&index), Expansion::new(&source.text, &dump.text));
        check::check(&manifest, &mut catalog, problems)
    }
}

impl Generated {
    /// The Rust source, to be `include!`d in a module of its own.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// The files that were read, for a build script's `cargo::rerun-if-changed`.
    pub fn inputs(&self) -> &[PathBuf] {
        &self.inputs
    }

    /// What deserves a look but did not stop the run.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }

    /// Writes the code to `path`, unless that already holds it, so that nothing is rebuilt in vain.
    ///
    /// # Errors
    ///
    /// If the file cannot be written.
    pub fn write_to(&self, path: impl AsRef<Path>) -> io::Result<()> {
        if fs::read(&path).is_ok_and(|old| old == self.code.as_bytes()) {
            return Ok(());
        }
        fs::write(path, &self.code)
    }
}

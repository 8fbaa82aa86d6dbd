//! The generator of `il2cpp-delegates`, which turns a `delegates.toml` into Rust code.
//!
//! Call [`generate`] from `build.rs`:
//!
//! ```no_run
//! il2cpp_delegates_build::generate("delegates.toml");
//! ```
//!
//! Then give the output a module of its own:
//!
//! ```text
//! mod delegates { include!(concat!(env!("OUT_DIR"), "/delegates.rs")); }
//! ```
//!
//! [`Builder`] does the same work and returns the code or the [`Diagnostics`].

// `builder` runs the stages in this order. `source` decodes the files. `manifest` and `dump` read
// them, and use `syntax` for the C# in them. `check` resolves names in the `catalog` and builds the
// `model`. `names` chooses the Rust names, and `emit` writes the code.

#![forbid(unsafe_code)]

mod builder;
mod catalog;
mod check;
mod diagnostics;
mod dump;
mod emit;
mod expansion;
mod import;
mod limits;
mod manifest;
mod model;
mod names;
mod primitive;
mod rust;
mod source;
mod syntax;
mod type_source;

use std::path::{Path, PathBuf};
use std::{env, process};

pub use builder::{Builder, Generated};
pub use diagnostics::Diagnostics;
#[doc(hidden)]
pub use model::Derivation as __Derivation;

use diagnostics::Problem;
use model::Describe;

/// Generates `$OUT_DIR/<file stem>.rs` from the declarations at `path`, for a build script.
///
/// Cargo is told to run the script again only when the file or its dump changes. If there are
/// errors, they are printed and the process exits, which fails the build.
pub fn generate(path: impl AsRef<Path>) {
    if let Err(diagnostics) = generate_for_cargo(path.as_ref()) {
        eprintln!("{diagnostics}");
        process::exit(1);
    }
}

fn generate_for_cargo(path: &Path) -> Result<(), Diagnostics> {
    let fail = |message: String| Diagnostics::alone(Problem::unplaced(message));
    let generated = Builder::new(path).generate()?;
    let folder = env::var_os("OUT_DIR");
    let folder =
        folder.ok_or_else(|| fail("`OUT_DIR` is not set: call this from `build.rs`".into()))?;
    let out = PathBuf::from(folder)
        .join(path.file_name().unwrap_or_default())
        .with_extension("rs");
    generated
        .write_to(&out)
        .map_err(|error| fail(format!("cannot write `{}`: {error}", out.display())))?;
    for input in generated.inputs() {
        // Cargo takes each line for an instruction, so a line feed in a path must not be printed.
        println!(
            "cargo::rerun-if-changed={}",
            input.to_string_lossy().replace('\n', " ")
        );
    }
    for warning in generated.warnings().summaries() {
        println!("cargo::warning={warning}");
    }
    Ok(())
}

/// What a file declares, in the form from which the host defines its classes.
#[doc(hidden)]
pub struct __Declarations {
    /// The description of every delegate, and then of every other type.
    pub types: Vec<String>,
    pub derivations: Vec<__Derivation>,
    /// The description of every member.
    pub members: Vec<String>,
}

/// Checks a file, and returns what it declares.
#[doc(hidden)]
pub fn __declarations(path: &Path) -> Result<__Declarations, Diagnostics> {
    let model = Builder::new(path).checked()?.model;
    let delegates = model
        .delegates
        .iter()
        .map(|delegate| model.describe_delegate(delegate));
    let types = model
        .generated
        .iter()
        .map(|&id| model.describe_type(&model::Ty::Item(id)));
    let mut members = Vec::new();
    for class in &model.classes {
        for member in &class.members {
            let describe = |accessor| model.describe_member(class.item, member, accessor);
            members.extend(member.accessors.iter().map(describe));
        }
    }
    for (&task, awaitable) in &model.awaitables {
        if let model::Awaitable::Task(Some(result)) = awaitable {
            members.push(model.describe_task_result(task, result));
        }
    }
    Ok(__Declarations {
        types: delegates.chain(types).collect(),
        derivations: model.derivations,
        members,
    })
}

/// Returns the description of every delegate and type that the file generates.
#[doc(hidden)]
pub fn __descriptions(path: &Path) -> Result<Vec<String>, Diagnostics> {
    Ok(__declarations(path)?.types)
}

/// Returns a label and a description for every built-in type, which the conformance suite checks
/// against a runtime. A generic type has sample type arguments.
#[doc(hidden)]
pub fn __built_in_descriptions() -> Result<Vec<(String, String)>, Diagnostics> {
    let describe = |(label, ty, is_delegate): (String, String, bool)| {
        // A pointer can name any type, including `void` and those that cannot be listed.
        let text = match is_delegate {
            true => format!("delegates.D = '{ty}'"),
            false => format!("delegates.D = {{ type = 'D', signature = '{ty}* ()' }}"),
        };
        let model = Builder::from_text(&label, text).checked()?.model;
        let delegate = &model.delegates[0];
        let description = match &delegate.result {
            model::Ty::Pointer(pointee) => model.describe_type(pointee),
            _ => model.describe_delegate(delegate),
        };
        Ok((label, description))
    };
    catalog::built_in_samples()
        .into_iter()
        .map(describe)
        .collect()
}

/// Returns the TOML that declares `types` as `dump` defines them, and any warnings. This implements
/// the command line's `import`.
#[doc(hidden)]
pub fn __import(dump: &Path, types: &[String]) -> Result<(String, Diagnostics), Diagnostics> {
    import::import(dump, types, false)
}

/// Like [`__import`], with all the members of each class among `types`.
#[doc(hidden)]
pub fn __import_members(
    dump: &Path,
    types: &[String],
) -> Result<(String, Diagnostics), Diagnostics> {
    import::import(dump, types, true)
}

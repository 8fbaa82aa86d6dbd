//! The survey, which declares every non-generic delegate type of a real game from the runtime's own
//! metadata. Each declaration must pass the check at first use, and each changed copy of it must
//! fail. Given the game's dump, it does the same for the members of classes instead.
//!
//! `docs/conventions.md` says how to run it.

mod changes;
mod declaration;
mod describe;
mod members;
mod metadata;
mod package;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::CString;
use std::path::{Path, PathBuf};
use std::{env, fs, slice};

use anyhow::{Context, Result, bail, ensure};
use il2cpp_delegates::__private::ClassCache;
use il2cpp_delegates::{Error, ErrorKind};
use il2cpp_delegates_build::Diagnostics;
use il2cpp_delegates_host::harness;

use declaration::{Declaration, Kind};
use describe::Describer;

/// The name under which a changed copy goes through the generator. The generator knows the
/// signatures of built-in delegate types, and would refuse their changed copies before the runtime
/// saw them. The real name is put back in the generated description.
const ALIAS: &str = "Survey.Copy";

/// How many copies with one kind of change were stopped, and where.
#[derive(Default)]
struct Stopped {
    by_generator: usize,
    at_first_use: usize,
}

struct Survey {
    /// The file that one declaration at a time is written to.
    scratch: PathBuf,
    stopped: BTreeMap<&'static str, Stopped>,
}

fn main() -> Result<()> {
    if !harness::is_real() {
        eprintln!("SKIPPED: the survey needs a real runtime; set IL2CPP_LIBRARY and IL2CPP_DATA");
        return Ok(());
    }
    let folder = env::args_os().nth(1);
    let folder = PathBuf::from(folder.context("name a folder for the declarations")?);
    fs::create_dir_all(&folder).with_context(|| format!("cannot make `{}`", folder.display()))?;
    il2cpp_delegates_host::start();
    match env::args_os().nth(2) {
        Some(dump) => members::run(&folder, &fs::canonicalize(dump)?),
        None => run(&folder),
    }
}

fn run(folder: &Path) -> Result<()> {
    let mut classes = metadata::classes();
    let describer = Describer::new(&classes);
    classes.retain(|class| class.is_delegate() && !class.is_generic());
    let mut survey = Survey {
        scratch: folder.join("one.toml"),
        stopped: BTreeMap::new(),
    };
    let mut passed = Vec::new();
    for &class in &classes {
        let declaration = describer.declare(class).context("it has no `Invoke`");
        match declaration.and_then(|it| survey.check(&it).map(|()| it)) {
            Ok(declaration) => passed.push(declaration),
            Err(error) => eprintln!("FAILED {}: {error:#}\n", class.name()),
        }
    }
    package::write(folder, &passed)?;
    survey.report(&passed, classes.len());
    ensure!(!passed.is_empty(), "no delegate type was found");
    ensure!(passed.len() == classes.len(), "some delegate types failed");
    Ok(())
}

impl Survey {
    fn check(&mut self, original: &Declaration) -> Result<()> {
        let description = self.generate(original)??;
        first_use(&description)??;
        let name = description.split(';').next().unwrap_or_default();
        let mut original = original.clone();
        original.name = ALIAS.to_owned();
        let restore = |description: String| description.replacen(ALIAS, name, 1);
        let unchanged = restore(self.generate(&original)??);
        ensure!(
            unchanged == description,
            "the alias changed its description"
        );

        let mut any_reached_the_game = false;
        for (change, copy) in changes::copies(&original) {
            let description = self.generate(&copy)?.map(restore);
            let stopped = self.stopped.entry(change).or_default();
            let Ok(description) = description else {
                stopped.by_generator += 1;
                continue;
            };
            match first_use(&description)? {
                Err(error) if error.kind() == ErrorKind::Mismatch => stopped.at_first_use += 1,
                Err(error) => bail!("a copy ({change}) failed for another reason: {error}"),
                Ok(()) => bail!("a copy ({change}) passed: {description}"),
            }
            any_reached_the_game = true;
        }
        ensure!(any_reached_the_game, "the generator refused every copy");
        Ok(())
    }

    /// Runs the generator on one declaration, and returns the description that it would embed.
    fn generate(&self, declaration: &Declaration) -> Result<Result<String, Diagnostics>> {
        fs::write(
            &self.scratch,
            declaration::to_toml(slice::from_ref(declaration)),
        )?;
        let descriptions = il2cpp_delegates_build::__descriptions(&self.scratch);
        Ok(descriptions.map(|mut all| all.swap_remove(0)))
    }

    fn report(&self, passed: &[Declaration], total: usize) {
        let count = |is_counted: fn(&Kind) -> bool| {
            let types = passed.iter().flat_map(|it| &it.types);
            let names = types.filter(|it| is_counted(it.1)).map(|it| it.0);
            names.collect::<BTreeSet<_>>().len()
        };
        println!(
            "{} of {total} delegate types passed, with {} structs, {} opaque structs and {} enums",
            passed.len(),
            count(|kind| matches!(kind, Kind::Struct(_))),
            count(|kind| matches!(kind, Kind::Opaque)),
            count(|kind| matches!(kind, Kind::Enum(_))),
        );
        let all = Stopped {
            by_generator: self.stopped.values().map(|it| it.by_generator).sum(),
            at_first_use: self.stopped.values().map(|it| it.at_first_use).sum(),
        };
        println!(
            "{:30}{:>14}{:>14}",
            "changed copies stopped", "at first use", "at build time"
        );
        for (change, it) in self.stopped.iter().chain([(&"all", &all)]) {
            println!("{change:30}{:14}{:14}", it.at_first_use, it.by_generator);
        }
    }
}

/// Runs the library's check at first use, which compares a description with the game's type.
fn first_use(description: &str) -> Result<Result<(), Error>> {
    let description = Box::leak(CString::new(description)?.into_boxed_c_str());
    Ok(ClassCache::new().get(description).map(drop))
}

//! The survey of members. It takes a sample of a real game's classes, and declares every non-generic
//! member of each with the game's dump.

mod changes;
mod declare;
mod package;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CStr, CString};
use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use il2cpp_delegates::__private::Cache;
use il2cpp_delegates::members::{Event, Field, Method};
use il2cpp_delegates::{ErrorKind, common};
use il2cpp_delegates_abi::description::{Head, Member, MemberKind};

use crate::describe::Describer;
use crate::metadata::{self, Class};
use declare::Entry;

/// How many classes are surveyed, unless `IL2CPP_SURVEY_CLASSES` says otherwise.
const CLASSES: usize = 300;

/// How many members passed, and how many copies with each kind of change failed their first use.
type Counts = BTreeMap<String, usize>;

pub fn run(folder: &Path, dump: &Path) -> Result<()> {
    let mut classes = metadata::classes();
    let describer = Describer::new(&classes);
    classes.retain(can_have_members);
    let total = classes.len();
    fastrand::Rng::with_seed(1).shuffle(&mut classes);
    classes.truncate(env::var("IL2CPP_SURVEY_CLASSES").map_or(Ok(CLASSES), |it| it.parse())?);

    let mut counts = Counts::default();
    let mut passed = Vec::new();
    let mut by_name = 0;
    for &class in &classes {
        let attempt = |entry| check(class, &entry, folder, dump).map(|counts| (entry, counts));
        let first = Entry::by_name(class, &describer, dump).and_then(attempt);
        by_name += usize::from(first.is_ok());
        // A dump has only the short names of types, and those may be ambiguous.
        let outcome = first.or_else(|error| {
            let reason = format!("{error:#}");
            let reason = reason.lines().next().unwrap_or_default();
            println!("IN FULL {}: {reason}", class.name());
            attempt(Entry::in_full(class, &describer))
        });
        match outcome {
            Ok((entry, more)) => {
                passed.push(entry);
                (more.into_iter())
                    .for_each(|(what, more)| *counts.entry(what).or_default() += more);
            }
            Err(error) => eprintln!("FAILED {}: {error:#}\n", class.name()),
        }
    }
    println!(
        "of {} classes among the game's {total}, {by_name} passed by name and {} only in full",
        classes.len(),
        passed.len() - by_name,
    );
    for (what, count) in counts {
        println!("{count:8} {what}");
    }
    package::write(folder, &declare::to_toml(&passed, dump))?;
    ensure!(!passed.is_empty(), "no class was found");
    ensure!(passed.len() == classes.len(), "some classes failed");
    Ok(())
}

/// Members cannot be declared for the library's own types, or for the compiler's top-level classes,
/// whose names start with `<`.
fn can_have_members(class: &Class) -> bool {
    !class.is_value_type()
        && !class.is_generic()
        && !class.is_delegate()
        && ![
            "System.Object",
            "System.String",
            "System.Nullable",
            "System.Delegate",
            "System.MulticastDelegate",
        ]
        .contains(&class.name().as_str())
        && !class.name().starts_with('<')
        && !class.members().is_empty()
}

fn check(class: Class, entry: &Entry, folder: &Path, dump: &Path) -> Result<Counts> {
    let path = folder.join("one.toml");
    fs::write(&path, declare::to_toml([entry], dump))?;
    let descriptions = BTreeSet::from_iter(il2cpp_delegates_build::__declarations(&path)?.members);
    let heads = descriptions.iter().map(|it| head(it));
    let heads = heads.collect::<Result<Vec<_>>>()?;

    // The runtime says what the class has, so a member that the dump's reader loses is noticed.
    let names_in = |class: Class| class.members().into_iter().map(|it| it.name);
    let names = Vec::from_iter(names_in(class));
    for name in &names {
        let declared = heads.iter().filter(|it| it.name == name).count();
        let real = names.iter().filter(|it| *it == name).count();
        ensure!(
            declared == real,
            "it has {real} of `{name}`, and {declared} were declared"
        );
    }

    let mut counts = Counts::from([("fields and methods passed".to_owned(), names.len())]);
    let inherited = Vec::from_iter(class.supertypes().into_iter().flat_map(names_in));
    for (description, head) in descriptions.iter().zip(heads) {
        // An event's check needs its delegate's Rust type, so the package runs that.
        if matches!(head.kind, MemberKind::Field | MemberKind::Method) {
            first_use(description)??;
        }
        let is_overloaded = inherited.iter().filter(|it| *it == head.name).count() > 1;
        for (change, copy) in changes::copies(description, head, is_overloaded) {
            match first_use(&copy)?.map_err(|it| it.kind()) {
                Err(ErrorKind::Mismatch | ErrorKind::NotFound) => {}
                other => bail!("a copy ({change}) gave {other:?}: {copy}"),
            }
            *counts
                .entry(format!("wrong copies refused: {change}"))
                .or_default() += 1;
        }
    }
    Ok(counts)
}

fn head(description: &str) -> Result<Head<'_>> {
    let member = Member::parse(description).ok();
    Ok(member
        .with_context(|| format!("cannot read `{description}`"))?
        .head)
}

/// Runs the library's check at a member's first use. An event is checked as a `Func<bool>`.
fn first_use(description: &str) -> Result<il2cpp_delegates::Result<()>> {
    let kind = head(description)?.kind;
    let description: &CStr = Box::leak(CString::new(description)?.into_boxed_c_str());
    let cache = Box::leak(Box::new(Cache::new()));
    // SAFETY: each handle is only checked, which does not rely on its types.
    Ok(unsafe {
        match kind {
            MemberKind::Field => Field::<(), ()>::__new(cache, description).check(),
            MemberKind::Method => Method::<(), ()>::__new(cache, description).check(),
            _ => Event::<common::FuncBool>::__new(cache, description).check(),
        }
    })
}

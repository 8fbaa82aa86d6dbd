//! The conformance suite. The same cases run on the host, once in each era, and on any real
//! runtime.
//!
//! Set `IL2CPP_LIBRARY` and `IL2CPP_DATA` to run on a real runtime, or `IL2CPP_HOST_ERA` to run on
//! the host in one era only. Set `IL2CPP_TWO_UNWINDERS` if the runtime's unwinder is a different
//! implementation from this program's, as libgcc's and LLVM's are, or MinGW's and Visual C++'s.
//!
//! Each case runs in its own process, so a crash fails only that case, and a case can start before
//! `il2cpp_init`.

mod attachment;
mod awaiting;
mod built_in;
mod checks;
mod closures;
mod events;
mod exceptions;
mod exports;
mod failures;
mod generic_code;
mod handlers;
mod hot_paths;
mod lifecycle;
mod members;
mod one_shot;
mod optional_exports;
mod pointers;
mod reflection;
mod subscriptions;
mod support;
mod threads;
mod values;
#[cfg(windows)]
mod windows;
mod wrappers;

use std::env;
use std::io::{Read, Seek};
use std::process::ExitCode;
use std::time::Duration;

use il2cpp_delegates_fixtures::allocator::Counting;
use il2cpp_delegates_host::harness;
use libtest_mimic::{Arguments, Completion, Failed, Trial};

use crate::support::{Case, Outcome, Setup, Stop};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The environment variable that tells a child process which case to run.
const CASE_VARIABLE: &str = "IL2CPP_CONFORMANCE_CASE";
/// The environment variable that gives a child process a built-in type's description to check.
const BUILT_IN_VARIABLE: &str = "IL2CPP_CONFORMANCE_BUILT_IN";
/// The exit code of a child process whose case was skipped.
const SKIPPED: u8 = 77;

/// The environment variables that a child process is given, with their values.
type Variables = Vec<(&'static str, String)>;

fn cases() -> impl Iterator<Item = &'static Case> {
    [
        handlers::CASES,
        reflection::CASES,
        values::CASES,
        checks::CASES,
        built_in::CASES,
        wrappers::CASES,
        closures::CASES,
        generic_code::CASES,
        pointers::CASES,
        events::CASES,
        subscriptions::CASES,
        one_shot::CASES,
        hot_paths::CASES,
        members::fields::CASES,
        members::methods::CASES,
        members::events::CASES,
        members::values::CASES,
        members::refusals::CASES,
        awaiting::jobs::CASES,
        awaiting::spawning::CASES,
        awaiting::tasks::CASES,
        awaiting::operations::CASES,
        awaiting::events::CASES,
        awaiting::foreign::CASES,
        awaiting::quitting::CASES,
        exceptions::CASES,
        failures::CASES,
        exports::CASES,
        optional_exports::CASES,
        threads::CASES,
        attachment::CASES,
        lifecycle::CASES,
        #[cfg(windows)]
        windows::CASES,
    ]
    .into_iter()
    .flatten()
}

fn main() -> ExitCode {
    if let Ok(name) = env::var(CASE_VARIABLE) {
        let case = cases().find(|case| case.name() == name).unwrap();
        return run_here(case.setup, case.run);
    }
    if let Ok(description) = env::var(BUILT_IN_VARIABLE) {
        return run_here(Setup::Running, || built_in::check(&description));
    }
    let built_in = il2cpp_delegates_build::__built_in_descriptions().unwrap();
    let is_real = env::var_os("IL2CPP_LIBRARY").is_some();
    let runtimes = match env::var("IL2CPP_HOST_ERA") {
        _ if is_real => vec!["real".to_owned()],
        Ok(era) => vec![era],
        Err(_) => harness::ALL_ERAS.iter().map(|&era| era.into()).collect(),
    };
    let mut trials = Vec::new();
    for runtime in runtimes {
        let mut add = |name: &str, mut variables: Variables| {
            if !is_real {
                variables.push(("IL2CPP_HOST_ERA", runtime.clone()));
            }
            let name = format!("{runtime}::{name}");
            trials.push(Trial::ignorable_test(name, move || run_in_child(variables)));
        };
        for case in cases() {
            let mut variables = vec![(CASE_VARIABLE, case.name().to_owned())];
            match case.setup {
                // Only the host can be given a quirk, so a real runtime leaves those cases out.
                Setup::Quirk(_) if is_real => continue,
                Setup::Quirk(quirk) => variables.push(("IL2CPP_HOST_QUIRK", quirk.to_owned())),
                Setup::Running | Setup::BeforeInit => {}
            }
            add(case.name(), variables);
        }
        for (label, description) in &built_in {
            let variables = vec![(BUILT_IN_VARIABLE, description.clone())];
            add(&format!("built_in::types::{label}"), variables);
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn run_here(setup: Setup, run: impl FnOnce() -> Outcome) -> ExitCode {
    std::thread::spawn(|| {
        std::thread::sleep(Duration::from_secs(900));
        eprintln!("the case hangs");
        std::process::abort();
    });
    if setup != Setup::BeforeInit {
        il2cpp_delegates_host::start();
    }
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(Stop::Skipped(reason)) => {
            println!("{reason}");
            ExitCode::from(SKIPPED)
        }
        Err(Stop::Failed(error)) => panic!("{error:?}"),
    }
}

fn run_in_child(variables: Variables) -> Result<Completion, Failed> {
    // A pipe would not do: Wine's desktop process inherits it from the first case that has a window.
    let mut output = tempfile::tempfile()?;
    let status = il2cpp_delegates_game::this_program()
        .envs(variables)
        .env("RUST_BACKTRACE", "0")
        .stdout(output.try_clone()?)
        .stderr(output.try_clone()?)
        .status()?;
    let mut text = Vec::new();
    output.rewind()?;
    output.read_to_end(&mut text)?;
    let text = String::from_utf8_lossy(&text);
    match status.code() {
        Some(0) => Ok(Completion::Completed),
        Some(code) if code == i32::from(SKIPPED) => Ok(Completion::ignored_with(format!(
            "SKIPPED: {}",
            text.trim()
        ))),
        _ => Err(format!("{status}\n{text}").into()),
    }
}

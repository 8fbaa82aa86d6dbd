//! The conformance suite. The same cases run on the host, once in each era, and on any real
//! runtime.
//!
//! Set `IL2CPP_LIBRARY` and `IL2CPP_DATA` to run on a real runtime, or `IL2CPP_HOST_ERA` to run on
//! the host in one era only. Set `IL2CPP_TWO_UNWINDERS` if the runtime's unwinder is a different
//! implementation from this program's, as libgcc's and LLVM's are.
//!
//! Each case runs in its own process, so a crash fails only that case, and a case can start before
//! `il2cpp_init`.

mod attachment;
mod checks;
mod closures;
mod events;
mod exceptions;
mod exports;
mod failures;
mod generic_code;
mod handlers;
mod lifecycle;
mod one_shot;
mod optional_exports;
mod pointers;
mod reflection;
mod subscriptions;
mod support;
mod threads;
mod values;

use std::env;
use std::io::{Read, pipe};
use std::process::ExitCode;
use std::time::Duration;

use il2cpp_delegates_fixtures::allocator::Counting;
use il2cpp_delegates_host::harness;
use libtest_mimic::{Arguments, Completion, Failed, Trial};

use crate::support::{Case, Setup, Stop};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The environment variable that tells a child process which case to run.
const CASE_VARIABLE: &str = "IL2CPP_CONFORMANCE_CASE";
/// The exit code of a child process whose case was skipped.
const SKIPPED: u8 = 77;

fn cases() -> impl Iterator<Item = &'static Case> {
    [
        handlers::CASES,
        reflection::CASES,
        values::CASES,
        checks::CASES,
        closures::CASES,
        generic_code::CASES,
        pointers::CASES,
        events::CASES,
        subscriptions::CASES,
        one_shot::CASES,
        exceptions::CASES,
        failures::CASES,
        exports::CASES,
        optional_exports::CASES,
        threads::CASES,
        attachment::CASES,
        lifecycle::CASES,
    ]
    .into_iter()
    .flatten()
}

fn main() -> ExitCode {
    if let Ok(name) = env::var(CASE_VARIABLE) {
        return run_here(cases().find(|case| case.name() == name).unwrap());
    }
    let is_real = env::var_os("IL2CPP_LIBRARY").is_some();
    let runtimes = match env::var("IL2CPP_HOST_ERA") {
        _ if is_real => vec!["real".to_owned()],
        Ok(era) => vec![era],
        Err(_) => harness::ERAS.map(str::to_owned).into(),
    };
    let mut trials = Vec::new();
    for runtime in runtimes {
        // Only the host can be given a quirk, so a real runtime leaves those cases out.
        for case in cases().filter(|case| !is_real || !matches!(case.setup, Setup::Quirk(_))) {
            let era = (!is_real).then(|| runtime.clone());
            let name = format!("{runtime}::{}", case.name());
            trials.push(Trial::ignorable_test(name, move || run_in_child(case, era)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn run_here(case: &Case) -> ExitCode {
    std::thread::spawn(|| {
        std::thread::sleep(Duration::from_secs(900));
        eprintln!("the case hangs");
        std::process::abort();
    });
    if case.setup != Setup::BeforeInit {
        il2cpp_delegates_host::start();
    }
    match (case.run)() {
        Ok(()) => ExitCode::SUCCESS,
        Err(Stop::Skipped(reason)) => {
            println!("{reason}");
            ExitCode::from(SKIPPED)
        }
        Err(Stop::Failed(error)) => panic!("{error:?}"),
    }
}

fn run_in_child(case: &Case, era: Option<String>) -> Result<Completion, Failed> {
    let (mut output, writer) = pipe()?;
    let mut command = il2cpp_delegates_game::this_program();
    command
        .env(CASE_VARIABLE, case.name())
        .env("RUST_BACKTRACE", "0");
    command.envs(era.map(|era| ("IL2CPP_HOST_ERA", era)));
    if let Setup::Quirk(quirk) = case.setup {
        command.env("IL2CPP_HOST_QUIRK", quirk);
    }
    let mut child = command.stdout(writer.try_clone()?).stderr(writer).spawn()?;
    drop(command);
    let mut text = Vec::new();
    output.read_to_end(&mut text)?;
    let status = child.wait()?;
    let text = String::from_utf8_lossy(&text);
    match status.code() {
        Some(0) => Ok(Completion::Completed),
        Some(code) if code == SKIPPED.into() => Ok(Completion::ignored_with(format!(
            "SKIPPED: {}",
            text.trim()
        ))),
        _ => Err(format!("{status}\n{text}").into()),
    }
}

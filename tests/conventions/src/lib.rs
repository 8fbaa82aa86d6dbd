//! Tests the calling conventions. C++ and Rust call each other with seeded random signatures, and
//! every value must arrive as it was sent.
//!
//! `docs/conventions.md` says how to run it.

mod native;
mod sample;
mod tape;

mod delegates {
    include!(concat!(env!("OUT_DIR"), "/delegates.rs"));
}

#[allow(
    unused,
    clippy::all,
    clippy::undocumented_unsafe_blocks,
    reason = "generated"
)]
mod cases {
    use il2cpp_delegates::{In, Local, Nullable, Object, Ref, Result, SafePtr, Str, Trusted};

    use il2cpp_delegates::__private::class_of;

    use crate::delegates::{self, *};
    use crate::sample::{Arg, Owned, Sample};
    use crate::{Case, tape};

    include!(concat!(env!("OUT_DIR"), "/cases.rs"));
}

use std::env;
use std::ffi::c_void;

use il2cpp_delegates::{Error, ErrorKind, Result, SafePtr, Str};
use il2cpp_delegates_host::harness;

pub use native::Game;
use native::Native;
use tape::Tape;

/// How many calls are made on each path. Each call has new values.
const ROUNDS: usize = 4;

/// The Rust side of one signature.
struct Case {
    signature: &'static str,
    depends_on_nullable_order: bool,
    class: fn() -> Result<*mut c_void>,
    function: fn() -> Result<SafePtr>,
    /// Makes an instance handler's delegate. The handler reports its target before its arguments.
    method: fn(&SafePtr) -> Result<SafePtr>,
    /// Makes a closure's delegate. The closure reports the word that it captured before its
    /// arguments.
    closure: fn(u64) -> Result<SafePtr>,
    invoke: fn(&SafePtr) -> Result<()>,
}

#[derive(Clone, Copy, Debug)]
enum Path {
    /// C++ calls the method's code.
    Direct,
    /// C++ calls the method's invoker.
    Invoker,
    /// Rust calls `invoke`.
    Invoke,
}

#[derive(Default)]
struct Tally {
    calls: usize,
    values: usize,
    refused: usize,
    failures: usize,
}

/// Runs every case against `game`, on the host in the matching era.
///
/// # Safety
///
/// This sets environment variables, so no other thread may be using them.
pub unsafe fn run(game: Game) {
    let era = if game == Game::Unity2019 { 2019 } else { 6000 };
    // SAFETY: the caller guarantees that no other thread uses the environment.
    unsafe {
        env::remove_var("IL2CPP_LIBRARY");
        env::set_var("IL2CPP_HOST_ERA", era.to_string());
    }
    let descriptions = include_str!(concat!(env!("OUT_DIR"), "/descriptions.txt"));
    descriptions.lines().for_each(harness::define);
    assert_eq!(harness::era(), era);

    let mut tally = Tally::default();
    for (index, (case, native)) in cases::CASES.iter().zip(Native::all(game)).enumerate() {
        let is_unservable = case.depends_on_nullable_order
            && era == 2019
            && cfg!(all(unix, target_arch = "x86_64"));
        let problem = match (tally.exercise(case, native), is_unservable) {
            (Ok(()), false) => continue,
            (Err(error), true) if error.kind() == ErrorKind::Unsupported => {
                tally.refused += 1;
                continue;
            }
            (Err(error), _) if game == Game::OtherSizes && error.kind() == ErrorKind::Mismatch => {
                tally.refused += 1;
                continue;
            }
            (Ok(()), true) => "it was not refused".to_owned(),
            (Err(error), _) => error.to_string(),
        };
        eprintln!("D{index} `{}`: {problem}", case.signature);
        tally.failures += 1;
    }
    let seed = cases::SEED;
    let count = cases::CASES.len();
    println!(
        "{game:?}, seed {seed}: {count} signatures, {} refused, {} calls, {} values",
        tally.refused, tally.calls, tally.values
    );
    let out = env!("OUT_DIR");
    assert_eq!(tally.failures, 0, "signatures failed; see {out}");
    if cfg!(windows) {
        assert_eq!(
            tally.refused, 0,
            "Windows passes a struct by its size alone"
        );
    } else if game == Game::OtherSizes {
        assert!(tally.refused > 0, "no `Size` made a difference");
    }
}

impl Tally {
    fn exercise(&mut self, case: &Case, native: &Native) -> Result<()> {
        let target = Str::new("target")?.upcast();
        let word = 0xC105_0000_C105;
        let address = tape::address(target.get());
        // SAFETY: `case` and `native` were written from one signature.
        unsafe { native.compile_invoke((case.class)()? as usize) };
        let function = (case.function)()?;
        // SAFETY: `case` and `native` have the same signature.
        let game_method = unsafe { native.delegate_like(&function) };
        let callees = [
            ("a C++ method", game_method, None),
            ("a static handler", function, None),
            (
                "an instance handler",
                (case.method)(&target)?,
                Some(address),
            ),
            ("a closure", (case.closure)(word)?, Some(word)),
        ];
        for (callee, delegate, first) in callees {
            for path in [Path::Direct, Path::Invoker, Path::Invoke].repeat(ROUNDS) {
                tape::take();
                first.into_iter().for_each(tape::send);
                match path {
                    // SAFETY: `case` and `native` have the same signature.
                    Path::Direct => unsafe { native.call_directly(&delegate) },
                    // SAFETY: `case` and `native` have the same signature.
                    Path::Invoker => unsafe { native.call_invoker(&delegate) },
                    Path::Invoke => (case.invoke)(&delegate)?,
                }
                let Tape { sent, seen } = tape::take();
                if sent != seen {
                    return Err(Error::new(format_args!(
                        "{callee}, on the path {path:?}\n  sent {sent:x?}\n  seen {seen:x?}"
                    )));
                }
                self.calls += 1;
                self.values += seen.len();
            }
        }
        Ok(())
    }
}

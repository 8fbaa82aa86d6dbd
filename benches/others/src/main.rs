//! Times reading a field and calling a getter beside two other Rust libraries, in one process.
//!
//! Run it with `cargo run --release --manifest-path benches/others/Cargo.toml [-- OPERATION]`, where
//! the operation is `field` or `method`. It needs Linux, and the real runtime that `IL2CPP_LIBRARY`
//! and `IL2CPP_DATA` name.
//!
//! Each of a library's ways to do an operation has a row, and looks up all that it can before the
//! timing starts. The receiver goes through `black_box` in every row, so that the compiler cannot
//! move the work out of the loop.

mod bridge;
mod hao;
#[path = "../../ratios/heap.rs"]
mod heap;
mod table;
#[expect(dead_code, reason = "only `benches/ratios` uses all of it")]
#[path = "../../ratios/timing.rs"]
mod timing;

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use il2cpp_delegates_fixtures::members::Exception;
use il2cpp_delegates_host::harness;

use crate::bridge::Bridge;
use crate::hao::Hao;
use crate::table::Table;

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let (wants_field, wants_method) = match arguments.as_slice() {
        [] => (true, true),
        [name] if name == "field" => (true, false),
        [name] if name == "method" => (false, true),
        _ => {
            eprintln!("The only argument is an operation, which is `field` or `method`.");
            return ExitCode::FAILURE;
        }
    };
    let library = env::var_os("IL2CPP_LIBRARY").filter(|path| !path.is_empty());
    let Some(library) = library.map(PathBuf::from) else {
        eprintln!(
            "This benchmark needs a real runtime. Set IL2CPP_LIBRARY to a game's GameAssembly.so, \
             and IL2CPP_DATA to the folder that holds its Metadata folder."
        );
        return ExitCode::FAILURE;
    };

    il2cpp_delegates_host::start();
    let bridge = Bridge::start(&library);
    let hao = Hao::start(&library);
    let _heap = heap::fill();
    eprintln!(
        "On a real runtime of era {}, with {} MB of live heap.",
        harness::era(),
        heap::LIVE_HEAP >> 20
    );

    let object = Exception::new("text").unwrap();
    if wants_field {
        let mut table = Table::new(&object);
        bridge.read_field(&mut table);
        hao.read_field(&mut table);
        table.print("field");
    }
    if wants_method {
        let mut table = Table::new(&object);
        bridge.call_getter(&mut table);
        hao.call_getter(&mut table);
        table.print("method");
    }
    ExitCode::SUCCESS
}

//! Measures the library's costs, as ratios to baselines that are measured in the same run.
//!
//! Run it with `cargo bench --bench ratios [-- --json] [-- NAME]`. It uses the host, or the real
//! runtime that `IL2CPP_LIBRARY` and `IL2CPP_DATA` name.

mod baselines;
mod events;
mod heap;
mod main_thread;
mod members;
mod pause;
mod timing;

use std::env;
use std::hint::black_box;
use std::process::{Command, Stdio};

use il2cpp_delegates::{SafePtr, reclaim};
use il2cpp_delegates_fixtures::delegates::{Action, tick, tick_on};
use il2cpp_delegates_fixtures::{handlers, stand_ins};
use il2cpp_delegates_game as game;
use il2cpp_delegates_host::{collect, harness};

use crate::baselines::Baselines;
use crate::timing::{Measured, compare, compare_apart, compare_calls, compare_small};

const ROW_VARIABLE: &str = "IL2CPP_BENCH_ROW";

/// A capture whose destructor forces its closure onto the native heap. It allocates nothing itself,
/// so only the library's costs are timed.
struct Droppable(usize);

impl Drop for Droppable {
    fn drop(&mut self) {
        black_box(self.0);
    }
}

fn inline_closure() -> Action {
    let state = black_box(1_usize);
    Action::new(move || {
        let _captured = &state;
        handlers::tick();
    })
    .unwrap()
}

fn heap_closure() -> Action {
    let state = Droppable(1);
    Action::new(move || {
        let _captured = &state;
        handlers::tick();
    })
    .unwrap()
}

/// Compares the cost of making and dropping a value while a million others are alive with the cost
/// while a thousand are.
fn scale<T>(count: usize, make: impl Fn() -> T) -> Measured {
    let with_alive = |alive| {
        let kept: Vec<_> = (0..alive).map(|_| make()).collect();
        let nanoseconds = timing::steady(count, || drop(black_box(make())));
        drop(kept);
        collect();
        reclaim();
        nanoseconds
    };
    Measured::new(with_alive(1_000), with_alive(1_000_000))
}

/// Compares a heap closure with the runtime calls that it needs. Each side frees its weak handles
/// before the other's turn.
fn compare_with_floor(base: &Baselines) -> Measured {
    timing::median(timing::ROUNDS, || {
        let floor = timing::steady(timing::OPERATIONS, || base.watched_floor());
        base.free_watched();
        Measured::new(floor, timing::steady(timing::OPERATIONS, heap_closure))
    })
}

/// Each row's name, and the upper limit that its figure should meet.
const ROWS: [(&str, Option<f64>); 25] = [
    ("make_static", Some(0.05)),
    ("make_instance", Some(1.25)),
    ("make_inline", Some(1.8)),
    ("make_bound", Some(2.5)),
    ("make_heap", Some(1.2)),
    ("heap_floor", None),
    ("call_handler", Some(1.1)),
    ("call_inline", Some(1.25)),
    ("call_heap", Some(1.5)),
    ("call_listener", Some(2.5)),
    ("call_event", None),
    ("invoke", Some(6.0)),
    ("subscribe", Some(5.0)),
    ("subscribe_typed", Some(3.5)),
    ("subscribe_floor", None),
    ("field", Some(0.5)),
    ("method", Some(0.5)),
    ("post_burst", Some(0.25)),
    ("idle_frame", Some(1.05)),
    ("root", Some(0.6)),
    ("root_vs_map", None),
    ("scale", Some(2.0)),
    ("pause_ms", Some(0.2)),
    ("growth_ms", None),
    ("reserved_ms", None),
];

/// Returns the row's figure and a note on the timings behind it, or `None` if this runtime cannot
/// run the row.
fn measure(row: &str) -> Option<(f64, String)> {
    il2cpp_delegates_host::start();
    stand_ins::declare();
    let _heap = heap::fill();
    let instance: SafePtr = game::new("System.Object");
    let object = instance.get().unwrap();
    let base = Baselines::new(game::word(object));
    let floor = || base.floor();
    let root = || SafePtr::new(black_box(object));
    let call = |delegate: Action| compare_calls(base.bare_delegate(), game::word(&delegate));

    let Measured {
        ratio,
        baseline,
        ours,
    } = match row {
        "make_static" => compare(|| base.old_way(), || tick().unwrap()),
        "make_instance" => compare(floor, || tick_on(object).unwrap()),
        "make_inline" => compare(floor, inline_closure),
        "make_bound" => compare(floor, || {
            Action::bind(object, |_| handlers::tick()).unwrap()
        }),
        "make_heap" => compare_with_floor(&base),
        "call_handler" => call(tick().unwrap()),
        "call_inline" => call(inline_closure()),
        "call_heap" => call(heap_closure()),
        "call_listener" => events::call_listener(),
        "call_event" => events::call_subscriber(),
        "invoke" => members::invoke_delegate(),
        "subscribe" => events::subscribe_by_name(),
        "subscribe_typed" => events::subscribe_typed(),
        "subscribe_floor" => events::subscribe_floor(),
        "field" => members::read_field(),
        "method" => members::call_getter(),
        "post_burst" => main_thread::post_burst(),
        "idle_frame" => main_thread::idle_frame(),
        "root" => compare_small(|| base.strong_handle(), root),
        "root_vs_map" if !base.has_fixed_blocks() => return None,
        "root_vs_map" => compare_small(|| base.counted_block(), root),
        "scale" => scale(20_000_000, root).worse(scale(4_000_000, heap_closure)),
        "pause_ms" => return Some(pause::while_sweeping().figure()),
        "growth_ms" => return Some(pause::while_growing(false).figure()),
        "reserved_ms" => return Some(pause::while_growing(true).figure()),
        "heap_floor" => compare_apart(floor, || base.watched_floor()),
        _ => unreachable!("`{row}` is not a row"),
    };
    Some((ratio, format!("{ours:.1} ns against {baseline:.1} ns")))
}

fn main() {
    // The runtime's heap and tables never shrink, so each row gets a process of its own.
    if let Ok(row) = env::var(ROW_VARIABLE) {
        if let Some((figure, detail)) = measure(&row) {
            print!("{figure} {detail}");
        }
        return;
    }
    let arguments: Vec<_> = env::args().skip(1).collect();
    let wants_json = arguments.iter().any(|argument| argument == "--json");
    let filter = arguments.iter().find(|argument| !argument.starts_with('-'));
    let runtime = if harness::is_real() {
        "a real runtime"
    } else {
        "the test host"
    };
    eprintln!(
        "On {runtime} of era {}, with {} MB of live heap.",
        harness::era(),
        heap::LIVE_HEAP >> 20
    );

    let mut json = Vec::new();
    for (row, limit) in ROWS {
        if filter.is_some_and(|filter| !row.contains(filter.as_str())) {
            continue;
        }
        let mut child = Command::new(env::current_exe().unwrap());
        let output = child
            .env(ROW_VARIABLE, row)
            .stderr(Stdio::inherit())
            .output()
            .unwrap();
        assert!(output.status.success(), "`{row}` failed: {}", output.status);
        let output = String::from_utf8(output.stdout).unwrap();
        let Some((figure, detail)) = output.split_once(' ') else {
            eprintln!("SKIPPED {row}: this runtime exports no `il2cpp_gc_alloc_fixed`");
            continue;
        };
        let figure: f64 = figure.parse().unwrap();
        json.push(format!("\"{row}\": {figure:.4}"));
        let verdict = match limit {
            Some(limit) if figure <= limit => format!("meets {limit}"),
            Some(limit) => format!("MISSES {limit}"),
            None => String::new(),
        };
        if !wants_json {
            println!("{row:<16} {figure:>6.3}  {verdict:<12} {detail}");
        }
    }
    if wants_json {
        println!("{{{}}}", json.join(", "));
    }
}

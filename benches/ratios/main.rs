//! Measures the library's costs, as ratios to baselines that are measured in the same run.
//!
//! Run it with `cargo bench --bench ratios [-- --json] [-- NAME]`. It uses the host, or the real
//! runtime that `IL2CPP_LIBRARY` and `IL2CPP_DATA` name.

mod baselines;
mod main_thread;
mod members;
mod pause;
mod timing;

use std::env;
use std::hint::black_box;
use std::process::{Command, Stdio};

use il2cpp_delegates::{SafePtr, reclaim};
use il2cpp_delegates_fixtures::delegates::{Action, Notify, tick, tick_on};
use il2cpp_delegates_fixtures::{handlers, publishers, stand_ins};
use il2cpp_delegates_game::{self as game, Word, api};
use il2cpp_delegates_host::{collect, harness};

use crate::baselines::Baselines;
use crate::timing::{Measured, compare, compare_apart, compare_calls, compare_small};

const ROW_VARIABLE: &str = "IL2CPP_BENCH_ROW";
const LIVE_HEAP: usize = 64 << 20;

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

/// Fills the managed heap with small live objects, so that a collection costs what it would in a
/// game.
fn fill_heap() -> Vec<SafePtr> {
    let class = game::class("System.Object");
    let mut shelves = Vec::new();
    loop {
        for _ in 0..128 {
            let shelf = api::array_new(class, 1024);
            for index in 0..1024 {
                let element = game::element(shelf, index);
                api::gc_wbarrier_set_field(shelf, element, api::array_new(class, 4));
            }
            shelves.push(game::root(shelf));
        }
        collect();
        if api::gc_get_used_size() as usize >= LIVE_HEAP {
            return shelves;
        }
    }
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

/// Compares raising an event that a closure has subscribed to with calling that closure's delegate
/// directly. The difference is the cost of the subscription's gate.
fn call_through_gate() -> Measured {
    let publisher = publishers::publisher();
    let event = "ProcessExit";
    let closure = Notify::new(|_, _| handlers::tick()).unwrap();
    let _subscription = closure.subscribe(&publisher, event).unwrap();
    let direct = game::word(&closure);
    let gated = publishers::subscribers(&publisher, event);

    let method = game::method(game::peek(direct), "Invoke", 2);
    let invoke: extern "C-unwind" fn(Word, Word, Word, Word) = game::peek(method);
    compare_small(
        move || invoke(direct, 0, 0, method),
        move || invoke(gated, 0, 0, method),
    )
}

/// Each row's name, and the upper limit that its figure should meet. `heap_floor` times the part of
/// `make_heap` that is spent in the runtime itself.
const ROWS: [(&str, Option<f64>); 18] = [
    ("make_static", Some(0.05)),
    ("make_instance", Some(1.25)),
    ("make_inline", Some(1.8)),
    ("make_bound", Some(2.5)),
    ("make_heap", Some(3.5)),
    ("call_handler", Some(1.1)),
    ("call_inline", Some(1.25)),
    ("call_heap", Some(1.7)),
    ("call_event", None),
    ("member_field", None),
    ("member_call", None),
    ("post_burst", Some(0.25)),
    ("idle_frame", Some(1.05)),
    ("root", Some(0.6)),
    ("root_vs_map", Some(0.2)),
    ("scale", Some(2.0)),
    ("pause_ms", Some(0.2)),
    ("heap_floor", None),
];

/// Returns the row's figure and a note on the timings behind it, or `None` if this runtime cannot
/// run the row.
fn measure(row: &str) -> Option<(f64, String)> {
    il2cpp_delegates_host::start();
    stand_ins::declare();
    let _heap = fill_heap();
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
        "make_heap" => compare_apart(floor, heap_closure),
        "call_handler" => call(tick().unwrap()),
        "call_inline" => call(inline_closure()),
        "call_heap" => call(heap_closure()),
        "call_event" => call_through_gate(),
        "member_field" => members::read_field(),
        "member_call" => members::call_getter(),
        "post_burst" => main_thread::post_burst(),
        "idle_frame" => main_thread::idle_frame(),
        "root" => compare_small(|| base.strong_handle(), root),
        "root_vs_map" if !base.has_fixed_blocks() => return None,
        "root_vs_map" => compare_small(|| base.counted_block(), root),
        "scale" => scale(20_000_000, root).worse(scale(4_000_000, heap_closure)),
        "pause_ms" => {
            let pause = pause::longest();
            return Some((
                pause.milliseconds,
                format!("the longest of {} calls", pause.calls),
            ));
        }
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
        LIVE_HEAP >> 20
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
            println!("{row:<14} {figure:>6.3}  {verdict:<12} {detail}");
        }
    }
    if wants_json {
        println!("{{{}}}", json.join(", "));
    }
}

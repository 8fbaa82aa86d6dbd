//! What the library costs, as ratios to baselines that are measured in the same run.
//!
//! `cargo bench --bench ratios [-- --json] [-- NAME]`, on the host or on the runtime that
//! `IL2CPP_LIBRARY` and `IL2CPP_DATA` name.

mod baselines;
mod pause;
mod timing;

use std::hint::black_box;

use il2cpp_delegates::{SafePtr, reclaim};
use il2cpp_delegates_fixtures::delegates::{Action, tick, tick_on};
use il2cpp_delegates_fixtures::{game, handlers};
use il2cpp_delegates_host::{collect, harness};

use crate::baselines::Baselines;
use crate::timing::{Measured, compare, compare_calls};

const LIVE_HEAP: usize = 64 << 20;

/// Has a destructor and no allocation of its own, so that only the library's costs are timed.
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

/// Small objects in arrays, which the collector has to trace as it would a game's heap.
fn fill_heap() -> Vec<SafePtr> {
    let class = game::class("System.Object");
    let (array_new, barrier) = (
        game::export("array_new").unwrap(),
        game::export("gc_wbarrier_set_field").unwrap(),
    );
    let mut shelves = Vec::new();
    loop {
        for _ in 0..128 {
            let shelf = game::apply(array_new, &[class, 1024]);
            for slot in 0..1024 {
                game::apply(
                    barrier,
                    &[
                        shelf,
                        shelf + 32 + 8 * slot,
                        game::apply(array_new, &[class, 4]),
                    ],
                );
            }
            shelves.push(game::root(shelf));
        }
        collect();
        if game::api("gc_get_used_size", &[]) >= LIVE_HEAP {
            return shelves;
        }
    }
}

/// The cost of `operation` with a million of `make` alive, over that with a thousand.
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

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let wants_json = arguments.iter().any(|argument| argument == "--json");
    let filter = arguments.iter().find(|argument| !argument.starts_with('-'));

    il2cpp_delegates_host::start();
    let _heap = fill_heap();
    let instance: SafePtr = game::new("System.Object");
    let object = instance.get().unwrap();
    let base = Baselines::new(game::word(object));
    let (floor, root) = (|| base.floor(), || SafePtr::new(black_box(object)));
    let call = |delegate: Action| compare_calls(base.bare_delegate(), game::word(&delegate));

    let rows: [(&str, f64, &dyn Fn() -> Measured); 11] = [
        ("make_static", 0.05, &|| {
            compare(|| base.old_way(), || tick().unwrap())
        }),
        ("make_instance", 1.25, &|| {
            compare(floor, || tick_on(object).unwrap())
        }),
        ("make_inline", 1.8, &|| compare(floor, inline_closure)),
        ("make_bound", 2.5, &|| {
            compare(floor, || {
                Action::bind(object, |_| handlers::tick()).unwrap()
            })
        }),
        ("make_heap", 3.5, &|| compare(floor, heap_closure)),
        ("call_handler", 1.1, &|| call(tick().unwrap())),
        ("call_inline", 1.25, &|| call(inline_closure())),
        ("call_heap", 1.7, &|| call(heap_closure())),
        ("root", 0.6, &|| compare(|| base.strong_handle(), root)),
        ("root_vs_map", 0.2, &|| {
            compare(|| base.counted_block(), root)
        }),
        ("scale", 2.0, &|| {
            scale(4_000_000, heap_closure).worse(scale(20_000_000, root))
        }),
    ];
    let is_wanted = |name: &str| filter.is_none_or(|filter| name.contains(filter.as_str()));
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
    let mut report = |name: &str, value: f64, limit: f64, detail: String| {
        let verdict = if value <= limit { "met" } else { "MISSED" };
        json.push(format!("\"{name}\": {value:.4}"));
        if !wants_json {
            println!("{name:<14} {value:>6.3}  at most {limit:<4} {verdict:<6}  {detail}");
        }
    };
    // First, while the runtime's table of handles is no larger than this scenario makes it.
    if is_wanted("pause_ms") {
        let pause = pause::longest();
        report(
            "pause_ms",
            pause.milliseconds,
            0.2,
            format!("the longest of {} calls", pause.calls),
        );
    }
    for (name, limit, measure) in rows.into_iter().filter(|row| is_wanted(row.0)) {
        if name == "root_vs_map" && !base.has_fixed_blocks() {
            eprintln!("SKIPPED root_vs_map: this runtime exports no `il2cpp_gc_alloc_fixed`");
            continue;
        }
        let Measured {
            ratio,
            baseline,
            ours,
        } = measure();
        report(
            name,
            ratio,
            limit,
            format!("{ours:.1} ns against {baseline:.1} ns"),
        );
    }
    if !wants_json && is_wanted("heap_floor") {
        let Measured {
            ratio,
            baseline,
            ours,
        } = compare(floor, || base.watched_floor());
        println!(
            "{:<14} {ratio:>6.3}  the runtime's share of make_heap: {ours:.1} ns against {baseline:.1} ns",
            "heap_floor"
        );
    }
    if wants_json {
        println!("{{{}}}", json.join(", "));
    }
}

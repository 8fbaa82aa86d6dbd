//! A telemetry mod that subscribes three handlers in each level, and never unsubscribes them.
//!
//! The example shows that raising an event allocates nothing, and that the native heap does not grow
//! over 500 levels.

mod delegates {
    include!(concat!(env!("OUT_DIR"), "/telemetry.rs"));
}

use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use delegates::*;
use il2cpp_delegates::{In, Local, Result, SafePtr, stats};
use il2cpp_delegates_host as host;

// The mod.

static POINTS: AtomicI32 = AtomicI32::new(0);
static BEST_MULTIPLIER: AtomicI32 = AtomicI32::new(0);
static GOOD_CUTS: AtomicI32 = AtomicI32::new(0);

fn level_started(controller: &SafePtr<ScoreController>) -> Result<()> {
    let subscriptions = [
        delegates::on_scored()?.subscribe(controller, "noteScored")?,
        delegates::on_multiplier()?.subscribe(controller, "multiplierChanged")?,
        delegates::on_cut()?.subscribe(controller, "noteWasCut")?,
    ];
    // The handlers stay subscribed until the game lets go of the level's controller.
    subscriptions.into_iter().for_each(|it| it.detach());
    Ok(())
}

fn on_scored(points: i32) {
    POINTS.fetch_add(points, Relaxed);
}

fn on_multiplier(multiplier: i32, _progress: f32) {
    BEST_MULTIPLIER.fetch_max(multiplier, Relaxed);
}

fn on_cut(_note: Option<Local<NoteController>>, info: In<NoteCutInfo>) {
    let info = info.get();
    if info.speed_ok && !info.note_data.is_null() {
        GOOD_CUTS.fetch_add(1, Relaxed);
    }
}

// The game.

const LEVELS: i32 = 500;
const NOTES: i32 = 20;

/// Plays one level, and returns how many native allocations its events made.
fn play_level() -> Result<u64> {
    let controller = host::new_object();
    level_started(&controller)?;

    let scored = host::event::<NoteScored>(&controller, "noteScored");
    let multiplied = host::event::<MultiplierChanged>(&controller, "multiplierChanged");
    let cut = host::event::<NoteWasCut>(&controller, "noteWasCut");
    let note = host::new_object();
    let data = host::new_object();
    let events = allocation_counter::measure(|| {
        for index in 0..NOTES {
            let info = NoteCutInfo {
                note_data: data.get(),
                speed_ok: index % 2 == 0,
                ..NoteCutInfo::default()
            };
            cut.invoke(note.get(), info).unwrap();
            scored.invoke(115).unwrap();
            multiplied.invoke(index.min(8), 0.5).unwrap();
        }
    });
    Ok(events.count_total)
}

fn main() -> Result<()> {
    host::declare(concat!(env!("CARGO_MANIFEST_DIR"), "/telemetry.toml"));
    host::class::<ScoreController>()
        .event::<NoteScored>("noteScored")
        .event::<MultiplierChanged>("multiplierChanged")
        .event::<NoteWasCut>("noteWasCut");

    // The library allocates its tables at first use, so the first level is not measured.
    play_level()?;
    let after_first = stats();
    let rest = allocation_counter::measure(|| {
        for _ in 1..LEVELS {
            assert_eq!(play_level().unwrap(), 0, "an event allocated");
        }
    });

    println!("{POINTS:?} points and {GOOD_CUTS:?} good cuts in {LEVELS} levels");
    assert_eq!(POINTS.load(Relaxed), LEVELS * NOTES * 115);
    assert_eq!(GOOD_CUTS.load(Relaxed), LEVELS * NOTES / 2);
    assert_eq!(BEST_MULTIPLIER.load(Relaxed), 8);

    println!("the native heap grew by {} bytes", rest.bytes_current);
    assert_eq!(rest.bytes_current, 0);
    assert_eq!(stats(), after_first);
    Ok(())
}

#[test]
fn runs() -> Result<()> {
    main()
}

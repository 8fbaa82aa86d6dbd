//! The examples of docs/testing.md.

use std::sync::{Arc, Mutex};

use il2cpp_delegates::{Result, SafePtr, Subscription};
use il2cpp_delegates_host as host;

use crate::delegates::*;

/// The mod under test: it keeps the best score.
fn track_best(
    controller: &SafePtr<ScoreController>,
    best: Arc<Mutex<i32>>,
) -> Result<Subscription> {
    let keep = ScoreChanged::new(move |score, _| {
        let mut best = best.lock().unwrap();
        *best = score.max(*best);
    })?;
    keep.subscribe(controller, "scoreDidChangeEvent")
}

fn game() {
    host::declare("delegates.toml");
    host::class::<ScoreController>()
        .unity_object()
        .event::<ScoreChanged>("scoreDidChangeEvent")
        .event::<NoteWasCut>("noteWasCutEvent");
    host::class::<Button>().unity_event::<Click>("onClick");
}

#[test]
fn keeps_the_best_score() -> Result<()> {
    game();
    let controller = host::new_object::<ScoreController>();
    let best = Arc::new(Mutex::new(0));
    let subscription = track_best(&controller, best.clone())?;

    for score in [80, 115, 100] {
        host::event::<ScoreChanged>(&controller, "scoreDidChangeEvent").invoke(score, 1.0)?;
    }
    assert_eq!(*best.lock().unwrap(), 115);

    drop(subscription);
    assert_eq!(host::subscribers(&controller, "scoreDidChangeEvent"), 0);
    Ok(())
}

#[test]
fn hears_where_a_note_was_cut() -> Result<()> {
    game();
    let controller = host::new_object::<ScoreController>();
    let (sender, heights) = std::sync::mpsc::channel();
    let report = NoteWasCut::new(move |_, info| sender.send(info.get().cut_point.y).unwrap())?;
    let _subscription = report.subscribe(&controller, "noteWasCutEvent")?;

    let note = host::new_object::<NoteController>();
    let info = NoteCutInfo {
        speed_ok: true,
        cut_point: Vector3 {
            x: 0.0,
            y: 1.5,
            z: 0.0,
        },
    };
    host::event::<NoteWasCut>(&controller, "noteWasCutEvent").invoke(note.get(), info)?;
    assert_eq!(heights.try_recv(), Ok(1.5));
    Ok(())
}

#[test]
fn notices_a_destroyed_controller() -> Result<()> {
    game();
    let button = host::new_object::<Button>();
    let controller = host::new_object::<ScoreController>();
    let (sender, answers) = std::sync::mpsc::channel();
    let click = Click::bind(&controller, move |controller| {
        sender.send(controller.alive().is_some()).unwrap();
    })?;
    click.subscribe(&button, "onClick")?.detach();

    host::event::<Click>(&button, "onClick").invoke()?;
    host::destroy(&controller);
    host::event::<Click>(&button, "onClick").invoke()?;
    assert_eq!(answers.try_iter().collect::<Vec<_>>(), [true, false]);
    Ok(())
}

#[test]
fn frees_its_state_with_the_level() -> Result<()> {
    game();
    let best = Arc::new(Mutex::new(0));
    for _level in 0..100 {
        track_best(&host::new_object(), best.clone())?.detach();
    }

    assert!(host::collect_until(|| Arc::strong_count(&best) < 10));
    Ok(())
}

#[test]
fn the_manual_shows_this_code() {
    let sources = [
        include_str!("manual.rs"),
        include_str!("members.rs"),
        include_str!("engine.rs"),
        include_str!("../../delegates.toml"),
        include_str!("../../members.toml"),
    ];
    let manual = std::fs::read_to_string("../docs/testing.md").unwrap();
    let blocks = manual.split("```").skip(1).step_by(2);
    let blocks = blocks.filter_map(|block| block.split_once('\n'));
    let examples: Vec<_> = blocks
        .filter(|(_, code)| !code.contains("[dev-dependencies]"))
        .collect();
    assert!(!examples.is_empty());
    for paragraph in examples.iter().flat_map(|(_, code)| code.split("\n\n")) {
        assert!(
            sources.iter().any(|source| source.contains(paragraph)),
            "not tested:\n{paragraph}"
        );
    }
}

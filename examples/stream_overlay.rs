//! A stream overlay. For each note that the player cuts, it reads the note's colour and keeps a
//! tally. A worker thread sends the tally out, so the game never waits for the network.
//!
//! The mod gets its publisher from a hook on the method that also raises the event. A plain function
//! plays that hook here.

#![forbid(unsafe_code)]

mod delegates {
    include!(concat!(env!("OUT_DIR"), "/stream_overlay.rs"));
}

use std::sync::mpsc::{self, Sender};
use std::thread;

use delegates::{BeatmapObjectManager, ColorType, NoteController, NoteData, PlayerController};
use il2cpp_delegates::{Error, Local, Result, SafePtr, Subscription, WeakPtr};
use il2cpp_delegates_host as host;

// The mod.

#[derive(Clone, Copy, Default)]
struct Tally {
    left: u32,
    right: u32,
}

struct Overlay {
    updates: Sender<Tally>,
    /// The manager of the current level. A weak pointer lets the game free it afterwards.
    watched: Option<(WeakPtr<BeatmapObjectManager>, Subscription)>,
}

impl Overlay {
    /// Starts the worker, which gives each update to `send`. It ends once the overlay and its
    /// callbacks have been dropped.
    fn start(mut send: impl FnMut(String) + Send + 'static) -> Self {
        let (updates, pending) = mpsc::channel();
        thread::spawn(move || {
            for Tally { left, right } in pending {
                send(format!(r#"{{"left":{left},"right":{right}}}"#));
            }
        });
        let watched = None;
        Self { updates, watched }
    }

    /// The hook calls this before the game's `HandleNoteWasCut`, so for every note.
    fn before_cut(&mut self, manager: Local<BeatmapObjectManager>) -> Result<()> {
        let known = self.watched.as_ref().and_then(|(it, _)| it.upgrade());
        if known.is_some_and(|it| it.get() == Some(manager)) {
            return Ok(());
        }
        // Each level has a new manager, and starts a new tally.
        let mut tally = Tally::default();
        let player = manager.player()?;
        let updates = self.updates.clone();
        let count = move |note: Option<Local<NoteController>>| -> Result<()> {
            let Some(note) = note else { return Ok(()) };
            match note.note_data()?.color_type()? {
                _ if player.is_autoplay()? => return Ok(()),
                ColorType::ColorA => tally.left += 1,
                ColorType::ColorB => tally.right += 1,
                _ => return Ok(()),
            }
            updates.send(tally).map_err(Error::new)
        };
        let subscription = manager.note_was_cut().subscribe_local_mut(count)?;
        self.watched = Some((SafePtr::new(manager).downgrade(), subscription));
        Ok(())
    }
}

// The game.

/// The game's `BeatmapObjectManager.HandleNoteWasCut`, with the mod's hook on it.
fn handle_note_was_cut(
    overlay: &mut Overlay,
    manager: &SafePtr<BeatmapObjectManager>,
    note: &SafePtr<NoteController>,
) -> Result<()> {
    overlay.before_cut(manager.get().unwrap())?;
    host::raise(manager.note_was_cut(), (note.get(),))
}

fn new_level() -> Result<SafePtr<BeatmapObjectManager>> {
    let manager = host::new_object::<BeatmapObjectManager>();
    manager.set_player(host::new_object::<PlayerController>())?;
    Ok(manager)
}

fn new_note(color: ColorType) -> SafePtr<NoteController> {
    let data = host::new_object::<NoteData>();
    host::set(NoteData::COLOR_TYPE, &data, color);
    let note = host::new_object::<NoteController>();
    host::set(NoteController::NOTE_DATA, &note, data.get());
    note
}

fn main() -> Result<()> {
    host::declare(concat!(env!("CARGO_MANIFEST_DIR"), "/stream_overlay.toml"));
    let (socket, received) = mpsc::channel();
    let mut overlay = Overlay::start(move |line| socket.send(line).unwrap());
    let [left, right, bomb] = [ColorType::ColorA, ColorType::ColorB, ColorType::None].map(new_note);

    let first = new_level()?;
    for note in [&left, &bomb, &right, &left] {
        handle_note_was_cut(&mut overlay, &first, note)?;
        host::collect();
    }
    assert_eq!(host::subscribers(&first, "noteWasCut"), 1);

    // Neither a cut by the autoplayer nor a note without data is counted.
    let player = first.player()?;
    host::set(PlayerController::IS_AUTOPLAY, &player, true);
    handle_note_was_cut(&mut overlay, &first, &right)?;
    let error = handle_note_was_cut(&mut overlay, &first, &host::new_object()).unwrap_err();
    assert!(error.to_string().contains("was used on null"), "{error}");

    let second = new_level()?;
    handle_note_was_cut(&mut overlay, &second, &right)?;
    assert_eq!(host::subscribers(&first, "noteWasCut"), 0);

    let lines: Vec<_> = received.iter().take(4).collect();
    println!("{}", lines.join("\n"));
    let expected = [
        r#"{"left":1,"right":0}"#,
        r#"{"left":1,"right":1}"#,
        r#"{"left":2,"right":1}"#,
        r#"{"left":0,"right":1}"#,
    ];
    assert_eq!(lines, expected);
    Ok(())
}

#[test]
fn runs() -> Result<()> {
    main()
}

//! A dialog that previews a song.
//!
//! Each time the dialog opens, the mod replaces the play button's listener with a closure that uses
//! the dialog and the song. It also starts a download, whose completion callback keeps the download's
//! request alive. The example shows that neither of these cycles leaks.

mod delegates {
    include!(concat!(env!("OUT_DIR"), "/preview_dialog.rs"));
}

use std::mem;
use std::sync::{Arc, Mutex, Weak};

use delegates::{Click, Completed, DownloadRequest, PreviewDialog};
use il2cpp_delegates::{Result, SafePtr, Subscription, WeakPtr};
use il2cpp_delegates_host as host;

// The mod.

struct Song {
    title: String,
}

#[derive(Default)]
struct Preview {
    listener: Option<Subscription>,
}

impl Preview {
    fn open(
        &mut self,
        dialog: &SafePtr<PreviewDialog>,
        song: Arc<Song>,
        request: SafePtr<DownloadRequest>,
    ) -> Result<()> {
        let title = song.title.clone();

        // The dialog holds the listener, and the listener needs the dialog. `bind` stores the dialog
        // where the collector can see it, so the collector can free this cycle.
        let play = Click::bind(dialog, move |_dialog| show(format!("play {}", song.title)))?;
        // This drops the previous `Subscription`, which unsubscribes the previous song's listener.
        self.listener = Some(play.subscribe(dialog, "onPlay")?);

        // The closure's `SafePtr`s keep the dialog and the request alive until the download completes.
        // A `once` closure drops them when it is called, which breaks the cycle through the request.
        let dialog = dialog.clone();
        let held = request.clone();
        let completed = Completed::once(move || {
            match dialog.alive() {
                Some(_) => show(format!("cover of {title}")),
                None => show(format!("too late for {title}")),
            }
            drop(held);
        })?;
        completed.subscribe(&request, "completed")?.detach();
        Ok(())
    }
}

// The game.

static SCREEN: Mutex<Vec<String>> = Mutex::new(Vec::new());

fn show(line: String) {
    SCREEN.lock().unwrap().push(line);
}

fn shown() -> Vec<String> {
    mem::take(&mut SCREEN.lock().unwrap())
}

/// Weak references to the objects of one opening of the dialog. They show whether each object is
/// still alive, without keeping it alive.
struct Opening {
    song: Weak<Song>,
    dialog: WeakPtr<PreviewDialog>,
    request: WeakPtr<DownloadRequest>,
}

impl Opening {
    fn new(preview: &mut Preview, dialog: &SafePtr<PreviewDialog>, title: String) -> Result<Self> {
        let song = Arc::new(Song { title });
        let request = host::new_object();
        let opening = Self {
            song: Arc::downgrade(&song),
            dialog: dialog.downgrade(),
            request: request.downgrade(),
        };
        preview.open(dialog, song, request)?;
        Ok(opening)
    }

    fn complete(&self) -> Result<()> {
        let request = self.request.upgrade().expect("the request is alive");
        host::event::<Completed>(request, "completed").invoke()
    }
}

const OPENINGS: usize = 500;
/// How many dead objects may survive a collection. The collector is conservative, so a few can.
const STRAGGLERS: usize = 5;

fn collect() {
    host::collect();
    il2cpp_delegates::reclaim();
}

fn count(openings: &[Opening], is_alive: fn(&Opening) -> bool) -> usize {
    openings.iter().filter(|it| is_alive(it)).count()
}

fn reopen_one_dialog() -> Result<()> {
    let mut preview = Preview::default();
    let dialog = host::new_object();
    let openings = (1..=OPENINGS)
        .map(|number| Opening::new(&mut preview, &dialog, format!("song {number}")))
        .collect::<Result<Vec<_>>>()?;
    collect();

    host::event::<Click>(&dialog, "onPlay").invoke()?;
    assert_eq!(shown(), [format!("play song {OPENINGS}")]);
    let songs = count(&openings, |it| it.song.strong_count() > 0);
    println!("after {OPENINGS} openings, songs alive: {songs}");
    assert!(songs <= 1 + STRAGGLERS);

    // Each request is held only by its own callback, which was enough to survive the collection.
    openings[0].complete()?;
    host::destroy(&dialog);
    openings[1..].iter().try_for_each(Opening::complete)?;
    assert_eq!(shown()[..2], ["cover of song 1", "too late for song 2"]);

    collect();
    let requests = count(&openings, |it| it.request.upgrade().is_some());
    println!("after {OPENINGS} downloads, requests alive: {requests}");
    assert!(requests <= STRAGGLERS);
    Ok(())
}

fn abandon_many_dialogs() -> Result<()> {
    let mut previews = Vec::from_iter((0..OPENINGS).map(|_| Preview::default()));
    let open = |preview| Opening::new(preview, &host::new_object(), "song".to_owned());
    let openings = previews.iter_mut().map(open).collect::<Result<Vec<_>>>()?;
    openings.iter().try_for_each(Opening::complete)?;

    // Every listener is still subscribed, but that must not keep its dialog alive.
    collect();
    let dialogs = count(&openings, |it| it.dialog.upgrade().is_some());
    println!("of {OPENINGS} abandoned dialogs, alive: {dialogs}");
    assert!(dialogs <= STRAGGLERS);
    assert!(count(&openings, |it| it.song.strong_count() > 0) <= STRAGGLERS);
    Ok(())
}

fn main() -> Result<()> {
    host::declare(concat!(env!("CARGO_MANIFEST_DIR"), "/preview_dialog.toml"));
    host::class::<PreviewDialog>()
        .unity_object()
        .unity_event::<Click>("onPlay");
    host::class::<DownloadRequest>().event::<Completed>("completed");

    reopen_one_dialog()?;
    abandon_many_dialogs()
}

#[test]
fn runs() -> Result<()> {
    main()
}

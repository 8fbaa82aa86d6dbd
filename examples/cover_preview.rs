//! A song's cover and its preview. The cover comes from a `Task<Sprite>`, which may fault or be
//! cancelled. A click on the button turns it off and starts a download. When that ends, the player gets
//! the clip, and the button is turned on again if it still lives.

#![forbid(unsafe_code)]

mod delegates {
    include!(concat!(env!("OUT_DIR"), "/cover_preview.rs"));
}

use std::sync::{Mutex, mpsc};

use delegates::*;
use il2cpp_delegates::main_thread::{self, JoinHandle};
use il2cpp_delegates::{Error, ErrorKind, Recovery, Result, SafePtr, Str, Subscription};
use il2cpp_delegates_host as host;

// The mod.

/// What the mod does for the song that a panel shows. Dropping it cancels the wait for the cover.
struct Selection {
    _cover: JoinHandle<()>,
    _click: Subscription,
}

fn select(panel: &SafePtr<SongPanel>, level: &SafePtr<BeatmapLevel>) -> Result<Selection> {
    let cover = main_thread::spawn(show_cover(panel.clone(), level.clone()))?;
    let (url, clicked) = (level.preview_url()?, panel.clone());
    let click = panel.preview_button()?.on_click().subscribe(move || {
        main_thread::spawn(preview(clicked.clone(), url.clone())).map(JoinHandle::detach)
    })?;
    Ok(Selection {
        _cover: cover,
        _click: click,
    })
}

async fn show_cover(panel: SafePtr<SongPanel>, level: SafePtr<BeatmapLevel>) -> Result<()> {
    match level.get_cover_image_async()?.await {
        // The game cancels the task when the player scrolls on, which is no failure.
        Err(error) if error.kind() == ErrorKind::Cancelled => Ok(()),
        cover => panel.set_cover(cover?),
    }
}

async fn preview(panel: SafePtr<SongPanel>, url: SafePtr<Str>) -> Result<()> {
    let button = panel.preview_button()?;
    button.set_interactable(false)?;
    let clip = download(url).await;
    // The player may have left the menu meanwhile.
    if let Some(button) = button.alive() {
        button.set_interactable(true)?;
    }
    panel.player()?.crossfade_to(clip?)
}

async fn download(url: SafePtr<Str>) -> Result<SafePtr<AudioClip>> {
    let request = UnityWebRequestMultimedia::get_audio_clip(url, AudioType::OGGVORBIS)?;
    request.send_web_request()?.await?;
    match request.error()?.get() {
        Some(error) => Err(Error::new(format!("the download failed: {error}"))),
        None => DownloadHandlerAudioClip::get_content(request),
    }
}

// The game.

type Download = (
    SafePtr<UnityWebRequest>,
    SafePtr<UnityWebRequestAsyncOperation>,
);

static DOWNLOADS: Mutex<Vec<Download>> = Mutex::new(Vec::new());

/// Ends the one download that is running.
fn end_download(error: Option<&str>) -> Result<()> {
    let (request, operation) = DOWNLOADS.lock().unwrap().pop().unwrap();
    let error = error.map(Str::new).transpose()?.unwrap_or_default();
    host::set(UnityWebRequest::ERROR, &request, error.get());
    host::complete(&operation, ());
    Ok(())
}

/// Makes the game's next cover come from the task that this returns.
fn next_cover() -> SafePtr<Task_Sprite> {
    let task = host::new_object::<Task_Sprite>();
    let returned = task.clone();
    host::method(BeatmapLevel::GET_COVER_IMAGE_ASYNC).does(move |_| returned.clone());
    task
}

fn main() -> Result<()> {
    host::declare(concat!(env!("CARGO_MANIFEST_DIR"), "/cover_preview.toml"));
    let engine = host::engine();
    main_thread::init()?;

    let (log, logged) = mpsc::channel();
    let errors = log.clone();
    il2cpp_delegates::set_error_handler(move |error| {
        errors.send(error.to_string()).unwrap();
        Recovery::ReturnDefault
    });
    let after_a_frame = || {
        host::collect();
        engine.frame();
        Vec::from_iter(logged.try_iter().inspect(|line| println!("{line}")))
    };
    host::method(SongPreviewPlayer::CROSSFADE_TO)
        .does(move |_, _| log.send("plays".into()).unwrap());
    host::method(DownloadHandlerAudioClip::GET_CONTENT).does(|_| host::new_object::<AudioClip>());
    host::method(UnityWebRequestMultimedia::GET_AUDIO_CLIP)
        .does(|_, _| host::new_object::<UnityWebRequest>());
    host::method(UnityWebRequest::SEND_WEB_REQUEST).does(|request| {
        let operation = host::new_object::<UnityWebRequestAsyncOperation>();
        (DOWNLOADS.lock().unwrap()).push((SafePtr::new(request), operation.clone()));
        operation
    });

    let (panel, level) = (host::new_object::<SongPanel>(), host::new_object());
    let button = host::new_object::<Button>();
    panel.set_preview_button(&button)?;
    panel.set_player(host::new_object::<SongPreviewPlayer>())?;

    // A cover that faults is reported, and one that is cancelled or no longer wanted is not.
    let task = next_cover();
    let selection = select(&panel, &level)?;
    host::fault(&task, "the file is missing");
    assert!(after_a_frame()[0].ends_with("the file is missing"));
    drop(selection);

    let task = next_cover();
    let selection = select(&panel, &level)?;
    host::cancel(&task);
    assert!(after_a_frame().is_empty());
    drop(selection);

    let sprite = host::new_object::<Sprite>();
    let task = next_cover();
    drop(select(&panel, &level)?);
    host::complete(&task, sprite.get());
    assert!(after_a_frame().is_empty() && panel.cover()?.get().is_none());

    // That task has finished by now, so its cover is shown at once.
    let _selection = select(&panel, &level)?;
    assert_eq!(panel.cover()?, sprite);

    for (error, expected) in [(None, "plays"), (Some("404"), "the download failed: 404")] {
        host::raise(button.on_click(), ())?;
        assert!(after_a_frame().is_empty() && !button.interactable()?);
        end_download(error)?;
        assert_eq!(after_a_frame(), [expected]);
        assert!(button.interactable()?);
    }

    host::raise(button.on_click(), ())?;
    host::destroy(&button);
    end_download(None)?;
    assert_eq!(after_a_frame(), ["plays"]);
    assert!(!button.interactable()?);
    Ok(())
}

#[test]
fn runs() -> Result<()> {
    main()
}

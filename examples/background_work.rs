//! A song loader. A thread of the mod's own scans for songs, and posts each one to the main thread. It
//! then posts a job that has Unity unload the old songs' assets, and hides the spinner when that is done.
//!
//! The thread never touches the game, and is never left attached to the runtime.

#![forbid(unsafe_code)]

mod delegates {
    include!(concat!(env!("OUT_DIR"), "/background_work.rs"));
}

use std::thread::{self, JoinHandle};

use delegates::{AsyncOperation, LoadingSpinner, Resources, SongList};
use il2cpp_delegates::{ErrorKind, Result, SafePtr, main_thread};
use il2cpp_delegates_host as host;

// The mod.

/// Refills `list` from `scan`, which may be slow. The thread's result is the number of songs, or the
/// error that the game is quitting.
fn reload(
    list: SafePtr<SongList>,
    spinner: SafePtr<LoadingSpinner>,
    scan: impl Iterator<Item = String> + Send + 'static,
) -> Result<JoinHandle<Result<i32>>> {
    spinner.set_is_shown(true)?;
    list.remove_all()?;
    Ok(thread::spawn(move || {
        for title in scan {
            let list = list.clone();
            main_thread::post(move || list.add(title))?;
        }
        // Jobs run in order, so this one sees every song.
        let count = pollster::block_on(main_thread::run(move || list.count())?)?;
        main_thread::post(|| main_thread::spawn(clean_up(spinner)).map(|it| it.detach()))?;
        Ok(count)
    }))
}

async fn clean_up(spinner: SafePtr<LoadingSpinner>) -> Result<()> {
    Resources::unload_unused_assets()?.await?;
    spinner.set_is_shown(false)
}

// The game.

fn main() -> Result<()> {
    host::declare(concat!(env!("CARGO_MANIFEST_DIR"), "/background_work.toml"));
    let engine = host::engine();
    main_thread::init()?;

    host::method(SongList::REMOVE_ALL).does(|list| host::set(SongList::COUNT, &list, 0));
    host::method(SongList::ADD).does(|list, _| -> Result<()> {
        assert!(main_thread::is_current());
        host::set(SongList::COUNT, &list, list.count()? + 1);
        Ok(())
    });
    let unloading = host::new_object::<AsyncOperation>();
    let returned = unloading.clone();
    host::method(Resources::UNLOAD_UNUSED_ASSETS).does(move || returned.clone());

    let list = host::new_object::<SongList>();
    let spinner = host::new_object::<LoadingSpinner>();
    let titles = || (1..).map(|number| format!("Song {number}"));

    let loader = reload(list.clone(), spinner.clone(), titles().take(500))?;
    assert!(engine.frames_until(|| loader.is_finished()));
    assert_eq!(loader.join().unwrap()?, 500);
    engine.frame();
    assert!(spinner.is_shown()?);
    host::complete(&unloading, ());
    engine.frame();
    assert!(!spinner.is_shown()?);
    println!("loaded {} songs", list.count()?);

    // The game quits in the middle of a scan. The thread finds out at its next post, and ends.
    let loader = reload(list.clone(), spinner, titles())?;
    assert!(engine.frames_until(|| list.count().is_ok_and(|count| count > 0)));
    engine.quit();
    let error = loader.join().unwrap().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotReady);
    println!("the loader stopped: {error}");
    Ok(())
}

#[test]
fn runs() -> Result<()> {
    main()
}

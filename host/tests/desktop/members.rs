//! The members that the host gives to declared classes.

use std::sync::mpsc;
use std::thread;

use il2cpp_delegates::members::{Null, Static};
use il2cpp_delegates::{Error, ErrorKind, Result, SafePtr, Str};
use il2cpp_delegates_host as host;

use crate::game::assert_panics;
use crate::jukebox::*;

fn new_jukebox() -> SafePtr<Jukebox> {
    host::declare("members.toml");
    host::new_object()
}

#[test]
fn fields_and_properties_need_only_their_declaration() -> Result<()> {
    let [one, other] = [new_jukebox(), new_jukebox()];
    one.set_volume(0.5)?;
    host::set(Jukebox::IS_MUTED, &other, true);
    assert_eq!((one.volume()?, one.is_muted()?), (0.5, false));
    assert_eq!((other.volume()?, other.is_muted()?), (0.0, true));

    Jukebox::set_instance(&one)?;
    assert_eq!(host::get(Jukebox::INSTANCE, &Static), one);
    Ok(())
}

#[test]
fn a_declared_field_keeps_its_object_alive() -> Result<()> {
    let jukebox = new_jukebox();
    let held = jukebox.clone();
    let fill = move || held.set_queue(host::new_list::<List_string>(&[Str::new("Escape")?]));
    thread::spawn(fill).join().unwrap()?;
    host::collect();
    let songs = jukebox
        .queue()?
        .iter()?
        .map(|it| it.get().unwrap().to_string());
    assert_eq!(Vec::from_iter(songs), ["Escape"]);
    Ok(())
}

#[test]
fn a_subclass_has_the_members_of_its_bases() -> Result<()> {
    host::declare("members.toml");
    let karaoke = host::new_object::<KaraokeBox>();
    karaoke.set_lyrics("la la")?;
    karaoke.set_volume(1.0)?;
    let rentable = karaoke.upcast_to::<IRentable>()?;
    host::set(IRentable::PRICE, &rentable, 30);
    assert_eq!((karaoke.volume()?, rentable.price()?), (1.0, 30));
    assert!(karaoke.lyrics()?.get().unwrap() == "la la");

    assert!(karaoke.alive().is_some());
    host::destroy(&karaoke);
    assert!(karaoke.alive().is_none());
    assert!(new_jukebox().cast::<KaraokeBox>().is_err());
    Ok(())
}

#[test]
fn both_kinds_of_event_are_raised_by_their_handles() -> Result<()> {
    let jukebox = new_jukebox();
    let (sender, heard) = mpsc::channel();
    let other = sender.clone();
    let started = jukebox.song_started();
    let _subscriptions = [
        started.subscribe(move |song| sender.send(song.unwrap().to_string()).unwrap())?,
        (jukebox.on_volume()).subscribe(move |level| other.send(level.to_string()).unwrap())?,
    ];
    host::raise(started, (Str::new("Escape")?.get(),))?;
    host::raise(jukebox.on_volume(), (0.25,))?;
    host::raise(new_jukebox().on_volume(), (1.0,))?;
    assert_eq!(Vec::from_iter(heard.try_iter()), ["Escape", "0.25"]);
    Ok(())
}

#[test]
fn a_method_does_what_the_test_says() -> Result<()> {
    let jukebox = new_jukebox();
    host::method(Jukebox::LOAD).does(|this, path, done| -> Result<bool> {
        host::raise(this.song_started(), (path,))?;
        Action_bool::from(done.unwrap()).invoke(true)?;
        Ok(true)
    });

    let (sender, results) = mpsc::channel();
    let done = Action_bool::once(move |ok| sender.send(ok).unwrap())?;
    assert!(jukebox.load("song.dat", &done)?);
    assert_eq!(results.try_recv(), Ok(true));

    host::method(Jukebox::LOAD).throws("the disk is full");
    let error = jukebox.load("song.dat", Null).unwrap_err();
    assert!(error.to_string().ends_with("the disk is full"));
    Ok(())
}

#[test]
fn an_override_has_its_own_behaviour_or_else_its_bases() -> Result<()> {
    let jukebox = new_jukebox();
    let karaoke = host::new_object::<KaraokeBox>().upcast_to::<Jukebox>()?;
    host::method(Jukebox::LOAD).does(|_, _, _| false);
    assert!(!karaoke.load(Null, Null)?);
    host::method(KaraokeBox::LOAD).does(|_, _, _| true);
    assert!(karaoke.load(Null, Null)?);
    assert!(!jukebox.load(Null, Null)?);
    Ok(())
}

#[test]
fn a_constructor_makes_a_live_object_and_may_fail() -> Result<()> {
    host::declare("members.toml");
    host::method(Jukebox::NEW).does(|this, room| match room {
        Some(_) => this.set_volume(0.75),
        None => Err(Error::new("no room")),
    });
    let made = Jukebox::new("hall")?;
    assert_eq!(made.alive().unwrap().volume()?, 0.75);
    assert_eq!(Jukebox::new(Null).unwrap_err().kind(), ErrorKind::Exception);
    Ok(())
}

#[test]
fn a_thread_keeps_the_behaviour_that_it_gave() -> Result<()> {
    let jukebox = new_jukebox();
    let error = jukebox.count(&mut 0).unwrap_err();
    assert!(error.to_string().contains("use `host::method`"), "{error}");

    host::method(Jukebox::COUNT).does(|_, extra| extra.get() + 1);
    let shared = jukebox.clone();
    let elsewhere = thread::spawn(move || -> Result<_> {
        let inherited = shared.count(&mut 10)?;
        host::method(Jukebox::COUNT).does(|_, _| -1);
        Ok((inherited, shared.count(&mut 10)?))
    });
    assert_eq!(elsewhere.join().unwrap()?, (11, -1));
    assert_eq!(jukebox.count(&mut 20)?, 21);
    Ok(())
}

#[test]
fn misuse_names_its_cause() {
    host::declare("members.toml");
    let null = SafePtr::<Jukebox>::null();
    assert_panics("`Jukebox._volume` is null", || {
        host::set(Jukebox::VOLUME, &null, 1.0)
    });
    assert_panics("null", || host::raise(null.on_volume(), (1.0,)));
}

//! Compiles and runs the Rust in the manual, as doctests.
//!
//! Each page is included whole, so every Rust block in it is a doctest. GitHub would show the `#`
//! lines that rustdoc hides, so a page cannot hide its setup. A block that needs a game therefore
//! only defines a function, and a doctest below includes that block and calls the function.
//! `build.rs` saves the Nth Rust block of a page as `PAGE/N.rs`.

#![cfg(doctest)]

#[doc = include_str!("../README.md")]
struct Readme;

#[doc = include_str!("../codegen/README.md")]
struct GeneratorReadme;

/// ```
/// mod delegates {
///     include!(concat!(env!("OUT_DIR"), "/awaiting.rs"));
/// }
/// use delegates::*;
/// use il2cpp_delegates::*;
/// use il2cpp_delegates_host as host;
///
/// include!(concat!(env!("OUT_DIR"), "/awaiting/1.rs"));
/// include!(concat!(env!("OUT_DIR"), "/awaiting/2.rs"));
/// include!(concat!(env!("OUT_DIR"), "/awaiting/3.rs"));
///
/// fn main() -> Result<()> {
///     host::declare(concat!(env!("OUT_DIR"), "/awaiting.toml"));
///     let engine = host::engine();
///     main_thread::init()?;
///     let level = host::new_object::<Level>();
///     let shows = |text: &str| {
///         engine.frames_until(|| level.status().unwrap().get().is_some_and(|it| it.to_string() == text))
///     };
///
///     check_for_updates(level.clone());
///     assert!(shows("up to date"));
///
///     let (task, operation) = (host::new_object::<Task_string>(), host::new_object::<AsyncOperation>());
///     host::complete(&task, Str::new("Escape")?.get());
///     host::complete(&operation, ());
///     host::method(Level::GET_TITLE_ASYNC).does(move |_| task.clone());
///     host::method(Level::PRELOAD).does(move |_| operation.clone());
///     let _preparing = prepare(level.clone())?;
///     assert!(shows("Escape"));
///
///     let _following = main_thread::spawn(follow_scores(level.clone()))?;
///     for (score, text) in [(80, "first score: 80"), (115, "score: 115")] {
///         host::raise(level.score_changed(), (score, 1.0))?;
///         assert!(shows(text));
///     }
///     Ok(())
/// }
/// ```
struct Awaiting;

#[doc = include_str!("../docs/errors.md")]
struct Errors;

#[doc = include_str!("../docs/generic-code.md")]
struct GenericCode;

#[doc = include_str!("../docs/lifetimes.md")]
struct Lifetimes;

/// ```
/// include!(concat!(env!("OUT_DIR"), "/lifetimes/1.rs"));
///
/// fn main() -> Result<()> {
///     il2cpp_delegates_host::start();
///     let dialog = il2cpp_delegates::Str::new("dialog")?.upcast();
///     on_click(dialog.get().unwrap())?.invoke()
/// }
/// ```
struct LifetimesOnClick;

/// ```
/// mod delegates {
///     include!(concat!(env!("OUT_DIR"), "/members.rs"));
/// }
/// use delegates::*;
/// use il2cpp_delegates::*;
/// use il2cpp_delegates_host as host;
///
/// include!(concat!(env!("OUT_DIR"), "/members/1.rs"));
/// include!(concat!(env!("OUT_DIR"), "/members/2.rs"));
/// include!(concat!(env!("OUT_DIR"), "/members/3.rs"));
///
/// fn main() -> Result<()> {
///     host::declare(concat!(env!("OUT_DIR"), "/members.toml"));
///     let controller = host::new_object::<ScoreController>();
///     controller.set_energy(1.0)?;
///     controller.set_missed(host::new_list::<List_NoteData>(&[host::new_object()]))?;
///     host::method(ScoreController::LOAD).does(|_, _, _| {});
///     let found = controller.upcast_to::<UnityEngine_Object>()?;
///     host::method(UnityEngine_Object::FIND_OBJECT_OF_TYPE).does(move |_| found.clone());
///
///     let _subscription = watch(find_controller()?.get().unwrap())?;
///     assert_eq!(controller.energy()?, 0.5);
///     assert_eq!(host::subscribers(&controller, "scoreChanged"), 1);
///     convert()
/// }
/// ```
struct Members;

#[doc = include_str!("../docs/other-bindings.md")]
struct OtherBindings;

/// ```
/// include!(concat!(env!("OUT_DIR"), "/other-bindings/1.rs"));
///
/// fn main() -> Result<()> {
///     il2cpp_delegates_host::start();
///     let (sender, statuses) = std::sync::mpsc::channel();
///     let done = ActionInt::new(move |status| sender.send(status).unwrap())?;
///     let url = Str::new("song.zip")?;
///     let original = |both| unsafe { ActionInt::from_raw(both) }.unwrap().invoke(200).unwrap();
///     unsafe { download(url.as_ptr(), done.as_ptr(), original) }?;
///     assert_eq!(statuses.try_recv(), Ok(200));
///     Ok(())
/// }
/// ```
struct OtherBindingsDownload;

/// ```
/// include!(concat!(env!("OUT_DIR"), "/other-bindings/2.rs"));
///
/// use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
///
/// static WAS_CALLED: AtomicBool = AtomicBool::new(false);
///
/// extern "C-unwind" fn game_method() {
///     WAS_CALLED.store(true, Relaxed);
/// }
///
/// fn main() -> Result<()> {
///     il2cpp_delegates_host::start();
///     calling(game_method)?.invoke()?;
///     assert!(WAS_CALLED.load(Relaxed));
///     Ok(())
/// }
/// ```
struct OtherBindingsCalling;

#[doc = include_str!("../docs/quest.md")]
struct Quest;

/// ```
/// include!(concat!(env!("OUT_DIR"), "/quest/1.rs"));
///
/// fn main() -> il2cpp_delegates::Result<()> {
///     il2cpp_delegates_host::start();
///     unsafe { connect(il2cpp_delegates_host::harness::handle()) }
/// }
/// ```
struct QuestConnect;

//! The types that define a case, and the helpers that the cases share.

use std::ffi::{CStr, CString, c_void};
use std::fmt::Debug;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use il2cpp_delegates::__private::{ClassCache, Declaration, Named, class_of};
pub use il2cpp_delegates::*;
pub use il2cpp_delegates_fixtures::delegates::*;
pub use il2cpp_delegates_fixtures::finalizer;
pub use il2cpp_delegates_fixtures::handlers::{journal, note, text};
pub use il2cpp_delegates_fixtures::publishers::*;
pub use il2cpp_delegates_game::{self as game, Word, api, churn, elsewhere, wait_until, word};
pub use il2cpp_delegates_host::{collect, harness};

pub struct Case {
    pub path: &'static str,
    pub setup: Setup,
    pub run: fn() -> Outcome,
}

impl Case {
    pub fn name(&self) -> &'static str {
        self.path.trim_start_matches("conformance::")
    }
}

/// The state of the runtime when a case begins.
#[derive(Clone, Copy, PartialEq)]
pub enum Setup {
    Running,
    /// The runtime is not loaded yet.
    BeforeInit,
    /// The host is running with this deliberate fault, which `IL2CPP_HOST_QUIRK` selects.
    Quirk(&'static str),
}

/// The reason why a case ended early.
pub enum Stop {
    Skipped(String),
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub type Outcome = Result<(), Stop>;

/// Lists a module's cases. The compiler reports a case that is left out as dead code.
macro_rules! cases {
    ($($name:ident $(: $setup:expr)?,)*) => {
        pub const CASES: &[Case] = &[$(Case {
            path: concat!(module_path!(), "::", stringify!($name)),
            setup: *[Setup::Running $(, $setup)?].last().unwrap(),
            run: $name,
        }),*];
    };
}
pub(crate) use cases;

pub fn skip(reason: impl ToString) -> Outcome {
    Err(Stop::Skipped(reason.to_string()))
}

pub trait Declared: Named {
    const DESCRIPTION: &'static CStr;
}

impl<D: Declaration> Declared for Delegate<D> {
    const DESCRIPTION: &'static CStr = D::DESCRIPTION;
}

/// Makes sure that the runtime has a delegate type. On the host this defines the type. On a real
/// runtime it skips the case if the game lacks the type.
pub fn need<T: Declared>() -> Outcome {
    if !harness::is_real() {
        harness::define(T::DESCRIPTION.to_str().unwrap());
    }
    match class_of::<T>() {
        Err(error) if error.kind() == ErrorKind::NotFound && harness::is_real() => skip(error),
        other => Ok(other.map(drop)?),
    }
}

/// Skips the case on a real runtime, where a test cannot define types.
pub fn need_host() -> Outcome {
    match harness::is_real() {
        true => skip("only the host can define the types of this case"),
        false => Ok(()),
    }
}

/// Checks a description against the runtime, as the first use of a generated type does.
pub fn first_use(description: &str) -> Result<()> {
    let description = Box::leak(CString::new(description).unwrap().into_boxed_c_str());
    ClassCache::new().get(description).map(drop)
}

/// Runs the generator on a `delegates.toml`, and returns the descriptions that it would embed. Those
/// of the delegates come first.
pub fn descriptions(declarations: &str) -> Vec<String> {
    let name = format!("conformance-{}.toml", std::process::id());
    let path = std::env::temp_dir().join(name);
    std::fs::write(&path, declarations).unwrap();
    let descriptions = il2cpp_delegates_build::__descriptions(&path);
    std::fs::remove_file(path).unwrap();
    descriptions.unwrap_or_else(|errors| panic!("{errors}"))
}

/// Returns the entries that a `Mismatch` error offers for `[types]`.
#[track_caller]
pub fn offered_entries(error: &Error) -> String {
    assert_eq!(error.kind(), ErrorKind::Mismatch, "{error}");
    match error.to_string().split_once("`[types]`:\n") {
        Some((_, entries)) => entries.to_owned(),
        None => panic!("no declaration in: {error}"),
    }
}

/// Asserts that `result` is an error of this kind, whose message contains each of `words`.
#[track_caller]
pub fn assert_fails<T: Debug>(result: Result<T>, kind: ErrorKind, words: &[&str]) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    for word in words {
        assert!(error.to_string().contains(word), "no `{word}` in: {error}");
    }
}

/// Returns an error with the message "no", for a callback that is meant to fail.
pub fn no<T>() -> Result<T> {
    Err(Error::new("no"))
}

pub fn string(text: &str) -> SafePtr {
    Str::new(text).unwrap().upcast()
}

pub fn object() -> SafePtr {
    game::new("System.Object")
}

/// Makes a `GameObject` that counts as alive, because its pointer to the engine's object is not
/// null.
pub fn game_object() -> SafePtr<UnityEngine_Object> {
    let object = game::new("UnityEngine.GameObject");
    game::poke(native_half(&object), 0x1000_usize);
    object
}

/// Clears a Unity object's pointer to the engine's object, as `Object.Destroy` does.
pub fn destroy(object: &SafePtr<UnityEngine_Object>) {
    game::poke(native_half(object), 0_usize);
}

fn native_half(object: &SafePtr<UnityEngine_Object>) -> Word {
    game::field(
        game::class("UnityEngine.Object"),
        word(object),
        "m_CachedPtr",
    )
}

/// Gives the library `function`, or null, in place of one export. Call this before the library's
/// first use. The test's own calls still reach the real export.
pub fn replace_export(export: &'static CStr, function: Word) {
    let resolve = move |name: &CStr| match name == export {
        true => function as *mut c_void,
        false => harness::symbol(name),
    };
    // SAFETY: the callers pass null, or a function with the export's signature.
    unsafe { use_resolver(resolve) };
}

pub fn is_attached() -> bool {
    api::thread_current() != 0
}

/// Runs `work` on a thread that the runtime has never seen.
pub fn on_fresh_thread(work: impl FnOnce() -> Result<()> + Send + 'static) -> Outcome {
    init()?;
    Ok(std::thread::spawn(work).join().unwrap()?)
}

/// Counts the drops of the tokens that it hands out.
#[derive(Clone, Default)]
pub struct Drops(Arc<AtomicUsize>);

pub struct Token(Drops);

impl Drops {
    pub fn token(&self) -> Token {
        Token(self.clone())
    }

    pub fn count(&self) -> usize {
        self.0.load(SeqCst)
    }

    /// Returns a closure that owns a token. Since it needs dropping, it is stored on the native
    /// heap.
    pub fn closure(&self) -> impl Fn() + Send + Sync + 'static + use<> {
        let token = self.token();
        move || token.touch()
    }
}

impl Token {
    /// Does nothing. A `move` closure calls this in order to capture the token.
    pub fn touch(&self) {}
}

impl Drop for Token {
    fn drop(&mut self) {
        self.0.0.fetch_add(1, SeqCst);
    }
}

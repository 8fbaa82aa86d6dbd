//! Calls a mod's failing callbacks. There is a callback for each way to fail, and each is called by
//! every route that a game can take to it.
//!
//! An exception or a panic that met the wrong unwinder would end the process.

use std::ffi::{CStr, c_char};
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use il2cpp_delegates::common::{Action, UnityAction};
use il2cpp_delegates::{Error, Object, SafePtr, WeakPtr};
use il2cpp_delegates_fixtures::{finalizer, publishers, stand_ins};
use il2cpp_delegates_game::{self as game, Word, api, peek, word};
use il2cpp_delegates_host::{self as host, harness};

use crate::delegates::Locate;
use crate::game::quitting;
use crate::library::Library;

const NO: &str = "System.InvalidOperationException: no";
const PANIC: &str = "System.Exception: a Rust callback panicked: boom";
const FAILED_CLASS: &str = "System.TypeInitializationException";
const STRANGER: &str = "System.ArgumentException: the Rust callback";

/// The names of the probe's failing `Action`s, each with a part of the exception that it should
/// raise.
const ACTIONS: [(&CStr, &str); 12] = [
    (c"handler", NO),
    (c"instance handler", NO),
    (c"inline closure", NO),
    (c"heap closure", NO),
    (c"bound closure", NO),
    (c"local closure", NO),
    (c"spent once", "`once`"),
    (c"local closure of another thread", "`new_local`"),
    (c"invoke", "the game refuses"),
    (c"accessor", "System.ArgumentException"),
    (c"null receiver", "was used on null"),
    (c"getter", "Exception: "),
];

/// More `Action`s, which use a class whose static constructor throws.
const FAILED_CLASS_ACTIONS: [(&CStr, &str); 3] = [
    (c"field of a failed class", FAILED_CLASS),
    (c"getter of a failed class", FAILED_CLASS),
    (c"constructor of a failed class", FAILED_CLASS),
];

/// More `Action`s, which would end the game if the mod were built with `panic = "abort"`.
const UNWINDING_ACTIONS: [(&CStr, &str); 6] = [
    (c"panicking handler", PANIC),
    (c"panicking instance handler", PANIC),
    (c"panicking inline closure", PANIC),
    (c"panicking heap closure", PANIC),
    (c"panic under catch", PANIC),
    (c"catch", "System.ArgumentException"),
];

/// Delegates that a finalizer has made reachable again.
static REVIVED: Mutex<Vec<SafePtr>> = Mutex::new(Vec::new());

/// The values that the game lends to the callbacks. `probe/failures.rs` documents the fields.
#[repr(C)]
struct Props {
    raise: api::raise_exception::Pointer,
    exception: Word,
    thrower: Word,
    publisher: Word,
}

/// A callback that fails whenever it is called.
struct Case {
    name: String,
    delegate: SafePtr,
    words: &'static str,
    arguments: &'static [Word],
    /// The size of the callback's result in bytes, which is 0 for an `Action`.
    result_size: usize,
}

#[derive(Clone, Copy, Debug)]
enum Route {
    Invoke,
    /// Through the record's invoker, which reflection and fully shared generic code call.
    Invoker,
    CSharpEvent,
    /// Through a one-shot subscription, whose gate catches the exception and raises it again.
    OneShotEvent,
    UnityEvent,
}

/// Whether the mod has an error handler, and what that returns.
#[derive(Clone, Copy, Debug, PartialEq)]
enum ErrorHandler {
    None,
    Raise,
    ReturnDefault,
}

pub fn run() {
    extern "C-unwind" fn throw(_: Word, _: Word, _: Word) {
        game::throw("System.ArgumentException");
    }
    stand_ins::fail_static_constructor();
    let exception: SafePtr = game::new("System.ArgumentException");
    let thrower = Action::new(|| Err::<(), _>(Error::new("the game refuses"))).unwrap();
    let publisher = publishers::publisher();
    publishers::patch_accessor("remove", throw);
    finalizer::install(|delegate| REVIVED.lock().unwrap().push(game::root(delegate)));
    let props = Props {
        raise: api::raise_exception::get(),
        exception: word(&exception),
        thrower: word(&thrower),
        publisher: word(&publisher),
    };

    // A starter mod installs its error handler in `setup`. That is not called, so these have none.
    let [first, second, aborting] = ["first", "second", "aborting"].map(|name| {
        let library = Library::open(name);
        library.call(c"load");
        library
    });
    if forgets_failed_classes() {
        println!(
            "SKIPPED: this game reports a failed static constructor once, so only a field is tried"
        );
        let case = failing_action(&first, FAILED_CLASS_ACTIONS[0], &props);
        let thrown = case.call(Route::Invoke, &first).map_err(game::describe);
        assert!(thrown.unwrap_err().contains(case.words));
    }
    let calls = check(&first, &first, true, &props)
        + check(&second, &first, true, &props)
        + check(&aborting, &aborting, false, &props);
    println!("{calls} failing calls");
    crate::jobs::run(&[first, second, aborting]);
}

/// Calls each of `owner`'s callbacks by every route, and returns the number of calls. For the
/// routes through an event, the mod `subscriber` subscribes the callback.
fn check(owner: &Library, subscriber: &Library, unwinds: bool, props: &Props) -> usize {
    // SAFETY: the probe exports this function with this signature.
    let count_failures: extern "C" fn(bool) = unsafe { owner.symbol(c"count_failures") };
    // SAFETY: the probe exports this function with this signature.
    let take_failures: extern "C" fn() -> usize = unsafe { owner.symbol(c"take_failures") };
    let cases = cases(owner, unwinds, props);
    let mut calls = 0;
    for handler in [
        ErrorHandler::None,
        ErrorHandler::Raise,
        ErrorHandler::ReturnDefault,
    ] {
        if handler != ErrorHandler::None {
            count_failures(handler == ErrorHandler::Raise);
        }
        for case in &cases {
            for &route in case.routes() {
                let place = format!(
                    "{}, by {route:?}, with the error handler {handler:?}",
                    case.name
                );
                eprintln!("# {place}");
                let outcome = case.call(route, subscriber).map_err(game::describe);
                if unwinds && handler != ErrorHandler::ReturnDefault {
                    let thrown = outcome.expect_err(&place);
                    assert!(thrown.contains(case.words), "{place}: {thrown}");
                } else {
                    assert_eq!(outcome, Ok(vec![0; case.result_size]), "{place}");
                }
                let heard = usize::from(handler != ErrorHandler::None);
                assert_eq!(take_failures(), heard, "{place}");
                calls += 1;
            }
        }
    }
    calls
}

/// Whether the runtime takes a class for initialised after its static constructor has thrown.
fn forgets_failed_classes() -> bool {
    harness::is_real() && harness::era() == 2019
}

fn failing_action(owner: &Library, (name, words): (&CStr, &'static str), props: &Props) -> Case {
    // SAFETY: the probe exports this function with this signature.
    let failing: extern "C" fn(*const c_char, &Props) -> Word = unsafe { owner.symbol(c"failing") };
    Case::action(name.to_str().unwrap(), failing(name.as_ptr(), props), words)
}

fn cases(owner: &Library, unwinds: bool, props: &Props) -> Vec<Case> {
    let make = |&action: &(&CStr, _)| failing_action(owner, action, props);
    let unwinding = UNWINDING_ACTIONS.iter().filter(|_| unwinds);
    let mut cases: Vec<_> = ACTIONS.iter().chain(unwinding).map(make).collect();

    for name in [c"instance handler", c"heap closure", c"bound closure"] {
        let case = make(&(name, NO));
        let stranger: SafePtr = game::new("System.Object");
        let misaimed = game::construct(game::class_of::<Action>(), word(&stranger), case.record());
        let name = format!("{} on another target", case.name);
        cases.push(Case::action(&name, misaimed, STRANGER));
    }
    let context = game::class("UnityEngine.Rendering.ScriptableRenderContext");
    if harness::is_real() && !game::has_method(context, ".cctor", 0) {
        println!("SKIPPED: the game's `ScriptableRenderContext` has no static constructor");
    } else {
        cases.push(make(&(c"static constructor", FAILED_CLASS)));
    }
    if !forgets_failed_classes() {
        cases.extend(FAILED_CLASS_ACTIONS.iter().map(make));
    }
    let disposed = "System.ObjectDisposedException";
    cases.push(Case::action(
        "destroyed closure",
        destroyed(owner),
        disposed,
    ));

    for name in [c"handler of a bool", c"closure of a bool"] {
        cases.push(Case {
            arguments: &[0],
            result_size: 1,
            ..make(&(name, NO))
        });
    }
    // A game before Unity 2022 has only the generic instantiations that it compiled.
    if harness::is_real() && il2cpp_delegates::__private::class_of::<Locate>().is_err() {
        println!("SKIPPED: the game has no `Func<Vector3>`, so no struct is returned");
    } else {
        cases.push(Case {
            result_size: 12,
            ..make(&(c"closure of a struct", NO))
        });
    }
    cases
}

/// Returns a delegate that a finalizer has made reachable again, and whose closure has been
/// dropped.
fn destroyed(owner: &Library) -> Word {
    // SAFETY: the probe exports this function with this signature.
    let short_lived: extern "C" fn() -> Word = unsafe { owner.symbol(c"short_lived") };
    let target = |delegate: &SafePtr| game::root::<Object>(game::target_of(word(delegate)));
    let abandon = |_| {
        let delegate = game::root(short_lived());
        finalizer::abandon(&delegate);
        target(&delegate).downgrade()
    };
    REVIVED.lock().unwrap().clear();
    let targets: Vec<_> = game::elsewhere(|| (0..100).map(abandon).collect());
    while REVIVED.lock().unwrap().len() < 50 {
        host::collect();
        thread::sleep(Duration::from_millis(10));
    }
    owner.call(c"reclaim");

    // The collector is conservative, so a few targets were not collected and still have their
    // closures.
    let lingering: Vec<_> = targets.iter().filter_map(WeakPtr::upgrade).collect();
    let revived = REVIVED.lock().unwrap();
    let is_destroyed = |delegate: &&SafePtr| !lingering.contains(&target(delegate));
    word(revived.iter().rfind(is_destroyed).unwrap())
}

impl Case {
    fn action(name: &str, delegate: Word, words: &'static str) -> Self {
        Self {
            name: name.to_owned(),
            delegate: game::root(delegate),
            words,
            arguments: &[],
            result_size: 0,
        }
    }

    fn record(&self) -> Word {
        game::record_of(word(&self.delegate))
    }

    fn routes(&self) -> &'static [Route] {
        use Route::*;
        match self.result_size {
            0 => &[Invoke, Invoker, CSharpEvent, OneShotEvent, UnityEvent],
            _ => &[Invoke, Invoker],
        }
    }

    /// Returns the bytes of the result, or the exception.
    fn call(&self, route: Route, subscriber: &Library) -> Result<Vec<u8>, Word> {
        let delegate = word(&self.delegate);
        let target = game::target_of(delegate);
        let boxed = match route {
            Route::Invoke => game::try_call(delegate, "Invoke", self.arguments)?,
            Route::Invoker => game::invoke(self.record(), target, self.arguments)?,
            Route::CSharpEvent | Route::OneShotEvent => {
                // SAFETY: the probe exports this function with this signature.
                let subscribe: extern "C" fn(Word, bool) =
                    unsafe { subscriber.symbol(c"subscribe") };
                subscribe(delegate, matches!(route, Route::OneShotEvent));
                game::try_call(word(quitting()), "Invoke", &[])?
            }
            Route::UnityEvent => {
                let event = publishers::unity_event("UnityEvent", &[]);
                let class = game::class_of::<UnityAction>();
                let action = game::construct(class, target, self.record());
                // SAFETY: the probe exports this function with this signature.
                let listen: extern "C" fn(Word, Word) =
                    unsafe { subscriber.symbol(c"add_listener") };
                listen(action, word(&event));
                publishers::try_fire(&event, &[]).map(|()| 0)?
            }
        };
        let value = |index| peek(api::object_unbox(boxed) + index);
        Ok((0..self.result_size).map(value).collect())
    }
}

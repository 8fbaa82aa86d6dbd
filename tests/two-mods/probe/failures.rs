//! A callback for each way to fail. `src/failures.rs` asks for them by name, and calls them.

use std::ffi::{CStr, c_char, c_void};
use std::mem::ManuallyDrop;
use std::sync::Mutex;
use std::thread;

use il2cpp_delegates::common::UnityAction;
use il2cpp_delegates::{AsLocal, Error, Object, Result, SafePtr, Str, Subscription, catch};

use crate::delegates::{
    self, Action, Application, Exception, Locate, StringBuilder, SupportedRenderingFeatures, Test,
    Unhandled, Vector3,
};

static SUBSCRIPTION: Mutex<Option<Subscription>> = Mutex::new(None);

/// The values that the game lends to the callbacks. `src/failures.rs` has the same struct.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Props {
    /// `il2cpp_raise_exception`.
    raise: unsafe extern "C-unwind" fn(usize),
    exception: usize,
    /// An `Action` that throws.
    thrower: usize,
    /// An `AppDomain`. The `remove` accessor of its `UnhandledException` throws.
    publisher: usize,
}

/// The plain functions that `delegates.toml` lists.
pub mod handlers {
    use il2cpp_delegates::{Local, Ref, Result, Str};

    use crate::delegates::ScriptableRenderContext;

    pub fn err() -> Result<()> {
        super::no()
    }

    pub fn panic() {
        panic!("boom");
    }

    pub fn err_on(_: Local<'_, Str>) -> Result<()> {
        super::no()
    }

    pub fn panic_on(_: Local<'_, Str>) {
        panic!("boom");
    }

    pub fn render(_: Ref<'_, ScriptableRenderContext>) {}

    pub fn err_for_bool(_: Option<Local<'_>>) -> Result<bool> {
        super::no()
    }
}

fn no<T>() -> Result<T> {
    Err(Error::new("no"))
}

fn root(object: usize) -> Result<SafePtr> {
    // SAFETY: the game passes only objects that it keeps alive.
    unsafe { SafePtr::from_raw(object as *mut c_void) }
}

fn leak(delegate: impl AsLocal) -> *mut c_void {
    ManuallyDrop::new(delegate).as_local().unwrap().as_ptr()
}

fn make(name: &str, props: Props) -> Result<*mut c_void> {
    let text = Str::new("text")?;
    let owned = name.to_owned();
    Ok(leak(match name {
        "handler" => delegates::err()?,
        "panicking handler" => delegates::panic()?,
        "instance handler" => delegates::err_on(&text)?,
        "panicking instance handler" => delegates::panic_on(&text)?,
        "inline closure" => Action::new(no::<()>)?,
        "panicking inline closure" => Action::new(handlers::panic)?,
        "heap closure" => Action::new(move || no::<()>().inspect_err(|_| _ = &owned))?,
        "panicking heap closure" => Action::new(move || assert!(owned.is_empty(), "boom"))?,
        "bound closure" => Action::bind(&text, |_| no::<()>())?,
        "local closure" => Action::new_local(no::<()>)?,
        "spent once" => Action::once(|| ()).and_then(|once| once.invoke().map(|()| once))?,
        "local closure of another thread" => {
            thread::spawn(|| Action::new_local(|| ())).join().unwrap()?
        }
        "invoke" => {
            let thrower = Action::from_object(root(props.thrower)?)?;
            Action::new(move || thrower.invoke())?
        }
        "static constructor" => Action::new(|| delegates::render(Default::default()).map(drop))?,
        "null receiver" => Action::new(|| SafePtr::<Exception>::null().h_result().map(drop))?,
        "getter" => Action::new(|| StringBuilder::new()?.get_chars(99).map(drop))?,
        "field of a failed class" => {
            Action::new(|| SupportedRenderingFeatures::active_field().map(drop))?
        }
        "getter of a failed class" => {
            Action::new(|| SupportedRenderingFeatures::active().map(drop))?
        }
        "constructor of a failed class" => {
            Action::new(|| SupportedRenderingFeatures::new().map(drop))?
        }
        "accessor" => Action::new(move || {
            let publisher = root(props.publisher)?;
            let subscription =
                Unhandled::new(|_, _| ())?.subscribe(publisher, "UnhandledException");
            subscription?.unsubscribe()
        })?,
        // SAFETY: the game keeps that exception alive.
        "catch" => Action::new(move || catch(|| unsafe { (props.raise)(props.exception) }))?,
        "panic under catch" => Action::new(|| catch(handlers::panic))?,
        "handler of a bool" => return Ok(leak(delegates::err_for_bool()?)),
        "closure of a bool" => return Ok(leak(Test::new(|_| no::<bool>())?)),
        "closure of a struct" => return Ok(leak(Locate::new(no::<Vector3>)?)),
        _ => panic!("there is no callback called {name:?}"),
    }))
}

/// Makes a delegate for the callback of that name, and roots it for ever.
///
/// # Safety
///
/// `name` is a NUL-terminated string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn failing(name: *const c_char, props: &Props) -> *mut c_void {
    // SAFETY: the caller passes a NUL-terminated string.
    let name = unsafe { CStr::from_ptr(name) };
    make(name.to_str().unwrap(), *props).unwrap()
}

/// Makes a delegate from a heap closure. It has no root, so only the caller's stack keeps it alive.
#[unsafe(no_mangle)]
pub extern "C" fn short_lived() -> *mut c_void {
    let owned = String::from("state");
    Action::new(move || _ = &owned).unwrap().as_ptr()
}

/// Destroys the closures whose delegates have become unreachable.
#[unsafe(no_mangle)]
pub extern "C" fn reclaim() {
    il2cpp_delegates::reclaim();
}

/// Subscribes an `Action` to `Application.quitting`, in place of any earlier subscription.
#[unsafe(no_mangle)]
pub extern "C" fn subscribe(action: usize, is_once: bool) {
    let action = Action::from_object(root(action).unwrap()).unwrap();
    let subscription = match is_once {
        true => action.subscribe_static_once::<Application>("quitting"),
        false => action.subscribe_static::<Application>("quitting"),
    };
    *SUBSCRIPTION.lock().unwrap() = Some(subscription.unwrap());
}

/// Adds a `UnityAction` to a `UnityEvent`, in place of any earlier subscription.
#[unsafe(no_mangle)]
pub extern "C" fn add_listener(action: usize, event: usize) {
    let action = UnityAction::from_object(root(action).unwrap()).unwrap();
    let event: SafePtr<Object> = root(event).unwrap();
    *SUBSCRIPTION.lock().unwrap() = Some(action.listen(event).unwrap());
}

//! The library beside another binding, which here is a few raw calls of IL2CPP's exports.

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute_copy;

use il2cpp_delegates::{AsLocal, ErrorKind, Result, SafePtr, catch};
use released_969dc58::engine::{AppDomain, Unhandled, refuse};
use released_969dc58::handlers::{note, notes};

use crate::start_engine;

type Pointer = *mut c_void;

/// # Safety
///
/// `F` is the type of a pointer to the export.
unsafe fn export<F>(name: &CStr) -> F {
    // SAFETY: the name is terminated, and the caller vouches for the type.
    unsafe {
        let address = libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr());
        assert!(!address.is_null(), "the runtime lacks {name:?}");
        transmute_copy(&address)
    }
}

pub fn is_attached() -> bool {
    // SAFETY: this is the export's signature.
    !unsafe { export::<extern "C" fn() -> Pointer>(c"il2cpp_thread_current")() }.is_null()
}

/// Calls a live delegate that returns an `int`, with the addresses of its arguments.
pub fn invoke_raw(delegate: Pointer, arguments: &mut [Pointer]) -> i32 {
    type FindMethod = extern "C" fn(Pointer, *const c_char, i32) -> Pointer;
    type Invoke = extern "C" fn(Pointer, Pointer, *mut Pointer, &mut Pointer) -> Pointer;
    let mut thrown = std::ptr::null_mut();
    // SAFETY: these are the exports' signatures. An object starts with its class, and a box holds
    // its value after a header of 16 bytes.
    unsafe {
        let find = export::<FindMethod>(c"il2cpp_class_get_method_from_name");
        let method = find(*delegate.cast(), c"Invoke".as_ptr(), arguments.len() as i32);
        let boxed = export::<Invoke>(c"il2cpp_runtime_invoke")(
            method,
            delegate,
            arguments.as_mut_ptr(),
            &mut thrown,
        );
        assert!(thrown.is_null());
        *boxed.byte_add(16).cast()
    }
}

fn new_app_domain() -> Result<SafePtr<AppDomain>> {
    type FromName = extern "C" fn(Pointer, *const c_char, *const c_char) -> Pointer;
    // SAFETY: these are the exports' signatures, and the new object is on this thread's stack.
    unsafe {
        let corlib = export::<extern "C" fn() -> Pointer>(c"il2cpp_get_corlib")();
        let class = export::<FromName>(c"il2cpp_class_from_name")(
            corlib,
            c"System".as_ptr(),
            c"AppDomain".as_ptr(),
        );
        SafePtr::from_raw(export::<extern "C" fn(Pointer) -> Pointer>(
            c"il2cpp_object_new",
        )(class))
    }
}

/// Raises `UnhandledException` as its class would, and returns what the subscribers noted.
fn raise(domain: &SafePtr<AppDomain>) -> Result<Vec<String>> {
    type FindField = extern "C" fn(Pointer, *const c_char) -> Pointer;
    // SAFETY: these are the exports' signatures. An object starts with its class, and the field
    // holds a delegate or null.
    unsafe {
        let class = *domain.as_ptr().cast::<Pointer>();
        let field = export::<FindField>(c"il2cpp_class_get_field_from_name")(
            class,
            c"UnhandledException".as_ptr(),
        );
        let offset = export::<extern "C" fn(Pointer) -> usize>(c"il2cpp_field_get_offset")(field);
        let subscribers = *domain.as_ptr().byte_add(offset).cast::<Pointer>();
        if !subscribers.is_null() {
            Unhandled::from_raw(subscribers)?
                .invoke(domain.as_local().map(|it| it.upcast()), None)?;
        }
    }
    Ok(notes())
}

#[test]
fn an_object_from_another_binding_takes_subscriptions() -> Result<()> {
    start_engine();
    let domain = new_app_domain()?;
    let subscribe = |name: &'static str| {
        Unhandled::new(move |_, _| note(name))?.subscribe(&domain, "UnhandledException")
    };
    let dropped = subscribe("dropped")?;
    let unsubscribed = subscribe("unsubscribed")?;
    subscribe("detached")?.detach();
    assert_eq!(raise(&domain)?, ["dropped", "unsubscribed", "detached"]);
    drop(dropped);
    unsubscribed.unsubscribe()?;
    assert_eq!(raise(&domain)?, ["detached"]);
    Ok(())
}

#[test]
fn catch_returns_a_value_or_the_exception() -> Result<()> {
    start_engine();
    let owned = String::from("moved in and out");
    assert_eq!(catch::<String>(move || owned)?, "moved in and out");

    let original = refuse()?.invoke().unwrap_err();
    let exception = original.exception().unwrap().as_ptr();
    // SAFETY: this is the export's signature.
    let throw: unsafe extern "C-unwind" fn(Pointer) = unsafe { export(c"il2cpp_raise_exception") };
    // SAFETY: `original` keeps the exception alive.
    let caught = catch(|| unsafe { throw(exception) }).unwrap_err();
    assert_eq!(caught.kind(), ErrorKind::Exception);
    assert_eq!(caught.exception(), original.exception());
    Ok(())
}

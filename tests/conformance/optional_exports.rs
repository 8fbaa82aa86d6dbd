//! A runtime that lacks an optional export loses only the capability that needs it.

use std::ffi::CStr;
use std::ptr;

use il2cpp_delegates::members::Null;
use il2cpp_delegates_fixtures::{members, stand_ins};

use crate::support::ErrorKind::MissingExport;
use crate::support::*;

cases! {
    a_mod_runs_without_any_optional_export,
    each_capability_names_the_export_that_it_lacks,
    a_resolver_that_panics_lacks_the_export,
    a_subscription_that_could_not_be_removed_is_refused,
    a_constant_is_not_taken_for_a_static_field,
    a_unity_before_2019_3_is_refused,
}

/// A use of the library that needs an optional export.
type Capability = fn() -> Result<()>;

/// Each optional export, and a capability that needs it.
const OPTIONAL: [(&CStr, Capability); 13] = [
    (c"il2cpp_class_get_nested_types", || low_memory().map(drop)),
    (c"il2cpp_type_get_object", generic_delegate),
    (c"il2cpp_class_from_system_type", generic_delegate),
    (c"il2cpp_field_get_parent", static_event_field),
    (c"il2cpp_runtime_class_init", static_event_field),
    (c"il2cpp_class_get_methods", static_event_field),
    (c"il2cpp_string_new_utf16", || Str::new("text").map(drop)),
    (c"il2cpp_class_is_generic", static_method),
    (c"il2cpp_class_get_interfaces", static_method),
    (c"il2cpp_method_is_generic", static_method),
    (c"il2cpp_field_static_get_value", || {
        members::WaitHandle::wait_timeout().map(drop)
    }),
    (c"il2cpp_field_static_set_value", || {
        members::AppDomain::set_type_resolve_in_progress(Null)
    }),
    (c"il2cpp_array_new_full", || Array::<i32>::new(1).map(drop)),
];

fn generic_delegate() -> Result<()> {
    Test::new(|_| true).map(drop)
}

fn static_method() -> Result<()> {
    members::Interlocked::EXCHANGE.check()
}

/// Subscribes to a static event whose accessors have been stripped.
fn static_event_field() -> Result<()> {
    (low_memory()?.subscribe_static::<Application>("lowMemory")).map(drop)
}

/// Makes the library see a runtime without the exports for which `is_hidden` is true.
fn hide(is_hidden: impl Fn(&CStr) -> bool + Send + Sync + 'static) {
    let resolve = move |name: &CStr| match is_hidden(name) {
        true => ptr::null_mut(),
        false => harness::symbol(name),
    };
    // SAFETY: it returns null or the runtime's own export.
    unsafe { use_resolver(resolve) };
}

fn a_mod_runs_without_any_optional_export() -> Outcome {
    hide(|name| OPTIONAL.iter().any(|&(optional, _)| optional == name));

    first()?
        .combine(&Action::new(|| note("closure"))?)?
        .invoke()?;
    assert_eq!(journal(), ["first", "closure"]);

    let domain = publisher();
    let guard = Unhandled::new(|_, _| note("raised"))?.subscribe(&domain, "UnhandledException")?;
    assert_eq!(raise(&domain, "UnhandledException"), ["raised"]);
    guard.unsubscribe()?;
    assert_eq!(subscribers(&domain, "UnhandledException"), 0);

    assert_fails(explode()?.invoke(), ErrorKind::Exception, &["boom 42"]);
    Ok(())
}

fn each_capability_names_the_export_that_it_lacks() -> Outcome {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    /// The exports from this index on are hidden. They appear one by one, in the order in which the
    /// capabilities first need them.
    static HIDDEN_FROM: AtomicUsize = AtomicUsize::new(0);
    hide(|name| {
        let hidden = &OPTIONAL[HIDDEN_FROM.load(SeqCst)..];
        hidden.iter().any(|&(optional, _)| optional == name)
    });

    stand_ins::declare_without_behaviour();
    for (index, (export, capability)) in OPTIONAL.into_iter().enumerate() {
        HIDDEN_FROM.store(index, SeqCst);
        let name = format!("`{}`", export.to_str().unwrap());
        assert_fails(capability(), MissingExport, &[&name]);
    }
    HIDDEN_FROM.store(OPTIONAL.len(), SeqCst);
    for (_, capability) in OPTIONAL {
        capability()?;
    }
    Ok(())
}

fn a_subscription_that_could_not_be_removed_is_refused() -> Outcome {
    extern "C-unwind" fn strip_remove(class: Word, name: Word, count: Word) -> Word {
        if game::c_text(name).starts_with("remove_") {
            return 0;
        }
        let real = api::find("class_get_method_from_name").unwrap();
        game::apply(real, &[class, name, count])
    }
    let resolve = |name: &CStr| match name.to_bytes() {
        b"il2cpp_class_get_methods" => ptr::null_mut(),
        b"il2cpp_class_get_method_from_name" => strip_remove as *mut _,
        _ => harness::symbol(name),
    };
    // SAFETY: it returns null, the runtime's own export, or a function with the same signature.
    unsafe { use_resolver(resolve) };

    let domain = publisher();
    let subscribed = Unhandled::new(|_, _| ())?.subscribe(&domain, "UnhandledException");
    assert_fails(subscribed, MissingExport, &["class_get_methods"]);
    assert_eq!(subscribers(&domain, "UnhandledException"), 0);
    Ok(())
}

fn a_constant_is_not_taken_for_a_static_field() -> Outcome {
    const STATIC: Word = 0x10;
    const LITERAL: Word = 0x40;
    extern "C-unwind" fn make_constant(field: Word) -> Word {
        let flags = game::apply(api::find("field_get_flags").unwrap(), &[field]);
        flags | if flags & STATIC == 0 { 0 } else { LITERAL }
    }
    let resolve = |name: &CStr| match name.to_bytes() {
        b"il2cpp_field_get_flags" => make_constant as *mut _,
        _ => harness::symbol(name),
    };
    // SAFETY: it returns the runtime's own export, or a function with the same signature.
    unsafe { use_resolver(resolve) };

    let message = ["is not an ordinary static field"];
    assert_fails(static_event_field(), ErrorKind::Unsupported, &message);
    Ok(())
}

fn a_unity_before_2019_3_is_refused() -> Outcome {
    hide(|name| name == c"il2cpp_class_get_static_field_data");
    assert_fails(init(), MissingExport, &["class_get_static_field_data"]);
    Ok(())
}

fn a_resolver_that_panics_lacks_the_export() -> Outcome {
    hide(|name| {
        assert_ne!(name, c"il2cpp_string_new_utf16");
        false
    });
    assert_fails(Str::new("text"), MissingExport, &["string_new_utf16"]);
    first()?.invoke()?;
    assert_eq!(journal(), ["first"]);
    Ok(())
}

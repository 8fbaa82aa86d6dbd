//! A runtime that lacks an optional export loses only the capability that needs it.

use std::ffi::CStr;
use std::ptr;

use crate::support::ErrorKind::MissingExport;
use crate::support::*;

cases! {
    a_mod_runs_without_any_optional_export,
    each_capability_names_the_export_that_it_lacks,
    a_resolver_that_panics_lacks_the_export,
}

/// A use of the library that needs an optional export.
type Capability = fn() -> Result<()>;

/// Each optional export, and a capability that needs it.
const OPTIONAL: [(&CStr, Capability); 8] = [
    (c"il2cpp_class_get_nested_types", || low_memory().map(drop)),
    (c"il2cpp_type_get_object", generic_delegate),
    (c"il2cpp_class_from_system_type", generic_delegate),
    (c"il2cpp_field_get_parent", static_event_field),
    (c"il2cpp_runtime_class_init", static_event_field),
    (c"il2cpp_class_get_static_field_data", static_event_field),
    (c"il2cpp_class_get_methods", static_event_field),
    (c"il2cpp_string_new_utf16", || Str::new("text").map(drop)),
];

fn generic_delegate() -> Result<()> {
    Test::new(|_| true).map(drop)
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

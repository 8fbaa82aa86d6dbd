//! When one of the runtime's exports throws an exception, the library returns it as an error.

use std::ffi::CString;
use std::sync::{Mutex, OnceLock};

use game::{Function, apply};
use il2cpp_delegates_fixtures::stand_ins;

use crate::support::*;

cases! {
    a_static_constructor_throws_while_a_value_is_boxed,
    any_export_that_loads_a_class_may_throw,
    a_member_is_not_looked_up_again,
}

fn a_static_constructor_throws_while_a_value_is_boxed() -> Outcome {
    let class = game::class("UnityEngine.Rendering.ScriptableRenderContext");
    if harness::is_real() && !game::has_method(class, ".cctor", 0) {
        return skip("the game's `ScriptableRenderContext` has no static constructor");
    }
    let boxed = render(ScriptableRenderContext::default());
    assert_fails(
        boxed,
        ErrorKind::Exception,
        &["TypeInitializationException"],
    );
    Ok(())
}

/// The exports that the library calls and that can throw. `string_new_utf16` throws for a bad
/// length, and all the others load classes or run managed code.
const THROWING: [&str; 22] = [
    "array_class_get",
    "array_new_full",
    "class_from_name",
    "class_from_system_type",
    "class_from_type",
    "class_get_field_from_name",
    "class_get_fields",
    "class_get_interfaces",
    "class_get_method_from_name",
    "class_get_methods",
    "class_get_nested_types",
    "class_is_assignable_from",
    "class_value_size",
    "exception_from_name_msg",
    "field_static_get_value",
    "field_static_set_value",
    "object_get_virtual_method",
    "runtime_class_init",
    "string_new_utf16",
    "type_get_name",
    "type_get_object",
    "value_box",
];

static ORIGINALS: OnceLock<[Function; THROWING.len()]> = OnceLock::new();
static EXCEPTION: OnceLock<SafePtr> = OnceLock::new();
/// How many times each export has thrown so far.
static THROWN: Mutex<Counts> = Mutex::new([0; _]);
/// For each export, how many more calls succeed before one throws. The first throw sets this to
/// `None`, which disarms every export.
static FUSES: Mutex<Option<Counts>> = Mutex::new(None);

type Counts = [usize; THROWING.len()];

/// Counts a call of the export, and returns whether that call should throw. The locks are taken
/// here so that [`fused`] has no landing pad.
#[inline(never)]
fn is_due(export: usize) -> bool {
    let burns_down = |fuses: &mut Counts| {
        fuses[export] = fuses[export].wrapping_sub(1);
        fuses[export] == usize::MAX
    };
    let throws = FUSES.lock().unwrap().take_if(burns_down).is_some();
    THROWN.lock().unwrap()[export] += usize::from(throws);
    throws
}

/// Replaces the export `THROWING[EXPORT]`. It throws when its count in [`FUSES`] runs out, and
/// otherwise calls the real export.
extern "C-unwind" fn fused<const EXPORT: usize>(a: Word, b: Word, c: Word, d: Word) -> Word {
    if is_due(EXPORT) {
        api::raise_exception(word(EXCEPTION.get().unwrap()));
    }
    apply(ORIGINALS.get().unwrap()[EXPORT], &[a, b, c, d])
}

/// Repeats `work` until a run ends without a throw, and returns that run's result. Each export
/// throws at its first call in one run, at its second call in a later run, and so on. An exception
/// that escaped from the library would reach `catch_unwind`, which aborts the process.
fn with_each_call_throwing<T>(work: impl Fn() -> Result<T>) -> Result<T> {
    let before = *THROWN.lock().unwrap();
    loop {
        let thrown = *THROWN.lock().unwrap();
        *FUSES.lock().unwrap() = Some(std::array::from_fn(|at| thrown[at] - before[at]));
        let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(&work)).unwrap();
        if FUSES.lock().unwrap().take().is_some() {
            return result;
        }
    }
}

/// Makes the library reach each export of [`THROWING`] through [`fused`].
fn install_fuses() {
    macro_rules! fused {
        ($($index:literal)*) => { [$(fused::<$index> as *mut std::ffi::c_void),*] };
    }
    let names = THROWING.map(|name| CString::new(format!("il2cpp_{name}")).unwrap());
    ORIGINALS.get_or_init(|| THROWING.map(|name| api::find(name).unwrap()));
    let resolve = move |name: &_| match names.iter().position(|it| **it == *name) {
        Some(index) => fused!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21)[index],
        None => harness::symbol(name),
    };
    // SAFETY: each replacement passes its arguments on to the export of that name.
    unsafe { use_resolver(resolve) };
    stand_ins::declare();
    EXCEPTION.get_or_init(|| game::new("System.ArgumentException"));
}

fn any_export_that_loads_a_class_may_throw() -> Outcome {
    install_fuses();
    let domain = publisher();
    let event = unity_event("UnityEvent", &[]);
    let strings: SafePtr = game::root(game::array(game::class("System.String"), &[]));
    let unity_object = game_object();
    with_each_call_throwing(|| Test::new(|_| true))?;
    with_each_call_throwing(|| step(Vector3::default())?.invoke())?;
    with_each_call_throwing(|| Str::new("text"))?;
    with_each_call_throwing(|| strings.cast::<Array<Object>>())?;
    with_each_call_throwing(|| Ok(unity_object.alive().is_some()))?;
    with_each_call_throwing(|| notify()?.subscribe(&domain, "ProcessExit").map(drop))?;
    with_each_call_throwing(|| {
        low_memory()?
            .subscribe_static::<Application>("lowMemory")
            .map(drop)
    })?;
    with_each_call_throwing(|| click()?.listen(&event).map(drop))?;
    with_each_call_throwing(|| Ok(first()? == second()?))?;
    with_each_call_throwing(|| observe(&domain)?.invoke(None, None))?;
    use_members()?;
    let raised = with_each_call_throwing(|| explode()?.invoke());
    assert_fails(raised, ErrorKind::Exception, &["boom 42"]);

    let thrown = *THROWN.lock().unwrap();
    let spared = THROWING.iter().zip(thrown).filter(|&(_, count)| count == 0);
    assert_eq!(spared.collect::<Vec<_>>(), []);
    Ok(())
}

fn use_members() -> Result<()> {
    use il2cpp_delegates::members::{Null, type_of};
    use il2cpp_delegates_fixtures::members::*;

    let error = with_each_call_throwing(|| Exception::new(Null))?;
    with_each_call_throwing(|| error.set_code_field(1))?;
    with_each_call_throwing(|| error.inner_exception())?;
    with_each_call_throwing(Exception::lock)?;
    with_each_call_throwing(WaitHandle::wait_timeout)?;
    with_each_call_throwing(|| AppDomain::set_type_resolve_in_progress(Null))?;
    with_each_call_throwing(|| Application::focus_changed().subscribe(|_| {}).map(drop))?;
    with_each_call_throwing(|| Array::<i32>::new(1))?;
    with_each_call_throwing(|| Object::boxed(1)?.unbox::<i32>())?;
    with_each_call_throwing(type_of::<Version>).map(drop)
}

fn a_member_is_not_looked_up_again() -> Outcome {
    use il2cpp_delegates::members::Null;
    use il2cpp_delegates_fixtures::members::*;

    install_fuses();
    let domain: SafePtr<AppDomain> = game::new("System.AppDomain");
    let handler = UnhandledExceptionEventHandler::new(|_, _| {})?;
    let error = ArgumentException::new("a subclass", "")?;
    let use_each_kind = || -> Result<()> {
        error.set_code_field(error.code()? + 1)?;
        error.set_inner_field(Exception::new(Null)?)?;
        Exception::set_lock(&error.inner_exception()?)?;
        Interlocked::exchange(&mut 1, 2)?;
        domain.unhandled_exception().add(&handler)?.unsubscribe()
    };
    use_each_kind()?;
    *FUSES.lock().unwrap() = Some([0; _]);
    use_each_kind()?;
    assert_eq!(*THROWN.lock().unwrap(), [0; THROWING.len()]);
    Ok(())
}

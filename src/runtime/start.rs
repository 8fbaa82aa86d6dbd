//! Finding the runtime at first use, and checking that the library can work with it.

use std::ffi::CStr;

use super::error::{Error, ErrorKind, Result, bail, missing_export};
use super::exports::{Exports, ImageRef, MethodRef};
use super::library::Library;
use super::method_info::{Layout, MethodSpec};
use super::os;
use super::state::Runtime;
use super::thread::Vm;

/// Finds and checks the runtime now, rather than at first use.
///
/// The runtime counts as ready once a call arrives on a thread that it has attached, such as the
/// game's main thread. If the mod's first real use of the library may be on a thread of its own,
/// call this function on one of the game's threads first. A Windows mod that no loader calls there can
/// use [`run_when_ready`](crate::run_when_ready).
///
/// After `il2cpp_shutdown` it fails with [`NotReady`](ErrorKind::NotReady) again. A destructor that
/// may run that late can call it to learn whether the game is still there.
pub fn init() -> Result<()> {
    Vm::enter_if_running().map(drop)
}

impl Vm {
    /// Finds the runtime and attaches the thread, if either is needed.
    #[inline]
    pub(crate) fn enter() -> Result<Self> {
        Runtime::get().map_or_else(find, Ok).map(Self::attach)
    }

    /// Like [`Self::enter`], but it also fails once the runtime has shut down.
    pub(super) fn enter_if_running() -> Result<Self> {
        if Runtime::get().is_some_and(Runtime::has_shut_down) {
            bail!(NotReady, "IL2CPP has shut down");
        }
        Self::enter()
    }
}

#[cold]
fn find() -> Result<&'static Runtime> {
    if !os::IS_SUPPORTED {
        bail!(
            Unsupported,
            "il2cpp-delegates works only in 64-bit games: on Android and Linux for ARM64 and x86-64, \
             and on Windows for x86-64"
        );
    }
    let Some(library) = Library::find() else {
        bail!(
            NotReady,
            "no IL2CPP runtime is loaded: try again later, or call `use_library` with its handle"
        );
    };
    // SAFETY: what a `Library` returns for an `il2cpp_*` name is that IL2CPP function, or null.
    let loaded = unsafe { Exports::load(|name| library.symbol(name), missing_export) };
    // The table is borrowed where it lies, because a move would copy it.
    let exports = match loaded {
        Ok(ref exports) => exports,
        Err(error) => return Err(error),
    };
    // The core library appears partway through `il2cpp_init`, so it does not prove that the runtime
    // is ready. Being on an attached thread does: until `il2cpp_init` returns, the only attached
    // thread is the one that runs it.
    let is_attached = |_: &ImageRef| (exports.thread_current)().is_some();
    let Some(corlib) = (exports.get_corlib)().filter(is_attached) else {
        bail!(
            NotReady,
            "IL2CPP is not ready: make the first call after `il2cpp_init`, on one of the \
             game's threads (`il2cpp_delegates::init()` in the mod's `load` will do)"
        );
    };
    // SAFETY: `il2cpp_init` has returned, and this thread is attached.
    let runtime = unsafe { learn(library, exports, corlib) }?;
    if !runtime.knows_heap_layout() {
        bail!(
            Unsupported,
            "this IL2CPP runtime has an unknown array layout"
        );
    }
    os::stay_loaded();
    os::look_for_heavy_fence();
    Ok(runtime.install())
}

/// Asks the runtime for its layouts, and for the classes that the library uses everywhere.
///
/// The operations of the typed handles need the finished [`Runtime`], so this function calls the
/// exports directly. Nothing can catch an exception yet either, so it asks only about classes that
/// `il2cpp_init` has loaded, for which the exports do not throw.
///
/// # Safety
///
/// `il2cpp_init` has returned, and this thread is attached.
unsafe fn learn(library: Library, exports: &Exports, corlib: ImageRef) -> Result<Runtime> {
    let unknown = || {
        Error::of(
            ErrorKind::Unsupported,
            format_args!("this game's core library has an unknown `Object`, `UInt64` or `Thread`"),
        )
    };
    // SAFETY: the caller's contract. The names end in NUL, and `Equals` returns a `bool`.
    unsafe {
        let class = |namespace: &CStr, name: &CStr| {
            exports.class_from_name.unguarded()(corlib, namespace.as_ptr(), name.as_ptr())
                .ok_or_else(unknown)
        };
        let object_class = class(c"System", c"Object")?;
        let method = |name: &CStr, count| {
            exports.class_get_method_from_name.unguarded()(object_class, name.as_ptr(), count)
                .ok_or_else(unknown)
        };
        let equals = method(c"Equals", 1)?;
        let layout = method_layout(exports, equals)?;
        let catcher = MethodSpec::with_invoker(os::invoker, method(c".ctor", 0)?);
        let thread_class = class(c"System.Threading", c"Thread")?;
        let start_argument = exports.class_get_field_from_name.unguarded()(
            thread_class,
            c"m_ThreadStartArg".as_ptr(),
        );
        let array_class = |element| exports.array_class_get.unguarded()(element, 1);
        Ok(Runtime {
            library,
            layout,
            invokers_box: layout.invokers_box(exports, equals, object_class),
            catcher: layout.encode(&catcher, object_class),
            start_argument_offset: (exports.field_get_offset)(start_argument.ok_or_else(unknown)?),
            corlib,
            object_class,
            objects_class: array_class(object_class),
            words_class: array_class(class(c"System", c"UInt64")?),
            exports: *exports,
        })
    }
}

/// Finds the layout of `MethodInfo`, or explains that it is unknown. `known` has one parameter.
fn method_layout(exports: &Exports, known: MethodRef) -> Result<Layout> {
    let offsets = Layout::measure(exports);
    if let Some(layout) = Layout::recognise(offsets, exports, known) {
        return Ok(layout);
    }
    let [name, class, result, token, flags, count] = offsets.map(usize::from);
    bail!(
        Unsupported,
        "this IL2CPP runtime has an unknown `MethodInfo` layout (name at {name}, class at {class}, \
         return type at {result}, token at {token}, flags at {flags}, parameter count at {count})"
    )
}

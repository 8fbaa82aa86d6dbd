//! The loaded IL2CPP runtime: its exports, its layouts and its threads.
//!
//! On Android the game and the mod may have unwinders of different makes. `catch.rs` explains what
//! follows from that.

mod api;
mod call;
mod cast;
mod catch;
mod frame;
mod handle;
mod layout;
mod library;
mod memory;
mod metadata;
mod os;
mod share;
pub(crate) mod thread;

pub(crate) use api::{Api, RawField, RawImage, RawType};
pub use api::{RawClass, RawMethod, RawObject};
pub use catch::catch;
pub(crate) use handle::Handle;
pub use layout::Invoker;
pub(crate) use layout::{Layout, Method, MethodBytes, entry_of};
pub use library::{use_library, use_resolver};
pub(crate) use memory::{OBJECT_HEADER, keep_alive};
pub(crate) use metadata::c_string;
pub use thread::{Attachment, Vm, attach};

use std::ffi::CStr;

use crate::error::bail;
use crate::sync::Once;
use crate::{Error, ErrorKind, Result};

/// What the library learns about the runtime at first use.
#[derive(Clone, Copy)]
pub struct Runtime {
    pub(crate) api: Api,
    pub(crate) layout: Layout,
    /// Whether an invoker returns its result in a box, or writes it to its fifth argument.
    pub(crate) invokers_box: bool,
    /// The record through which `il2cpp_runtime_invoke` catches for us.
    catcher: MethodBytes,
    /// The offset of `Thread.m_ThreadStartArg`.
    start_argument_offset: usize,
    pub(crate) corlib: RawImage,
    /// `object`
    pub(crate) object_class: RawClass,
    /// `object[]`
    pub(crate) objects_class: RawClass,
    /// `ulong[]`
    pub(crate) words_class: RawClass,
}

static RUNTIME: Once<Runtime> = Once::new();

impl Runtime {
    #[inline]
    pub(crate) fn get() -> Option<&'static Self> {
        RUNTIME.get()
    }

    /// For code that has a managed object in hand, which shows that the runtime was found.
    #[inline]
    pub(crate) fn found() -> &'static Self {
        RUNTIME.get().expect("a managed object implies a runtime")
    }

    /// The runtime, if it has been found and has not shut down.
    #[inline]
    pub(crate) fn running() -> Option<&'static Self> {
        Self::get().filter(|runtime| !runtime.has_shut_down())
    }

    /// `il2cpp_shutdown` ends by clearing the collector's variables, the heap's size among them.
    #[inline]
    fn has_shut_down(&self) -> bool {
        self.api
            .gc_get_heap_size
            .is_some_and(|heap_size| heap_size() == 0)
    }

    #[cold]
    fn find() -> Result<&'static Self> {
        let api = library::load()?;
        // The core library appears partway through `il2cpp_init`, so it proves nothing. An
        // attached thread does: until then, the only one is busy initialising.
        let Some(corlib) = (api.get_corlib)().filter(|_| (api.thread_current)().is_some()) else {
            bail!(
                NotReady,
                "IL2CPP is not ready: make the first call after `il2cpp_init`, on one of the \
                 game's threads (`il2cpp_delegates::init()` in the mod's `load` will do)"
            );
        };
        // SAFETY: `il2cpp_init` has returned, and this thread is attached.
        let runtime = unsafe { Self::learn(api, corlib) }?;
        if !runtime.knows_heap_layout() {
            bail!(
                Unsupported,
                "this IL2CPP runtime has an unknown array layout"
            );
        }
        os::stay_loaded();
        Ok(RUNTIME.set_with(|| runtime))
    }

    /// Nothing can catch an exception yet, so this asks only about classes that `il2cpp_init` has
    /// loaded, for which the exports do not throw.
    ///
    /// # Safety
    ///
    /// `il2cpp_init` has returned, and this thread is attached.
    unsafe fn learn(api: Api, corlib: RawImage) -> Result<Self> {
        let unknown = || {
            Error::of(
                ErrorKind::Unsupported,
                format_args!(
                    "this game's core library has an unknown `Object`, `UInt64` or `Thread`"
                ),
            )
        };
        // SAFETY: the caller's contract, and the names are terminated. `Equals` returns a `bool`.
        unsafe {
            let class = |namespace: &CStr, name: &CStr| {
                api.class_from_name.unguarded()(corlib, namespace.as_ptr(), name.as_ptr())
                    .ok_or_else(unknown)
            };
            let object_class = class(c"System", c"Object")?;
            let method = |name: &CStr, count| {
                api.class_get_method_from_name.unguarded()(object_class, name.as_ptr(), count)
                    .ok_or_else(unknown)
            };
            let equals = method(c"Equals", 1)?;
            let layout = Layout::probe(&api, equals)?;
            let catcher = Method::with_invoker(frame::invoker, method(c".ctor", 0)?);
            let thread_class = class(c"System.Threading", c"Thread")?;
            let start_argument = api.class_get_field_from_name.unguarded()(
                thread_class,
                c"m_ThreadStartArg".as_ptr(),
            );
            let array_class = |element| api.array_class_get.unguarded()(element, 1);
            Ok(Self {
                layout,
                invokers_box: layout.invokers_box(&api, equals, object_class),
                catcher: layout.encode(&catcher, object_class),
                start_argument_offset: (api.field_get_offset)(start_argument.ok_or_else(unknown)?),
                corlib,
                object_class,
                objects_class: array_class(object_class),
                words_class: array_class(class(c"System", c"UInt64")?),
                api,
            })
        }
    }
}

/// Finds and checks the runtime now, rather than at first use.
///
/// The runtime counts as ready once a call arrives on a thread that it has attached, such as the
/// game's main thread. Call this there if the mod's first real use may be on a thread of its own.
///
/// It fails with [`NotReady`](ErrorKind::NotReady) again after `il2cpp_shutdown`, so a destructor
/// that may run that late can ask it whether the game is still there.
pub fn init() -> Result<()> {
    Vm::enter_if_running().map(drop)
}

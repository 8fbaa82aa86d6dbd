//! The loaded IL2CPP runtime: its exports, its layouts and its threads.

mod api;
mod call;
mod handle;
mod layout;
mod library;
mod memory;
mod metadata;
pub(crate) mod thread;

pub(crate) use api::{Api, RawField, RawImage, RawType};
pub use api::{RawClass, RawMethod, RawObject};
pub use call::catch;
pub(crate) use handle::Handle;
pub use layout::Invoker;
pub(crate) use layout::{Layout, Method, MethodBytes, entry_of};
pub use library::{use_library, use_resolver};
pub(crate) use memory::{OBJECT_HEADER, keep_alive};
pub(crate) use metadata::c_string;
pub(crate) use thread::Vm;
pub use thread::{Attachment, attach};

use crate::Result;
use crate::error::bail;
use crate::sync::Once;

/// What the library learns about the runtime at first use.
#[derive(Clone, Copy)]
pub(crate) struct Runtime {
    pub(crate) api: Api,
    pub(crate) layout: Layout,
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
        let object_class = api.core_class(c"System", c"Object")?;
        let runtime = Self {
            layout: Layout::probe(&api, api.needed_method(object_class, c"Equals", 1)?)?,
            corlib,
            object_class,
            objects_class: (api.array_class_get)(object_class, 1),
            words_class: (api.array_class_get)(api.core_class(c"System", c"UInt64")?, 1),
            api,
        };
        if !runtime.knows_heap_layout() {
            bail!(
                Unsupported,
                "this IL2CPP runtime has an unknown array layout"
            );
        }
        library::stay_loaded();
        Ok(RUNTIME.set_with(|| runtime))
    }
}

/// Finds and checks the runtime now, rather than at first use.
///
/// The runtime counts as ready once a call arrives on a thread that it has attached, such as the
/// game's main thread. Call this there if the mod's first real use may be on a thread of its own.
pub fn init() -> Result<()> {
    Vm::enter().map(drop)
}

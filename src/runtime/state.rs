//! What the library has learnt about the game's runtime. [`start`](super::start) fills it in once.

use il2cpp_delegates_abi::convention::Platform;

use super::exports::{ClassRef, Exports, ImageRef};
use super::library::Library;
use super::method_info::{Layout, MethodBytes, MethodSpec};
use super::os;
use crate::sync::Once;

/// The game's IL2CPP runtime, found and checked.
#[derive(Clone, Copy)]
pub struct Runtime {
    pub(super) exports: Exports,
    pub(super) library: Library,
    pub(super) layout: Layout,
    /// Whether an invoker returns its result in a box, rather than write it to its fifth argument.
    pub(crate) invokers_box: bool,
    /// The record through which `il2cpp_runtime_invoke` catches exceptions for us.
    pub(super) catcher: MethodBytes,
    /// The offset of the field `Thread.m_ThreadStartArg`.
    pub(super) start_argument_offset: usize,
    /// The core library, which holds the namespace `System`.
    pub(crate) corlib: ImageRef,
    /// The class `object`.
    pub(crate) object_class: ClassRef,
    /// The class `object[]`.
    pub(crate) objects_class: ClassRef,
    /// The class `ulong[]`.
    pub(crate) words_class: ClassRef,
}

static RUNTIME: Once<Runtime> = Once::new();

impl Runtime {
    /// Makes this the runtime that the library uses, unless another thread got there first.
    pub(super) fn install(self) -> &'static Self {
        RUNTIME.set_with(|| self)
    }

    /// Returns the runtime, if it has been found.
    #[inline]
    pub(crate) fn get() -> Option<&'static Self> {
        RUNTIME.get()
    }

    /// Returns the runtime to code that holds a managed object or a metadata handle. Such code can
    /// run only after the runtime has been found.
    #[inline]
    pub(crate) fn found() -> &'static Self {
        // This cannot unwind, so the callers need no landing pad for it.
        #[cold]
        #[inline(never)]
        extern "C" fn missing() -> ! {
            unreachable!("a managed object implies a runtime")
        }
        RUNTIME.get().unwrap_or_else(|| missing())
    }

    /// Returns the runtime, if it has been found and has not shut down.
    #[inline]
    pub(crate) fn running() -> Option<&'static Self> {
        Self::get().filter(|runtime| !runtime.has_shut_down())
    }

    /// Whether `il2cpp_shutdown` has finished. Its last step clears the collector's variables, so
    /// the heap's size reads as zero afterwards. A runtime whose threads the system has killed counts
    /// as shut down too.
    #[inline]
    pub(super) fn has_shut_down(&self) -> bool {
        os::is_process_ending()
            || self
                .exports
                .gc_get_heap_size
                .is_some_and(|heap_size| heap_size() == 0)
    }

    /// Whether a method can be called without boxing its result, as it can from Unity 2021.2.
    #[inline]
    pub(crate) fn can_skip_boxing(&self) -> bool {
        self.layout == Layout::ThreePointers && !self.invokers_box
    }

    /// Writes a `MethodInfo` for one of our functions, in this runtime's layout.
    pub(crate) fn method_info(&self, method: &MethodSpec) -> MethodBytes {
        // Reflection needs a declaring class, and `BeginInvoke` crashes if that is the delegate's.
        let mut bytes = self.layout.encode(method, self.object_class);
        if Platform::CURRENT.is_some_and(Platform::has_four_argument_registers) && self.invokers_box
        {
            self.layout.drop_fifth_argument(&mut bytes);
        }
        bytes
    }
}

//! The exports for start-up and shutdown, assemblies, threads, calls and exceptions.

use std::collections::BTreeMap;
use std::ffi::{c_char, c_void};
use std::ptr;

use parking_lot::Mutex;

use super::text::Text;
use crate::managed;
use crate::vm::call::Args;
use crate::vm::class::Image;
use crate::vm::exception::{self, Exception};
use crate::vm::method::Method;
use crate::vm::object::{self, Obj};
use crate::vm::registry::{self, known};
use crate::vm::{crash, gc, lifecycle, phase};

pub extern "C" fn init(_domain_name: *const c_char) -> i32 {
    lifecycle::init(managed::define_all);
    1
}

pub extern "C" fn shutdown() {
    lifecycle::shutdown();
}

/// Does nothing, because the host reads no files.
pub extern "C" fn set_data_dir(_: *const c_char) {}

pub extern "C" fn get_corlib() -> Option<&'static Image> {
    phase::has_begun().then(|| known!("System.Object").image)
}

pub unsafe extern "C" fn free(block: *mut c_void) {
    // SAFETY: every block that the C API gives its caller to free comes from `malloc`.
    unsafe { libc::free(block) }
}

pub extern "C" fn domain_get() -> *const u8 {
    static DOMAIN: u8 = 0;
    phase::require_running();
    &DOMAIN
}

pub extern "C" fn domain_get_assemblies(
    _domain: *const u8,
    count: &mut usize,
) -> *const &'static Image {
    phase::require_running();
    let images = registry::images();
    *count = images.len();
    images.as_ptr()
}

pub extern "C" fn assembly_get_image(assembly: &Image) -> &Image {
    assembly
}

pub extern "C" fn image_get_name(image: &Image) -> *const c_char {
    image.file_name.as_ptr()
}

pub extern "C" fn thread_current() -> Option<Obj> {
    lifecycle::current_thread()
}

pub extern "C" fn thread_attach(_domain: *const u8) -> Obj {
    lifecycle::attach()
}

pub extern "C" fn thread_detach(thread: Obj) {
    lifecycle::detach(thread);
}

/// The addresses of the engine's functions, by name. The host itself registers none.
static INTERNAL_CALLS: Mutex<BTreeMap<Vec<u8>, usize>> = Mutex::new(BTreeMap::new());

pub extern "C" fn add_internal_call(name: Text, function: usize) {
    INTERNAL_CALLS
        .lock()
        .insert(name.get().to_bytes().into(), function);
}

/// Like IL2CPP, this tries the name without its parameter list if nothing has the whole name.
pub extern "C" fn resolve_icall(name: Text) -> usize {
    let name = name.get().to_bytes();
    let short = name.split(|&it| it == b'(').next().unwrap_or(name);
    let all = INTERNAL_CALLS.lock();
    all.get(name).or(all.get(short)).copied().unwrap_or(0)
}

pub unsafe extern "C-unwind" fn runtime_invoke(
    method: Method,
    this: Option<Obj>,
    args: Args,
    thrown: *mut Option<Obj>,
) -> Option<Obj> {
    phase::require_running();
    // SAFETY: the C API requires `this` and the arguments to match the method's signature.
    let outcome = exception::catch(|| unsafe {
        if method.is_static() {
            object::run_static_constructor(method.class());
        }
        method.call_boxed(this, args)
    });
    if !thrown.is_null() {
        let exception = outcome.err().map_or(ptr::null_mut(), |it| it.address());
        // SAFETY: the caller gave this place for the exception.
        unsafe { gc::store(thrown.cast(), exception) };
    }
    outcome.unwrap_or(None)
}

pub extern "C-unwind" fn raise_exception(exception: Obj) -> ! {
    exception::raise(exception)
}

pub extern "C" fn exception_from_name_msg(
    image: &Image,
    namespace: Text,
    name: Text,
    message: Option<Text>,
) -> &'static Exception {
    let class = registry::find(image, namespace.get(), name.get())
        .unwrap_or_else(|| crash(&format!("there is no exception {:?}", name.get())));
    let message = message.as_ref().map(Text::get).unwrap_or_default();
    Exception::new(class, &message.to_string_lossy())
}

/// Writes the exception's class and message to `buffer`. Like `strncpy`, this leaves no terminator
/// if the text fills the buffer.
pub unsafe extern "C" fn format_exception(exception: &Exception, buffer: *mut c_char, size: i32) {
    let text = exception.describe() + "\0";
    // SAFETY: the caller's buffer has that size, and the text has a terminator.
    unsafe { libc::strncpy(buffer, text.as_ptr().cast(), size as usize) };
}

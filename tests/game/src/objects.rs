//! Making managed objects, and reading their fields.

use std::ffi::c_void;

use il2cpp_delegates::{AsLocal, Class, SafePtr};

use crate::api;
use crate::classes::{class, field};
use crate::memory::{Word, peek};

/// The size of an object's header, which holds its class and its monitor.
pub const HEADER: usize = 2 * size_of::<Word>();

/// An array's header also holds its bounds and its length.
const ARRAY_HEADER: usize = HEADER + 2 * size_of::<Word>();

/// Returns the address of an object that the library holds, or 0 for null.
pub fn word(object: impl AsLocal) -> Word {
    object
        .as_local()
        .map_or(0, |object| object.as_ptr() as Word)
}

/// Gives an object to the library, which checks its class and roots it.
pub fn root<T: Class>(object: Word) -> SafePtr<T> {
    // SAFETY: the test passes 0 or a live object; see the crate's documentation.
    unsafe { SafePtr::from_raw(object as *mut c_void) }.unwrap()
}

/// Makes and roots a zeroed object of the named class, without running a constructor.
pub fn new<T: Class>(full_name: &str) -> SafePtr<T> {
    root(api::object_new(class(full_name)))
}

/// Makes a string.
pub fn string(text: &str) -> Word {
    let units: Vec<_> = text.encode_utf16().collect();
    api::string_new_utf16(units.as_ptr(), units.len() as i32)
}

/// Makes an array of references.
pub fn array(element_class: Word, elements: &[Word]) -> Word {
    let array = api::array_new(element_class, elements.len());
    for (index, &value) in elements.iter().enumerate() {
        api::gc_wbarrier_set_field(array, element(array, index), value);
    }
    array
}

/// Returns the address of an element of an array, if each element is the size of a word.
#[inline]
pub fn element(array: Word, index: usize) -> Word {
    array + ARRAY_HEADER + size_of::<Word>() * index
}

/// Reads the value in a box.
pub fn unbox<T: Copy>(boxed: Word) -> T {
    peek(api::object_unbox(boxed))
}

/// Reads a field of an object.
#[track_caller]
pub fn read_field<T: Copy>(object: Word, name: &str) -> T {
    peek(field(api::object_get_class(object), object, name))
}

/// Returns a delegate's target, or 0.
pub fn target_of(delegate: Word) -> Word {
    read_field(delegate, "m_target")
}

/// Returns a delegate's `MethodInfo`. In a delegate that the library made, that is a record.
pub fn record_of(delegate: Word) -> Word {
    read_field(delegate, "method")
}

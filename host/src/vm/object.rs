//! Objects, strings, arrays and boxes, laid out as in IL2CPP.
//!
//! References to these types are declared `'static`, but the collector does not know about Rust's
//! lifetimes. A local reference is valid only while it is on the stack of an attached thread.

use std::cell::UnsafeCell;
use std::ptr::{self, NonNull};
use std::slice;
use std::sync::atomic::{AtomicPtr, Ordering};

use super::class::{Cls, HEADER};
use super::registry::{array_of, known};
use super::{crash, exception, gc, phase};

pub type Obj = &'static Object;

#[repr(C)]
pub struct Object {
    pub class: Cls,
    /// The host never uses the monitor. The `UnsafeCell` tells the compiler that the memory behind
    /// a `&Object` may change.
    monitor: UnsafeCell<usize>,
}

// SAFETY: nothing touches the monitor.
unsafe impl Sync for Object {}

impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl Object {
    pub fn new(class: Cls) -> Obj {
        unsafe extern "C" fn finalize(block: *mut u8, _: *mut u8) {
            // SAFETY: this function is registered only for objects.
            let object: Obj = unsafe { &*block.cast() };
            if let Some(finalizer) = object.class.shape().finalizer {
                // SAFETY: `Finalize` takes no arguments.
                let call = || unsafe { finalizer.call_boxed(Some(object), ptr::null_mut()) };
                // IL2CPP logs an exception from a finalizer and carries on.
                let _ = exception::catch(call);
            }
        }

        run_static_constructor(class);
        let shape = class.shape();
        let is_traced = shape.holds_references || class.fix_declared_end() > 0;
        let object = Self::allocate(class, Self::size(class), is_traced);
        if shape.finalizer.is_some() {
            // SAFETY: an object starts a block, and `finalize` expects an object.
            unsafe { gc::finalize_with(object.address(), finalize) };
        }
        object
    }

    /// Allocates an object that is never collected.
    pub fn new_fixed(class: Cls) -> Obj {
        Self::place(gc::allocate_fixed(Self::size(class)), class)
    }

    /// Allocates an ordinary object. Unlike [`new`](Self::new), this works during `il2cpp_init`.
    pub fn new_early(class: Cls) -> Obj {
        Self::place(gc::allocate(Self::size(class), true), class)
    }

    fn size(class: Cls) -> usize {
        class.shape().instance_size.max(class.fix_declared_end())
    }

    fn allocate(class: Cls, size: usize, traced: bool) -> Obj {
        phase::require_running();
        Self::place(gc::allocate(size, traced), class)
    }

    fn place(block: NonNull<u8>, class: Cls) -> Obj {
        // SAFETY: the block is new, zeroed and no smaller than a header.
        unsafe {
            block.cast().write(class);
            block.cast().as_ref()
        }
    }

    pub fn address(&self) -> *mut u8 {
        ptr::from_ref(self).cast_mut().cast()
    }

    /// Returns the address after the header, where the fields or a boxed value begin.
    pub fn data(&self) -> *mut u8 {
        self.address().wrapping_add(HEADER)
    }

    /// # Safety
    ///
    /// `T` must be the layout of the object's class or of one of its parents.
    pub unsafe fn cast<T>(&self) -> &'static T {
        // SAFETY: the caller guarantees that the object has the layout `T`.
        unsafe { &*self.address().cast() }
    }
}

/// Imitates the class's static constructor. In the host, all that one can do is throw.
pub fn run_static_constructor(class: Cls) {
    if class.shape().static_constructor_throws {
        let name = &class.full_name;
        let message = format!("The type initializer for '{name}' threw an exception.");
        exception::throw("System.TypeInitializationException", &message);
    }
}

/// A field or an array element that holds a reference. Every store goes through the write barrier.
#[repr(transparent)]
pub struct Reference<T = Object>(AtomicPtr<T>);

impl<T: 'static> Reference<T> {
    /// # Safety
    ///
    /// `place` must hold a reference to a `T`, or null.
    pub unsafe fn at(place: *mut u8) -> &'static Self {
        // SAFETY: the caller guarantees that `place` holds a reference.
        unsafe { &*place.cast() }
    }

    pub fn get(&self) -> Option<&'static T> {
        // SAFETY: a `Reference` holds null or an object, which it keeps alive.
        unsafe { self.0.load(Ordering::Acquire).as_ref() }
    }

    pub fn set(&self, value: Option<&T>) {
        self.0.store(Self::raw(value), Ordering::Release);
        self.barrier(value);
    }

    /// Stores `value` if the current value is `expected`. Returns the previous value either way.
    pub fn compare_exchange(&self, value: Option<&T>, expected: Option<&T>) -> Option<&'static T> {
        let new = Self::raw(value);
        let old = Self::raw(expected);
        let (Ok(held) | Err(held)) =
            self.0
                .compare_exchange(old, new, Ordering::SeqCst, Ordering::SeqCst);
        self.barrier(value);
        // SAFETY: as in `get`.
        unsafe { held.as_ref() }
    }

    /// Replaces the value atomically.
    pub fn update(&self, change: impl Fn(Option<&'static T>) -> Option<&'static T>) {
        loop {
            let old = self.get();
            if Self::raw(self.compare_exchange(change(old), old)) == Self::raw(old) {
                return;
            }
        }
    }

    fn barrier(&self, value: Option<&T>) {
        gc::dirty(self.0.as_ptr().cast());
        // Keep `value` on the stack until the page is marked dirty. Before that, an incremental
        // collection can find it nowhere else.
        std::hint::black_box(value);
    }

    fn raw(value: Option<&T>) -> *mut T {
        value.map_or(ptr::null_mut(), |value| ptr::from_ref(value).cast_mut())
    }
}

#[repr(C)]
pub struct Str {
    pub object: Object,
    length: i32,
    units: [u16; 0],
}

impl Str {
    pub fn new(text: &str) -> &'static Self {
        Self::from_utf16(&text.encode_utf16().collect::<Vec<_>>())
    }

    pub fn from_utf16(units: &[u16]) -> &'static Self {
        let size = size_of::<Self>() + size_of_val(units);
        let string = Object::allocate(known!("System.String"), size, false)
            .address()
            .cast::<Self>();
        // SAFETY: the object is new, and has room for the units and a terminator.
        unsafe {
            (*string).length = units.len() as i32;
            let start = (&raw mut (*string).units).cast::<u16>();
            start.copy_from_nonoverlapping(units.as_ptr(), units.len());
            &*string
        }
    }

    pub fn units(&self) -> &[u16] {
        // SAFETY: `length` code units follow the header, and a string never changes.
        unsafe { slice::from_raw_parts(self.units.as_ptr(), self.length as usize) }
    }
}

/// An array. If its elements are references, `T` is the layout of the objects that they refer to.
#[repr(C)]
pub struct Array<T = Object> {
    pub object: Object,
    bounds: *const Bounds,
    pub length: usize,
    items: [Reference<T>; 0],
}

#[repr(C)]
struct Bounds {
    length: usize,
    lower: i32,
}

impl<T: 'static> Array<T> {
    /// Allocates an array whose class is `class`, with a length and a lower bound for each
    /// dimension.
    pub fn new(class: Cls, lengths: &[usize], lower_bounds: Option<&[usize]>) -> &'static Self {
        let element = class
            .shape()
            .element
            .filter(|_| class.shape().rank == lengths.len());
        let element = element.unwrap_or_else(|| crash("an array's class has another rank"));
        let length = lengths
            .iter()
            .try_fold(1, |all: usize, it| all.checked_mul(*it));
        let Some(length) = length.filter(|&length| length <= i32::MAX as usize) else {
            exception::throw("System.OverflowException", "The array is too long.");
        };
        let end = (size_of::<Self>() + length * element.size()).next_multiple_of(8);
        let dimensions = if lengths.len() > 1 { lengths } else { &[] };
        let size = end + dimensions.len() * size_of::<Bounds>();
        let array = Object::allocate(class, size, element.is_traced())
            .address()
            .cast::<Self>();
        // SAFETY: the object is new, and has room for the bounds after its elements.
        unsafe {
            (*array).length = length;
            let bounds = array.byte_add(end).cast::<Bounds>();
            for (index, &length) in dimensions.iter().enumerate() {
                let lower = lower_bounds.map_or(0, |all| all[index] as i32);
                bounds.add(index).write(Bounds { length, lower });
                (*array).bounds = bounds;
            }
            &*array
        }
    }

    /// Allocates an array of references. `items` may itself allocate, because each item goes
    /// straight into the array and is never held where the collector cannot see it.
    pub fn of(element: Cls, items: impl Iterator<Item = &'static T> + Clone) -> &'static Self {
        let array = Self::new(array_of(element, 1), &[items.clone().count()], None);
        for (place, item) in array.elements().iter().zip(items) {
            place.set(Some(item));
        }
        array
    }

    pub fn data(&self) -> *mut u8 {
        self.items.as_ptr().cast_mut().cast()
    }

    /// The elements of an array of references.
    pub fn elements(&self) -> &[Reference<T>] {
        if !self
            .object
            .class
            .shape()
            .element
            .is_some_and(|it| it.is_reference())
        {
            crash("an array of references was expected");
        }
        // SAFETY: the elements are references, and there are `length` of them.
        unsafe { slice::from_raw_parts(self.items.as_ptr(), self.length) }
    }
}

/// A field that holds the items of a list, which is changed in place. The caller locks the list.
impl<T: 'static> Reference<Array<T>> {
    /// The list's slots, of which any may be empty.
    pub fn slots(&self) -> &'static [Reference<T>] {
        self.get().map_or(&[], Array::elements)
    }

    /// Stores `item` at `index`, after moving the items to a larger array if that is needed.
    pub fn put(&self, index: usize, item: &T) {
        let old = self.slots();
        if index >= old.len() {
            let larger = Array::new(array_of(known!("System.Object"), 1), &[2 * index + 1], None);
            // The conservative collector may keep the old array, which must then keep no item alive.
            for (to, from) in larger.elements().iter().zip(old) {
                to.set(from.get());
                from.set(None);
            }
            self.set(Some(larger));
        }
        self.slots()[index].set(Some(item));
    }
}

/// Returns the offsets of a `Nullable`'s flag and of its value.
fn nullable_offsets(class: Cls) -> (usize, usize) {
    let offset = |is_value: bool| {
        let mut fields = class.shape().fields.iter();
        let field = fields.find(|field| (*field.name == *c"value") == is_value);
        field.expect("a Nullable has two fields").offset - HEADER
    };
    (offset(false), offset(true))
}

/// Boxes the value of the type `class` at `value`. A reference is returned as it is. A `Nullable`
/// becomes null if it is empty, and otherwise the box of the value inside it.
///
/// # Safety
///
/// `value` must point to a value of that class.
pub unsafe fn boxed(class: Cls, value: *const u8) -> Option<Obj> {
    // SAFETY: every read is inside the value, and the write inside a new box of its class.
    unsafe {
        if let Some(inner) = class.nullable_value() {
            let (flag, offset) = nullable_offsets(class);
            return if *value.add(flag) == 0 {
                None
            } else {
                boxed(inner, value.add(offset))
            };
        }
        if !class.is_value_type() {
            return value.cast::<Option<Obj>>().read_unaligned();
        }
        let object = Object::new(class);
        object.data().copy_from_nonoverlapping(value, class.size());
        gc::dirty(object.address());
        std::hint::black_box(value);
        Some(object)
    }
}

/// The inverse of [`boxed`].
///
/// # Safety
///
/// `place` must have room for a value of that class. If the class holds references, `place` must be
/// on the stack, because this function runs no write barrier.
pub unsafe fn unbox(class: Cls, object: Option<Obj>, place: *mut u8) {
    // SAFETY: every write is inside the place, and the read inside a box of the right class.
    unsafe {
        if let Some(inner) = class.nullable_value() {
            let (flag, offset) = nullable_offsets(class);
            place.write_bytes(0, class.size());
            if object.is_some() {
                place.add(flag).write(1);
                unbox(inner, object, place.add(offset));
            }
        } else if !class.is_value_type() {
            place.cast::<Option<Obj>>().write_unaligned(object);
        } else if let Some(object) = object.filter(|object| object.class == class) {
            place.copy_from_nonoverlapping(object.data(), class.size());
        } else {
            crash(&format!("a boxed {} was expected", class.full_name));
        }
    }
}

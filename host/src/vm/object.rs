//! Objects, strings, arrays and boxes, laid out as in IL2CPP.
//!
//! A reference to one is `'static` in name only: it is good while it is on an attached thread's stack.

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
    /// Unused; the cell tells the compiler that what follows the header may change.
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
        let object = Self::allocate(class, shape.instance_size, shape.holds_references);
        if shape.finalizer.is_some() {
            // SAFETY: an object starts a block, and `finalize` expects an object.
            unsafe { gc::finalize_with(object.address(), finalize) };
        }
        object
    }

    /// An object that is never collected.
    pub fn new_fixed(class: Cls) -> Obj {
        Self::place(gc::allocate_fixed(class.shape().instance_size), class)
    }

    /// An ordinary object, which may be made while `il2cpp_init` is still running.
    pub fn new_early(class: Cls) -> Obj {
        Self::place(gc::allocate(class.shape().instance_size, true), class)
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

    /// Where the fields, or a boxed value, begin.
    pub fn data(&self) -> *mut u8 {
        self.address().wrapping_add(HEADER)
    }

    /// # Safety
    ///
    /// `T` must be the layout of the object's class or of one of its parents.
    pub unsafe fn cast<T>(&self) -> &'static T {
        // SAFETY: the caller vouches for the layout.
        unsafe { &*self.address().cast() }
    }
}

/// Throws if the class's static constructor would. No class of the host has one that does more.
pub fn run_static_constructor(class: Cls) {
    if class.shape().static_constructor_throws {
        let name = &class.full_name;
        let message = format!("The type initializer for '{name}' threw an exception.");
        exception::throw("System.TypeInitializationException", &message);
    }
}

/// A field or an element that holds a reference. Stores pass the write barrier.
#[repr(transparent)]
pub struct Reference<T = Object>(AtomicPtr<T>);

impl<T: 'static> Reference<T> {
    /// # Safety
    ///
    /// `place` must hold a reference to a `T`, or null.
    pub unsafe fn at(place: *mut u8) -> &'static Self {
        // SAFETY: the caller vouches for the place.
        unsafe { &*place.cast() }
    }

    pub fn get(&self) -> Option<&'static T> {
        // SAFETY: a slot holds null or an object, which it keeps alive.
        unsafe { self.0.load(Ordering::Acquire).as_ref() }
    }

    pub fn set(&self, value: Option<&T>) {
        self.0.store(Self::raw(value), Ordering::Release);
        self.barrier(value);
    }

    /// Stores `value` if the slot holds `expected`, and returns what it held.
    pub fn compare_exchange(&self, value: Option<&T>, expected: Option<&T>) -> Option<&'static T> {
        let (new, old) = (Self::raw(value), Self::raw(expected));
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
        // Until the page is dirty, only the stack shows the value to the collector.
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
        // SAFETY: that many units follow, and never change.
        unsafe { slice::from_raw_parts(self.units.as_ptr(), self.length as usize) }
    }
}

/// An array. `T` is the layout of its elements, where they are references.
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
    /// An array of `class`, with a length and a lower bound for each dimension.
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

    /// An array of references. `items` may allocate, as nothing is kept off the stack.
    pub fn of(element: Cls, items: impl Iterator<Item = &'static T> + Clone) -> &'static Self {
        let array = Self::new(array_of(element, 1), &[items.clone().count()], None);
        for (slot, item) in array.elements().iter().zip(items) {
            slot.set(Some(item));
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

/// Where a `Nullable` keeps its flag and its value.
fn nullable_offsets(class: Cls) -> (usize, usize) {
    let offset = |is_value: bool| {
        let mut fields = class.shape().fields.iter();
        let field = fields.find(|field| (*field.name == *c"value") == is_value);
        field.expect("a Nullable has two fields").offset - HEADER
    };
    (offset(false), offset(true))
}

/// Boxes the `class` at `value`. A reference is itself, and a `Nullable` is null or its value's box.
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
/// `place` must have room for a value of that class, and be on the stack if that holds references.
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

//! Finds room for the fields that `delegates.toml` declares, and finds a field's value.
//!
//! A declared instance field lies beyond the [`ROOM`] that an open class has. No two of them have the
//! same offset, even in unrelated classes, so any class can still be made to derive from any other.
//! An object reaches as far as the last such field of its class and its supertypes. That size is fixed
//! when the class's first object is made.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::class::{Class, Cls, Field, FieldKind, ROOM, STATIC_ROOM};
use super::{crash, gc, lock};

/// The classes whose objects have a fixed size.
static FIXED: Mutex<Vec<Cls>> = Mutex::new(Vec::new());

impl Class {
    /// Returns where the declared fields of an object of this class end, or 0 if there are none. From
    /// the first call on, the answer cannot grow.
    pub fn fix_declared_end(&'static self) -> usize {
        if let Some(&end) = self.fixed_end.get() {
            return end;
        }
        let _lock = lock();
        *self.fixed_end.get_or_init(|| {
            FIXED.lock().push(self);
            self.declared_end()
        })
    }

    /// Returns where the declared fields of this class and its supertypes end.
    pub fn declared_end(&'static self) -> usize {
        let fields = self
            .supertypes()
            .into_iter()
            .flat_map(|it| &it.shape().fields);
        let declared =
            fields.filter(|it| !it.is_static && it.offset >= ROOM && !it.owner.is_value_type());
        declared
            .map(|it| it.offset + it.class.size())
            .max()
            .unwrap_or(0)
    }

    /// Returns this class or a subclass, if it has objects that end before `end`.
    pub fn with_smaller_objects(&'static self, end: usize) -> Option<Cls> {
        let is_smaller = |it: &Cls| it.fixed_end.get() < Some(&end) && self.is_assignable_from(it);
        FIXED.lock().iter().copied().find(is_smaller)
    }

    /// Adds a declared field. The error says why there is no room for it.
    pub fn declare_field(
        &'static self,
        class: Cls,
        name: &str,
        is_static: bool,
    ) -> Result<&'static Field, String> {
        static NEXT: AtomicUsize = AtomicUsize::new(ROOM);

        let _lock = lock();
        let size = class.size().next_multiple_of(size_of::<usize>());
        let offset = if is_static {
            let statics = self.shape().fields.iter().filter(|it| it.is_static);
            let end = statics
                .map(|it| it.offset + it.class.size())
                .fold(ROOM, usize::max);
            let offset = end.next_multiple_of(size_of::<usize>());
            if offset + size > STATIC_ROOM {
                return Err(format!(
                    "its static fields take more than {STATIC_ROOM} bytes"
                ));
            }
            offset
        } else {
            let offset = NEXT.fetch_add(size, Ordering::Relaxed);
            if let Some(class) = self.with_smaller_objects(offset + size) {
                return Err(format!("objects of `{}` exist already", class.full_name));
            }
            offset
        };
        Ok(self.add_field(class, name, offset, is_static))
    }
}

impl Field {
    /// Returns the address of this field's value. `object` is the address of an object, or `None` for a
    /// static field.
    pub fn place(&'static self, object: Option<(*mut u8, Cls)>) -> *mut u8 {
        thread_local! {
            static THREAD_STATICS: RefCell<HashMap<*const Field, *mut u8>> = RefCell::default();
        }
        let base = match object {
            Some((address, class)) if !self.is_static && self.owner.is_assignable_from(class) => {
                address
            }
            None if self.kind == FieldKind::ThreadStatic => {
                let allocate = || gc::allocate_fixed(self.class.size()).as_ptr();
                return THREAD_STATICS.with_borrow_mut(|all| {
                    *all.entry(ptr::from_ref(self)).or_insert_with(allocate)
                });
            }
            None if self.is_static => self.owner.initialize(),
            _ => crash(&format!("{:?} is not a field of that object", self.name)),
        };
        base.wrapping_add(self.offset)
    }

    /// Copies a value into this field's `place`, with the write barrier.
    ///
    /// # Safety
    ///
    /// `place` must come from [`Self::place`], and `value` must point to a value of the field's type.
    pub unsafe fn write(&self, place: *mut u8, value: *const u8) {
        let size = self.class.size();
        // SAFETY: the caller guarantees both blocks. A value with references is whole, aligned words.
        unsafe {
            if !self.class.is_traced() {
                return place.copy_from(value, size);
            }
            for offset in (0..size).step_by(size_of::<usize>()) {
                gc::store(
                    place.add(offset),
                    value.add(offset).cast::<*const u8>().read_unaligned(),
                );
            }
        }
    }
}

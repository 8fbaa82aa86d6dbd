//! GC handles. A handle is a 32-bit number up to Unity 2022, and the address of its entry in Unity
//! 6.
//!
//! A freed handle is reused at once.

use std::ptr;

use parking_lot::Mutex;

use super::object::{Obj, Object};
use super::{crash, gc, phase};
use crate::settings::{Era, era};

const PAGE: usize = 256;

#[repr(C)]
struct Entry {
    /// The object's address. A weak entry stores it with the bits inverted, so that the collector
    /// does not take it for a pointer.
    word: usize,
    number: u32,
    in_use: bool,
    weak: bool,
}

/// The addresses of the entries. Entry number `n` is at `all[n - 1]`.
struct Table {
    all: Vec<usize>,
    free: Vec<usize>,
}

static TABLE: Mutex<Table> = Mutex::new(Table {
    all: Vec::new(),
    free: Vec::new(),
});

impl Table {
    fn take(&mut self) -> *mut Entry {
        loop {
            if let Some(address) = self.free.pop() {
                return ptr::with_exposed_provenance_mut(address);
            }
            let page = gc::allocate_fixed(PAGE * size_of::<Entry>()).cast::<Entry>();
            for index in 0..PAGE {
                // SAFETY: the page is new and holds `PAGE` zeroed entries.
                let entry = unsafe { page.add(index).as_mut() };
                let address = ptr::from_mut(entry).expose_provenance();
                self.all.push(address);
                self.free.push(address);
                entry.number = self.all.len() as u32;
            }
        }
    }

    fn find(&self, handle: usize) -> Option<*mut Entry> {
        let address = if era() == Era::Unity6 {
            let entry = ptr::with_exposed_provenance(handle);
            (!gc::base(entry).is_null()).then_some(handle)
        } else {
            let index = (handle as u32 as usize).checked_sub(1)?;
            self.all.get(index).copied()
        };
        let entry = address
            .map(ptr::with_exposed_provenance_mut::<Entry>)
            // SAFETY: the address is inside the collector's heap.
            .filter(|&entry| unsafe { (*entry).in_use });
        entry.or_else(|| crash(&format!("{handle:#x} is not a live GC handle")))
    }
}

pub fn new(object: Option<Obj>, weak: bool) -> usize {
    phase::require_running();
    let mut table = TABLE.lock();
    let entry = table.take();
    // SAFETY: the entry is free, never moves, and is guarded by the table's lock.
    unsafe {
        (*entry).in_use = true;
        (*entry).weak = weak;
        match object {
            Some(object) if weak => {
                (*entry).word = !object.address().expose_provenance();
                gc::link_weakly(entry.cast(), object.address());
            }
            Some(object) => gc::store(entry.cast(), object.address()),
            None => {}
        }
        match era() {
            Era::Unity6 => entry.expose_provenance(),
            _ => (*entry).number as usize,
        }
    }
}

/// Returns the handle's object, or `None` if the handle is weak and the object was collected.
pub fn object(handle: usize) -> Option<Obj> {
    unsafe extern "C" fn reveal(link: *mut usize) -> *mut u8 {
        // SAFETY: the caller passes an entry's first word, and holds the collector's lock.
        match unsafe { *link } {
            0 => ptr::null_mut(),
            inverted => ptr::with_exposed_provenance_mut(!inverted),
        }
    }

    phase::require_running();
    let table = TABLE.lock();
    let entry = table.find(handle)?;
    // SAFETY: the entry is in use, so its first word is a weak link or a reference. Under the
    // collector's lock, a link that has not been cleared leads to a live object.
    unsafe {
        if (*entry).weak {
            gc::locked(reveal, entry.cast()).cast::<Object>().as_ref()
        } else {
            entry.cast::<Option<Obj>>().read()
        }
    }
}

pub fn free(handle: usize) {
    phase::require_running();
    let mut table = TABLE.lock();
    let Some(entry) = table.find(handle) else {
        return;
    };
    // SAFETY: the entry is in use and guarded by the table's lock.
    unsafe {
        if (*entry).weak {
            gc::unlink(entry.cast());
        }
        (*entry).word = 0;
        (*entry).in_use = false;
    }
    table.free.push(entry.expose_provenance());
}

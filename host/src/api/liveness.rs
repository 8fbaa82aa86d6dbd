//! The liveness walk, which Unity runs over managed objects to find the assets that are in use.
//!
//! Like the real walk, it crashes if a reference points to something that is not an object.

use std::collections::HashSet;
use std::ffi::c_void;

use crate::vm::class::{Cls, HEADER};
use crate::vm::object::{Array, Obj};
use crate::vm::{crash, gc};

type Report = extern "C" fn(*const Obj, i32, *mut c_void);
type WorldChanged = Option<extern "C" fn()>;

pub struct Walk {
    filter: Option<Cls>,
    report: Report,
    context: *mut c_void,
    on_world_started: WorldChanged,
    seen: HashSet<*mut u8>,
    found: Vec<Obj>,
}

impl Walk {
    /// Queues the objects that a field or an array element refers to. `class` is its type and
    /// `place` its address.
    fn visit(&mut self, class: Cls, place: *mut u8) {
        if class.is_value_type() {
            self.visit_fields(class, place.wrapping_sub(HEADER));
        } else if class.is_reference() {
            // SAFETY: `place` is inside an object, and its class says that it holds a reference.
            self.reach(unsafe { place.cast::<*mut u8>().read_volatile() });
        }
    }

    fn visit_fields(&mut self, class: Cls, object: *mut u8) {
        for field in class.lineage().flat_map(|class| &class.shape().fields) {
            if !field.is_static && field.class.is_traced() {
                self.visit(field.class, object.wrapping_add(field.offset));
            }
        }
    }

    fn reach(&mut self, address: *mut u8) {
        if address.is_null() || !self.seen.insert(address) {
            return;
        }
        // SAFETY: the address starts a block of the collector, so its first word is readable. In an
        // object that word is the class, which is never null.
        let is_object = gc::base(address) == address && unsafe { *address.cast::<usize>() != 0 };
        if !is_object {
            crash("the liveness walk met a reference to something that is not an object");
        }
        // SAFETY: the address is an object's, and the collector is disabled during the walk.
        self.found.push(unsafe { &*address.cast() });
    }
}

pub extern "C" fn unity_liveness_allocate_struct(
    filter: Option<Cls>,
    _capacity: i32,
    report: Report,
    context: *mut c_void,
) -> Box<Walk> {
    Box::new(Walk {
        filter,
        report,
        context,
        on_world_started: None,
        seen: HashSet::new(),
        found: Vec::new(),
    })
}

/// Reports every object that is reachable from `root` and passes the walk's filter.
///
/// This walk writes nothing to the objects, so it need not stop other threads. It only disables the
/// collector.
pub extern "C" fn unity_liveness_calculation_from_root(root: Obj, walk: &mut Walk) {
    gc::disable();
    walk.found = vec![root];
    walk.seen.insert(root.address());
    let mut next = 0;
    while let Some(&object) = walk.found.get(next) {
        next += 1;
        let shape = object.class.shape();
        match shape
            .element
            .filter(|element| shape.rank > 0 && element.is_traced())
        {
            Some(element) => {
                // SAFETY: a class with a rank above 0 is an array class.
                let array = unsafe { object.cast::<Array>() };
                for index in 0..array.length {
                    walk.visit(element, array.data().wrapping_add(index * element.size()));
                }
            }
            None => walk.visit_fields(object.class, object.address()),
        }
    }
    let filter = walk.filter;
    walk.found
        .retain(|it| filter.is_none_or(|filter| filter.is_assignable_from(it.class)));
    (walk.report)(walk.found.as_ptr(), walk.found.len() as i32, walk.context);
    gc::enable();
}

pub extern "C" fn unity_liveness_finalize(walk: &mut Walk) {
    walk.seen.clear();
}

pub extern "C" fn unity_liveness_free_struct(_: Box<Walk>) {}

pub extern "C" fn unity_liveness_calculation_begin(
    filter: Option<Cls>,
    capacity: i32,
    report: Report,
    context: *mut c_void,
    on_world_started: WorldChanged,
    on_world_stopped: WorldChanged,
) -> Box<Walk> {
    let mut walk = unity_liveness_allocate_struct(filter, capacity, report, context);
    walk.on_world_started = on_world_started;
    if let Some(notify) = on_world_stopped {
        notify();
    }
    walk
}

pub extern "C" fn unity_liveness_calculation_end(walk: Box<Walk>) {
    if let Some(notify) = walk.on_world_started {
        notify();
    }
}

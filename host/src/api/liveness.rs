//! The walk with which Unity finds the assets in use. It crashes on anything that is not an object.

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
    /// Finds the references in the field or element of `class` at `place`.
    fn visit(&mut self, class: Cls, place: *mut u8) {
        if class.is_value_type() {
            self.visit_fields(class, place.wrapping_sub(HEADER));
        } else if class.is_reference() {
            // SAFETY: the place is inside an object, and is a reference by its class.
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
        // SAFETY: a block's first word can be read, and in an object it is the class.
        let is_object = gc::base(address) == address && unsafe { *address.cast::<usize>() != 0 };
        if !is_object {
            crash("the liveness walk met a reference to something that is not an object");
        }
        // SAFETY: it is an object, and the collector is off.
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

/// Other threads keep running, as the walk does not mark objects; only the collector rests.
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
                // SAFETY: the class has a rank.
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

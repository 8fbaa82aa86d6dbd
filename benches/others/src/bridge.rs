//! The ways of the crate `il2cpp-bridge-rs`.

use std::ffi::c_void;
use std::hint::black_box;
use std::mem::transmute;
use std::path::Path;
use std::ptr;
use std::sync::mpsc;
use std::time::Duration;

use il2cpp_bridge_rs::api::invoke_method;
use il2cpp_bridge_rs::memory::rw;
use il2cpp_bridge_rs::structs::Object;

use crate::table::{Table, Way};

/// Proof that the crate has loaded the runtime's exports and metadata.
pub struct Bridge(());

fn way(api: &'static str, leaves_out: &'static str) -> Way {
    Way {
        library: "il2cpp-bridge-rs",
        api,
        leaves_out,
    }
}

impl Bridge {
    /// Starts the crate on a runtime that is already up, and waits for its worker thread.
    pub fn start(library: &Path) -> Self {
        let (ready, wait) = mpsc::channel();
        let image = library.file_name().unwrap().to_string_lossy();
        il2cpp_bridge_rs::init(&image, move || ready.send(()).unwrap());
        wait.recv_timeout(Duration::from_secs(120))
            .expect("il2cpp-bridge-rs did not start");
        Self(())
    }

    pub fn read_field(&self, table: &mut Table) {
        let this = table.object();
        // SAFETY: the table keeps the object alive.
        let object = unsafe { Object::from_ptr(this) };
        let field = object.field("_HResult").unwrap();

        // This is the way that the crate's guide shows. The `Field` is bound to one object.
        table.add_read(way("Field::get_value", "type check"), || {
            // SAFETY: the field is an `int`, and its object is alive.
            unsafe { black_box(&field).get_value::<i32>() }.unwrap()
        });

        let address = this.expose_provenance() + usize::try_from(field.offset).unwrap();
        table.add_read(
            way("memory::rw::read", "type and class checks (a raw load)"),
            move || {
                // SAFETY: this is the address of an `int` in a live object.
                unsafe { rw::read::<i32>(black_box(address)) }.unwrap()
            },
        );
    }

    pub fn call_getter(&self, table: &mut Table) {
        let this = table.object();
        // SAFETY: the table keeps the object alive.
        let object = unsafe { Object::from_ptr(this) };
        let method = object.method(("get_HResult", 0)).unwrap();
        let property = object.property("HResult").unwrap();

        // These are the two ways that the crate's guide shows. Each is bound to one object.
        let leaves_out = "type check (it compares sizes)";
        table.add_call(way("Method::call", leaves_out), || {
            // SAFETY: the getter returns an `int`, and its object is alive.
            unsafe { black_box(&method).call::<i32>(&[]) }.unwrap()
        });
        table.add_call(way("Property::get_value", leaves_out), || {
            // SAFETY: the property is an `int`, and its object is alive.
            unsafe { black_box(&property).get_value::<i32>() }.unwrap()
        });

        // Reading past the box's header is faster than `Object::unbox`, which calls the runtime.
        let (info, header) = (method.address, Object::get_header_size());
        table.add_call(
            way("invoke_method", "type, class and null checks"),
            move || {
                let boxed = invoke_method(info, black_box(this), ptr::null()).unwrap();
                // SAFETY: the result is a boxed `int`, whose value follows the header.
                unsafe { boxed.byte_add(header).cast::<i32>().read() }
            },
        );

        // The crate documents this pointer, but does not say how to call it.
        type Getter = unsafe extern "C" fn(*mut c_void, *mut c_void) -> i32;
        assert!(!method.function.is_null(), "the getter has no code");
        // SAFETY: a compiled method takes its receiver and then its `MethodInfo`.
        let code = unsafe { transmute::<*mut c_void, Getter>(method.function) };
        table.add_call(
            way("Method::function", "exceptions, all checks (a raw call)"),
            // SAFETY: the object is a live `System.Exception`, and the getter cannot throw.
            move || unsafe { code(black_box(this), info) },
        );
    }
}

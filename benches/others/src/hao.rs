//! The ways of the crate `hao-il2cpp-runtime`.

use std::ffi::c_void;
use std::hint::black_box;
use std::mem::transmute;
use std::path::Path;

use hao_il2cpp_runtime::{Class, Il2Cpp, MethodInfo, Object, read_field};
use il2cpp_delegates_game::HEADER;

use crate::table::{Table, Way};

/// The crate's handle to `System.Exception`.
pub struct Hao(Class);

fn way(api: &'static str, leaves_out: &'static str) -> Way {
    Way {
        library: "hao-il2cpp-runtime",
        api,
        leaves_out,
    }
}

impl Hao {
    /// Starts the crate on a runtime that is already up.
    pub fn start(library: &Path) -> Self {
        // `on_init` finds only a library whose name is `GameAssembly`. `load` takes any path, and
        // gets the copy that the process has loaded already.
        let il2cpp = Il2Cpp::load(library).expect("hao-il2cpp-runtime did not start");
        Self(il2cpp.class("mscorlib", "System", "Exception").unwrap())
    }

    pub fn read_field(&self, table: &mut Table) {
        let this = Object(table.object());
        let field = self.0.field("_HResult").unwrap();

        // The crate has no checked way to read a field. This one asks the runtime for the offset.
        table.add_read(
            way("Field::read", "type, class and null checks"),
            // SAFETY: the field is an `int`, and the object is a live `System.Exception`.
            move || unsafe { field.read::<i32>(black_box(this)) },
        );

        let offset = field.offset();
        table.add_read(
            way("read_field", "all checks (a raw load)"),
            // SAFETY: the object is alive, and has an `int` at this offset.
            move || unsafe { read_field::<i32>(black_box(this), offset) },
        );
    }

    pub fn call_getter(&self, table: &mut Table) {
        let this = Object(table.object());
        let method = self.0.method("get_HResult", 0).unwrap();

        // This is the way that the crate's guide shows. It checks the signature in every call.
        table.add_call(
            way("Method::call", "exceptions, class and null checks"),
            move || method.call::<_, i32>((black_box(this),)).unwrap(),
        );

        // This is its only way that catches an exception. Its own tests read a box like this.
        table.add_call(
            way("runtime_invoke", "type, class and null checks"),
            move || {
                let boxed = method.runtime_invoke(black_box(this), &mut []).unwrap();
                // SAFETY: the result is a boxed `int`, whose value follows the header.
                unsafe { read_field::<i32>(boxed, HEADER) }
            },
        );

        // The crate recommends this for frequent calls.
        method.check_types::<(Object,), i32>().unwrap();
        table.add_call(
            way("call_unchecked", "exceptions, class and null checks"),
            // SAFETY: the types have passed `check_types`, and the object is a live
            // `System.Exception`.
            move || unsafe { method.call_unchecked::<_, i32>((black_box(this),)) },
        );

        type Getter = unsafe extern "C" fn(Object, MethodInfo) -> i32;
        assert!(!method.code().is_null(), "the getter has no code");
        // SAFETY: a compiled method takes its receiver and then its `MethodInfo`.
        let code = unsafe { transmute::<*mut c_void, Getter>(method.code()) };
        let info = method.as_ptr();
        table.add_call(
            way("Method::code", "exceptions, all checks (a raw call)"),
            // SAFETY: the object is a live `System.Exception`, and the getter cannot throw.
            move || unsafe { code(black_box(this), info) },
        );
    }
}

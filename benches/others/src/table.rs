//! Checking and timing another library's ways to do one operation, and printing the results.

use std::cell::Cell;
use std::ffi::c_void;
use std::hint::black_box;
use std::ptr;

use il2cpp_delegates::SafePtr;
use il2cpp_delegates_fixtures::members::Exception;
use il2cpp_delegates_game::word;

use crate::timing::{Measured, compare, compare_small};

/// The value of `_HResult`. No exception has it by default, and all of its bytes differ.
const CODE: i32 = 0x1234_5678;

/// One way in which another library can do an operation.
pub struct Way {
    pub library: &'static str,
    pub api: &'static str,
    /// What this library checks or handles, and this way does not.
    pub leaves_out: &'static str,
}

/// The last result of each side's timed loop.
///
/// These are checked in place of an untimed call. With a second call site, the compiler does not
/// inline `Field::get_value` of `il2cpp-bridge-rs` into the loop, which makes it slower.
#[derive(Default)]
struct Results {
    ours: Cell<i32>,
    theirs: Cell<i32>,
}

/// Makes `operation` store its result. That store replaces the one that `black_box` would make.
fn keep(last: &Cell<i32>, operation: impl Fn() -> i32) -> impl Fn() {
    let last = black_box(last);
    move || last.set(operation())
}

/// The rows of one operation on one object.
pub struct Table<'a> {
    object: &'a SafePtr<Exception>,
    rows: Vec<(Way, Measured)>,
}

impl<'a> Table<'a> {
    pub fn new(object: &'a SafePtr<Exception>) -> Self {
        object.set_code(CODE).unwrap();
        Self {
            object,
            rows: Vec::new(),
        }
    }

    /// Returns the address of a `System.Exception` that lives at least as long as the table.
    pub fn object(&self) -> *mut c_void {
        ptr::with_exposed_provenance_mut(word(self.object))
    }

    /// Times a read of the field in turns with this library's.
    pub fn add_read(&mut self, way: Way, theirs: impl Fn() -> i32) {
        let object = self.object;
        let ours = move || black_box(object).code_field().unwrap();
        let last = Results::default();
        let measured = compare_small(keep(&last.theirs, theirs), keep(&last.ours, ours));
        self.add(way, measured, &last);
    }

    /// Times a call of the getter in turns with this library's. The rounds are long, because a call
    /// through `il2cpp_runtime_invoke` boxes its result and so leaves garbage.
    pub fn add_call(&mut self, way: Way, theirs: impl Fn() -> i32) {
        let object = self.object;
        let ours = move || black_box(object).code().unwrap();
        let last = Results::default();
        let measured = compare(keep(&last.theirs, theirs), keep(&last.ours, ours));
        self.add(way, measured, &last);
    }

    fn add(&mut self, way: Way, measured: Measured, last: &Results) {
        let Way { library, api, .. } = way;
        assert_eq!(last.ours.get(), CODE, "this library is wrong");
        assert_eq!(last.theirs.get(), CODE, "`{api}` of {library} is wrong");
        self.rows.push((way, measured));
    }

    /// Prints each library's ways, starting with the one that does best against this library.
    pub fn print(mut self, operation: &str) {
        self.rows.sort_by(|(a, a_time), (b, b_time)| {
            (a.library.cmp(b.library)).then(b_time.ratio.total_cmp(&a_time.ratio))
        });
        println!(
            "\n{operation:<20}{:<21}{:>8}{:>10}{:>8}{:10}leaves out",
            "way", "ours ns", "their ns", "ratio", ""
        );
        for (way, measured) in self.rows {
            let Measured {
                ratio,
                baseline,
                ours,
            } = measured;
            let verdict = if ratio < 1.0 { "ahead" } else { "BEHIND" };
            println!(
                "{:<20}{:<21}{ours:>8.2}{baseline:>10.2}{ratio:>8.3}  {verdict:<8}{}",
                way.library, way.api, way.leaves_out
            );
        }
    }
}

//! The C API with every argument and result as a word, and a way to run a test in a child process.

use std::ffi::{CStr, CString, c_void};
use std::process::{Command, Output};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, thread};

use il2cpp_delegates_host::harness;

pub type Word = usize;

/// Calls `il2cpp_NAME`. A narrower result has garbage in its upper bits.
pub fn api(name: &str, arguments: &[Word]) -> Word {
    type Export = extern "C-unwind" fn(Word, Word, Word, Word, Word, Word) -> Word;
    let export = harness::symbol(&CString::new(format!("il2cpp_{name}")).unwrap());
    assert!(!export.is_null(), "il2cpp_{name} is missing");
    let [a, b, c, d, e, f] = std::array::from_fn(|at| arguments.get(at).copied().unwrap_or(0));
    // SAFETY: exports take only integers and pointers, and ignore surplus registers.
    unsafe { std::mem::transmute::<*mut c_void, Export>(export)(a, b, c, d, e, f) }
}

pub fn address<T: ?Sized>(value: *const T) -> Word {
    value.cast::<u8>().expose_provenance()
}

pub fn peek<T>(address: Word) -> T {
    // SAFETY: tests pass the address of a `T`.
    unsafe { std::ptr::with_exposed_provenance::<T>(address).read_volatile() }
}

pub fn poke<T>(address: Word, value: T) {
    // SAFETY: tests pass the address of a `T`.
    unsafe { std::ptr::with_exposed_provenance_mut::<T>(address).write_volatile(value) }
}

pub fn text(string: Word) -> String {
    // SAFETY: tests pass a C string.
    let string = unsafe { CStr::from_ptr(std::ptr::with_exposed_provenance(string)) };
    string.to_string_lossy().into_owned()
}

pub fn type_name(of: Word) -> String {
    let raw = api("type_get_name", &[of]);
    let name = text(raw);
    api("free", &[raw]);
    name
}

pub fn class(namespace: &CStr, name: &CStr) -> Word {
    let mut count = 0;
    let assemblies = api(
        "domain_get_assemblies",
        &[api("domain_get", &[]), address(&raw mut count)],
    );
    let images =
        (0..count).map(|at: usize| api("assembly_get_image", &[peek(assemblies + 8 * at)]));
    let mut classes = images.map(|image| {
        api(
            "class_from_name",
            &[image, address(namespace), address(name)],
        )
    });
    classes
        .find(|&class| class != 0)
        .unwrap_or_else(|| panic!("there is no {name:?}"))
}

pub fn system(name: &CStr) -> Word {
    class(c"System", name)
}

pub fn method(class: Word, name: &CStr, count: usize) -> Word {
    let method = api("class_get_method_from_name", &[class, address(name), count]);
    assert_ne!(method, 0, "there is no {name:?}");
    method
}

/// Calls a method of the object's class, or gives the exception.
pub fn try_call(object: Word, name: &CStr, arguments: &[Word]) -> Result<Word, Word> {
    let method = method(peek(object), name, arguments.len());
    let mut exception = 0;
    let result = api(
        "runtime_invoke",
        &[
            method,
            object,
            address(arguments),
            address(&raw mut exception),
        ],
    );
    if exception == 0 {
        Ok(result)
    } else {
        Err(exception)
    }
}

pub fn call(object: Word, name: &CStr, arguments: &[Word]) -> Word {
    try_call(object, name, arguments).unwrap_or_else(|_| panic!("{name:?} threw"))
}

pub fn type_object(class: Word) -> Word {
    api("type_get_object", &[api("class_get_type", &[class])])
}

pub fn generic(definition: Word, arguments: &[Word]) -> Word {
    let array = api("array_new", &[system(c"Type"), arguments.len()]);
    for (at, &argument) in arguments.iter().enumerate() {
        api(
            "gc_wbarrier_set_field",
            &[array, array + 32 + 8 * at, type_object(argument)],
        );
    }
    let instance = call(type_object(definition), c"MakeGenericType", &[array]);
    api("class_from_system_type", &[instance])
}

pub fn string(text: &str) -> Word {
    let units: Vec<_> = text.encode_utf16().collect();
    api(
        "string_new_utf16",
        &[address(units.as_slice()), units.len()],
    )
}

/// A static method with the signature of a delegate type's `Invoke`.
pub struct Record(pub Word);

impl Record {
    /// The offset of a record's `name`, which `klass`, the return type and the parameters follow.
    pub fn name_offset() -> usize {
        if harness::era() == 2019 { 16 } else { 24 }
    }

    pub fn new(delegate_type: Word, direct: *const (), invoker: *const ()) -> Self {
        static RECORDS: [[AtomicUsize; 16]; 8] = [const { [const { AtomicUsize::new(0) }; 16] }; 8];
        static USED: AtomicUsize = AtomicUsize::new(0);
        let record = address(&RECORDS[USED.fetch_add(1, Ordering::Relaxed)]);
        let invoke = method(delegate_type, c"Invoke", usize::MAX);
        let name = Self::name_offset();
        poke(record, direct);
        poke(record + 8, direct);
        poke(record + name - 8, invoker);
        poke(record + name, c"test".as_ptr());
        poke(record + name + 8, system(c"Object"));
        for offset in [name + 16, name + 24, name + 32] {
            poke(record + offset, peek::<Word>(invoke + offset));
        }
        poke(record + name + 52, 0x16_u16);
        poke(record + name + 56, 0xffff_u16);
        poke(record + name + 58, peek::<u8>(invoke + name + 58));
        Self(record)
    }

    pub fn delegate(&self, delegate_type: Word) -> Word {
        let delegate = api("object_new", &[delegate_type]);
        call(delegate, c".ctor", &[0, address(&self.0)]);
        delegate
    }
}

/// What the parent asked of this process, if it is a child.
pub fn role() -> Option<String> {
    env::var("HOST_TEST_ROLE").ok()
}

/// Runs the calling test again in a child process, on the stand-in.
pub fn child(role: &str, era: u32, quirk: &str) -> Output {
    let executable = env::current_exe().unwrap();
    // Under an emulator, a child needs the runner that Cargo gave this process.
    let runner = format!(
        "CARGO_TARGET_{}_UNKNOWN_LINUX_GNU_RUNNER",
        env::consts::ARCH.to_uppercase()
    );
    let runner = env::var(runner).unwrap_or_default();
    let mut words = runner.split_whitespace().chain(executable.to_str());
    Command::new(words.next().unwrap())
        .args(words)
        .args(["--exact", thread::current().name().unwrap(), "--nocapture"])
        .env_remove("IL2CPP_LIBRARY")
        .env("IL2CPP_HOST_ERA", era.to_string())
        .env("IL2CPP_HOST_QUIRK", quirk)
        .env("HOST_TEST_ROLE", role)
        .output()
        .unwrap()
}

pub fn assert_passed(output: &Output) {
    let (out, error) = (
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr),
    );
    assert!(
        output.status.success() && out.contains("1 passed"),
        "{}\n{out}\n{error}",
        output.status
    );
}

pub fn assert_failed(output: &Output, reason: &str) {
    let error = String::from_utf8_lossy(&output.stderr);
    assert!(
        !output.status.success() && error.contains(reason),
        "{}\n{error}",
        output.status
    );
}

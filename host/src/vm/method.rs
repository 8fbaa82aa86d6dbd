//! `MethodInfo` records, the host's and a mod's alike, and calls through their invokers.

use std::ffi::{CStr, c_char};
use std::mem::transmute;
use std::ptr::{self, NonNull};
use std::sync::LazyLock;

use super::class::{Class, Cls, Field, Type};
use super::object::{self, Obj};
use super::{c_string, crash, exception};
use crate::settings::{self, Era, Quirk, era, invokers_box};

pub const STATIC: u16 = 0x10;
pub const VIRTUAL: u16 = 0x40;
const PUBLIC: u16 = 0x06;
pub const NO_SLOT: u16 = 0xffff;

/// A function of any signature, or null.
pub type Code = *const ();
/// For each argument: a pointer to it if it is a value, and otherwise the argument itself.
pub type Args = *mut *mut u8;
/// An invoker from Unity 2021 on. The last parameter takes the result.
pub type Invoker = unsafe extern "C-unwind" fn(Code, Method, Option<Obj>, Args, *mut u8);
type BoxingInvoker = unsafe extern "C-unwind" fn(Code, Method, Option<Obj>, Args) -> Option<Obj>;

/// Where a record keeps what. Its code pointer is always first.
struct Offsets {
    virtual_code: usize,
    invoker: usize,
    name: usize,
    class: usize,
    return_type: usize,
    parameters: usize,
    handle: usize,
    token: usize,
    flags: usize,
    slot: usize,
    count: usize,
}

static AT: LazyLock<Offsets> = LazyLock::new(|| {
    let shift = if era() == Era::Unity2019 { 0 } else { 8 };
    let mut at = Offsets {
        virtual_code: shift,
        invoker: 8 + shift,
        name: 16 + shift,
        class: 24 + shift,
        return_type: 32 + shift,
        parameters: 40 + shift,
        handle: 48 + shift,
        token: 64 + shift,
        flags: 68 + shift,
        slot: 72 + shift,
        count: 74 + shift,
    };
    if settings::has(&Quirk::UnknownLayout) {
        std::mem::swap(&mut at.invoker, &mut at.parameters);
        std::mem::swap(&mut at.name, &mut at.handle);
        std::mem::swap(&mut at.flags, &mut at.slot);
    }
    at
});

/// The address of a record. Its getters are plain loads, which is how a mod learns the layout.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Method(NonNull<u8>);

// SAFETY: a record is never freed, and the runtime does not write to it.
unsafe impl Send for Method {}
// SAFETY: as above.
unsafe impl Sync for Method {}

/// One of the host's own methods: the record, then what its implementation needs.
#[repr(C)]
struct HostMethod {
    record: [usize; 12],
    invoker: Invoker,
    field: Option<&'static Field>,
}

/// A method to add to a class.
pub struct Declaration<'a> {
    pub name: &'a str,
    pub flags: u16,
    pub return_type: Type,
    pub parameters: &'a [Type],
    pub code: Code,
    pub invoker: Invoker,
    /// The field behind an event's accessor.
    pub field: Option<&'static Field>,
}

impl<'a> Declaration<'a> {
    /// An instance method whose `code` takes and returns nothing but integers and pointers.
    pub fn new(
        return_type: impl Into<Type>,
        name: &'a str,
        parameters: &'a [Type],
        code: Code,
    ) -> Self {
        Self {
            name,
            flags: 0,
            return_type: return_type.into(),
            parameters,
            code,
            invoker: invoke_with_words,
            field: None,
        }
    }

    /// An instance method that can be called only through its invoker.
    pub fn shared(
        return_type: impl Into<Type>,
        name: &'a str,
        parameters: &'a [Type],
        invoker: Invoker,
    ) -> Self {
        Self {
            invoker,
            ..Self::new(return_type, name, parameters, ptr::null())
        }
    }
}

impl Class {
    pub fn add_method(&'static self, declaration: Declaration<'_>) -> Method {
        let Declaration {
            flags,
            invoker,
            field,
            ..
        } = declaration;
        let record = [0; 12];
        let method = Method(
            NonNull::from(Box::leak(Box::new(HostMethod {
                record,
                invoker,
                field,
            })))
            .cast(),
        );
        let name = c_string(declaration.name).into_raw();
        let types = declaration.parameters.iter().copied().map(Some);
        let parameters: Vec<_> = match era() {
            Era::Unity2019 => types.flat_map(|it| [None, None, it]).collect(),
            _ => types.collect(),
        };
        let invoker = match invokers_box() {
            true => invoke_and_box as Code,
            false => invoker as Code,
        };
        method.write(0, declaration.code);
        method.write(AT.virtual_code, declaration.code);
        method.write(AT.invoker, invoker);
        method.write(AT.name, name);
        method.write(AT.class, self);
        method.write(AT.return_type, declaration.return_type);
        if !parameters.is_empty() {
            method.write(AT.parameters, parameters.leak().as_ptr());
        }
        // A method of a generic instance has no metadata of its own.
        if self.definition.is_none() {
            method.write(AT.handle, name);
        }
        method.write(AT.token, 0x0600_0001 + self.shape().methods.len() as u32);
        method.write(AT.flags, flags | PUBLIC);
        method.write(AT.slot, if flags & VIRTUAL == 0 { NO_SLOT } else { 4 });
        method.write(AT.count, declaration.parameters.len() as u8);
        self.edit(|shape| shape.methods.push(method));
        method
    }
}

impl Method {
    fn read<T>(self, offset: usize) -> T {
        // SAFETY: the offset is inside a record, and each caller names the type that lies there.
        unsafe { self.0.add(offset).cast().read_unaligned() }
    }

    fn write<T>(self, offset: usize, value: T) {
        // SAFETY: `add_method` writes inside a record that nobody else has seen.
        unsafe { self.0.add(offset).cast().write(value) }
    }

    pub fn address(self) -> usize {
        self.0.addr().get()
    }

    pub fn code(self) -> Code {
        self.read(0)
    }

    pub fn virtual_code(self) -> Code {
        self.read(AT.virtual_code)
    }

    pub fn raw_name(self) -> *const c_char {
        self.read(AT.name)
    }

    pub fn raw_class(self) -> *const Class {
        self.read(AT.class)
    }

    pub fn raw_return_type(self) -> *const u8 {
        self.read(AT.return_type)
    }

    pub fn token(self) -> u32 {
        self.read(AT.token)
    }

    pub fn flags(self) -> u16 {
        self.read(AT.flags)
    }

    pub fn slot(self) -> u16 {
        self.read(AT.slot)
    }

    pub fn count(self) -> usize {
        self.read::<u8>(AT.count).into()
    }

    pub fn is_static(self) -> bool {
        self.flags() & STATIC != 0
    }

    fn required<T>(self, offset: usize, what: &str) -> T {
        if self.read::<usize>(offset) == 0 {
            crash(&format!("a MethodInfo has no {what}"));
        }
        self.read(offset)
    }

    pub fn name(self) -> &'static CStr {
        // SAFETY: a record's name is a C string that lives as long as the record.
        unsafe { CStr::from_ptr(self.required(AT.name, "name")) }
    }

    pub fn class(self) -> Cls {
        self.required(AT.class, "klass")
    }

    pub fn return_type(self) -> Type {
        self.required(AT.return_type, "return type")
    }

    /// Crashes unless reflection could describe this method.
    pub fn require_identity(self) {
        self.class();
        self.name();
    }

    /// Crashes unless reflection could name this method's parameters.
    pub fn require_metadata(self) {
        if self.class().definition.is_none() {
            self.required::<usize>(AT.handle, "metadata handle");
        }
    }

    pub fn parameters(self) -> impl DoubleEndedIterator<Item = Type> + Clone {
        let stride = if era() == Era::Unity2019 { 3 } else { 1 };
        (0..self.count()).map(move |index| {
            let entries: *const Type = self.required(AT.parameters, "parameters");
            // SAFETY: there is an entry for each parameter, and it ends with the type.
            unsafe { entries.add((index + 1) * stride - 1).read() }
        })
    }

    /// The field behind one of the host's event accessors.
    pub fn field(self) -> &'static Field {
        self.required(std::mem::offset_of!(HostMethod, field), "field")
    }

    /// Calls the invoker, and leaves the result in `result`.
    ///
    /// # Safety
    ///
    /// The target and the arguments must fit the method, and `result` its return type.
    pub unsafe fn call(self, this: Option<Obj>, args: Args, result: *mut u8) {
        // SAFETY: the caller vouches for the call, and the era for the invoker's signature.
        unsafe {
            if !invokers_box() {
                return self.required::<Invoker>(AT.invoker, "invoker")(
                    self.code(),
                    self,
                    this,
                    args,
                    result,
                );
            }
            let boxed = self.call_boxed(this, args);
            if !self.return_type().is_void() {
                object::unbox(self.return_type().class(), boxed, result);
            }
        }
    }

    /// Calls the invoker, and returns the result as an object.
    ///
    /// # Safety
    ///
    /// The target and the arguments must fit the method.
    pub unsafe fn call_boxed(self, this: Option<Obj>, args: Args) -> Option<Obj> {
        // SAFETY: the caller vouches for the call, and the era for the invoker's signature.
        unsafe {
            match invokers_box() {
                true => self.required::<BoxingInvoker>(AT.invoker, "invoker")(
                    self.code(),
                    self,
                    this,
                    args,
                ),
                false => box_result(self.return_type(), |result| self.call(this, args, result)),
            }
        }
    }
}

/// Gives `call` a place on the stack for a result, or null for `void`, and boxes what it leaves there.
unsafe fn box_result(result: Type, call: impl FnOnce(*mut u8)) -> Option<Obj> {
    #[inline(never)]
    unsafe fn with_room<const WORDS: usize>(class: Cls, call: impl FnOnce(*mut u8)) -> Option<Obj> {
        let mut room = [0_usize; WORDS];
        call(room.as_mut_ptr().cast());
        // SAFETY: `call` has left a value of the class there.
        unsafe { object::boxed(class, room.as_ptr().cast()) }
    }

    if result.is_void() {
        call(ptr::null_mut());
        return None;
    }
    // SAFETY: the room is large enough, and the caller's `call` fills it.
    unsafe {
        match result.class().size() {
            ..=64 => with_room::<8>(result.class(), call),
            65..=16384 => with_room::<2048>(result.class(), call),
            _ => crash("the host cannot return a struct of over 16 KiB"),
        }
    }
}

/// The invoker that the host's own methods show in Unity 2019.
unsafe extern "C-unwind" fn invoke_and_box(
    code: Code,
    method: Method,
    this: Option<Obj>,
    args: Args,
) -> Option<Obj> {
    let invoker: Invoker = method.required(std::mem::offset_of!(HostMethod, invoker), "invoker");
    // SAFETY: the caller's arguments fit the method, and this is its own invoker.
    unsafe {
        box_result(method.return_type(), |result| {
            invoker(code, method, this, args, result)
        })
    }
}

/// Calls code that takes the target, up to three integers or pointers, and then its record.
unsafe extern "C-unwind" fn invoke_with_words(
    code: Code,
    method: Method,
    this: Option<Obj>,
    args: Args,
    result: *mut u8,
) {
    type Words = unsafe extern "C-unwind" fn(usize, usize, usize, usize, usize) -> usize;

    if code.is_null() {
        let message = "No ahead of time (AOT) code was generated for this method.";
        exception::throw("System.ExecutionEngineException", message);
    }
    let mut words = [0; 5];
    let first = usize::from(!method.is_static());
    if !method.is_static() {
        let this = this.unwrap_or_else(|| crash("an instance method was called on null"));
        words[0] = this.address().expose_provenance();
    }
    words[first + method.count()] = method.0.as_ptr().expose_provenance();
    // SAFETY: `args` fits the parameters, none of which is wider than a word. In the C convention a
    // function ignores the registers that it has no parameter for, and its result starts the word.
    unsafe {
        for (index, parameter) in method.parameters().enumerate() {
            let (arg, word) = (*args.add(index), &mut words[first + index]);
            if parameter.is_value() {
                arg.copy_to(ptr::from_mut(word).cast(), parameter.class().size());
            } else {
                *word = arg.expose_provenance();
            }
        }
        let [a, b, c, d, e] = words;
        let returned = transmute::<Code, Words>(code)(a, b, c, d, e).to_le_bytes();
        if !method.return_type().is_void() {
            result.copy_from(returned.as_ptr(), method.return_type().class().size());
        }
    }
}

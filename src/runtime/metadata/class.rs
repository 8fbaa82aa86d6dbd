//! Classes. As in IL2CPP, every type has one: structs, enums, arrays and pointers too.

use std::ffi::{CStr, c_int, c_void};
use std::iter;
use std::ptr::{self, NonNull};

use super::exports;
use super::walk::Walk;
use crate::runtime::error::{Result, bail};
use crate::runtime::exports::{ClassRef, Cursor, FieldRef, MethodRef, RawObject, TypeRef};
use crate::runtime::optional;
use crate::runtime::thread::Vm;

/// The bit of a class's flags that stands for `LayoutKind.Explicit` (ECMA-335, II.23.1.15).
const EXPLICIT_LAYOUT: c_int = 0x10;
/// The bit of a class's flags that an abstract class, a static class and an interface have.
const ABSTRACT: c_int = 0x80;
/// The parameter count with which the runtime finds a method by its name alone.
const ANY_COUNT: c_int = -1;

/// What a class is, and how it relates to others.
impl ClassRef {
    /// Finds a class of the core library. It is an error if the game lacks the class.
    pub(crate) fn core(vm: &Vm, namespace: &CStr, name: &CStr) -> Result<Self> {
        let Some(class) = vm.corlib.class(vm, namespace, name)? else {
            let name = name.to_str().unwrap_or_default();
            bail!(NotFound, "the game's core library has no class `{name}`")
        };
        Ok(class)
    }

    /// Returns the `Il2CppClass*`.
    #[inline]
    pub(crate) fn as_ptr(self) -> *mut c_void {
        self.0.as_ptr()
    }

    /// # Safety
    ///
    /// `pointer` is null, or came from [`Self::as_ptr`].
    #[inline]
    pub(crate) unsafe fn from_ptr(pointer: *mut c_void) -> Option<Self> {
        NonNull::new(pointer).map(Self)
    }

    /// Returns the name without its namespace or outer classes, such as ``Action`1``.
    pub(crate) fn name(self) -> &'static str {
        (exports().class_get_name)(self).as_str()
    }

    /// Returns the full name as descriptions spell it, or `?` if the runtime cannot load the class.
    pub(crate) fn full_name(self, vm: &Vm) -> String {
        self.ty().full_name(vm)
    }

    pub(crate) fn ty(self) -> TypeRef {
        (exports().class_get_type)(self)
    }

    pub(crate) fn base(self) -> Option<Self> {
        (exports().class_get_parent)(self)
    }

    /// Returns this class and then its base classes, nearest first.
    pub(crate) fn lineage(self) -> impl Iterator<Item = Self> {
        iter::successors(Some(self), |class| class.base())
    }

    /// Whether this is a generic class without its type arguments.
    pub(crate) fn is_open(self) -> Result<bool> {
        Ok(optional::class_is_generic()?(self))
    }

    pub(crate) fn is_value_type(self) -> bool {
        (exports().class_is_valuetype)(self)
    }

    pub(crate) fn is_delegate(self, vm: &Vm) -> Result<bool> {
        Ok(self.base() == Some(Self::core(vm, c"System", c"MulticastDelegate")?))
    }

    pub(crate) fn is_abstract(self) -> bool {
        (exports().class_get_flags)(self) & ABSTRACT != 0
    }

    /// Whether C# gives the fields' offsets with `FieldOffset`.
    pub(crate) fn has_explicit_layout(self) -> bool {
        (exports().class_get_flags)(self) & EXPLICIT_LAYOUT != 0
    }

    /// Returns the integer type of an enum, or `None` for any other class.
    pub(crate) fn underlying_type(self) -> Option<TypeRef> {
        let exports = exports();
        // SAFETY: the export is called only for an enum.
        (exports.class_is_enum)(self).then(|| unsafe { (exports.class_enum_basetype)(self) })
    }

    /// Returns the size of a struct, an enum or a primitive when it is not boxed, or `None` for
    /// any other class.
    pub(crate) fn value_size(self, vm: &Vm) -> Result<Option<usize>> {
        if !self.is_value_type() {
            return Ok(None);
        }
        Ok(Some(self.field_layout(vm)?.0))
    }

    /// Returns the size and the alignment of a field of this class.
    pub(crate) fn field_layout(self, vm: &Vm) -> Result<(usize, usize)> {
        if !self.is_value_type() {
            return Ok((size_of::<usize>(), align_of::<usize>()));
        }
        let mut align = 0;
        // SAFETY: the class is a value type, and the export writes its alignment to the integer.
        let size = unsafe { (vm.exports.class_value_size).call(vm, self, &raw mut align) }?;
        Ok((size as usize, align as usize))
    }

    /// Returns the number of dimensions of an array, or 0 for any other class.
    pub(crate) fn rank(self) -> usize {
        (exports().class_get_rank)(self) as usize
    }

    /// Returns the `T` of a `T[]` or a `T*`. For other classes the answer means nothing.
    pub(crate) fn element(self) -> Self {
        (exports().class_get_element_class)(self)
    }

    /// Returns the class of an array of this class, with `rank` dimensions.
    pub(crate) fn array(self, vm: &Vm, rank: usize) -> Result<Self> {
        if !matches!(rank, 1..=32) {
            bail!(Unsupported, "an array has 1 to 32 dimensions");
        }
        // SAFETY: the export takes any class, and the rank has been checked.
        unsafe { (vm.exports.array_class_get).call(vm, self, rank as u32) }
    }

    /// Applies type arguments to a generic class. `name` is what an error calls the result.
    ///
    /// This goes through `Type.MakeGenericType`, because an `Il2CppType` that is built by hand
    /// makes the runtime create a duplicate class.
    pub(crate) fn instantiate(self, vm: &Vm, arguments: &[Self], name: &str) -> Result<Self> {
        let type_class = Self::core(vm, c"System", c"Type")?;
        let make = type_class.needed_method(vm, c"MakeGenericType", 1)?;
        let array_class = type_class.array(vm, 1)?;
        // SAFETY: the class is an array class.
        let types = unsafe { (vm.exports.array_new_specific)(array_class, arguments.len()) };
        for (index, argument) in arguments.iter().enumerate() {
            // SAFETY: the array has a `Type` element for each argument.
            unsafe { vm.store_element(types, index, argument.system_type(vm)?) };
        }
        // SAFETY: `MakeGenericType` is called on a `Type`, and takes a `Type[]`.
        let made = unsafe { make.call_virtual(vm, self.system_type(vm)?, &mut [types.as_ptr()]) };
        match made.map(RawObject::from_ptr) {
            // SAFETY: `MakeGenericType` returns a `Type`.
            Ok(Some(made)) => unsafe { optional::class_from_system_type()?.call(vm, made) },
            Ok(None) => bail!(NotFound, "the game cannot make the type `{name}`"),
            Err(error) => bail!(NotFound, "the game cannot make the type `{name}`: {error}"),
        }
    }

    /// Returns the `System.Type` of this class.
    pub(crate) fn system_type(self, vm: &Vm) -> Result<RawObject> {
        // SAFETY: the export takes any type.
        unsafe { optional::type_get_object()?.call(vm, self.ty()) }
    }
}

/// The members of a class.
impl ClassRef {
    /// Returns the classes that are declared directly inside this one.
    pub(crate) fn nested_classes(self, vm: &Vm) -> Result<Vec<Self>> {
        Walk::new(self, optional::class_get_nested_types()?).collect(vm)
    }

    /// Returns the methods that this class declares itself.
    pub(crate) fn methods(self, vm: &Vm) -> Result<Vec<MethodRef>> {
        self.walk_methods()?.collect(vm)
    }

    /// Like [`Self::methods`], without a `Vec`.
    pub(crate) fn walk_methods(self) -> Result<Walk<MethodRef>> {
        Ok(Walk::new(self, optional::class_get_methods()?))
    }

    /// Returns the fields that this class declares itself.
    pub(crate) fn fields(self, vm: &Vm) -> Result<Vec<FieldRef>> {
        self.walk_fields(vm).collect(vm)
    }

    /// Like [`Self::fields`], without a `Vec`.
    pub(crate) fn walk_fields(self, vm: &Vm) -> Walk<FieldRef> {
        Walk::new(self, vm.exports.class_get_fields)
    }

    /// Returns the classes whose members this one has: itself, its base classes, and then the
    /// interfaces of all those. For an interface they include `object`.
    pub(crate) fn supertypes(self, vm: &Vm) -> Result<Vec<Self>> {
        // Listing the members of a class does not load all of it, as this look-up does.
        self.method(vm, c"", 0)?;
        let mut all: Vec<_> = self.lineage().collect();
        let mut index = 0;
        while let Some(class) = all.get(index) {
            let interfaces = Walk::new(*class, optional::class_get_interfaces()?).collect(vm)?;
            for other in interfaces.into_iter().chain([vm.object_class]) {
                if !all.contains(&other) {
                    all.push(other);
                }
            }
            index += 1;
        }
        Ok(all)
    }

    /// Returns the instance fields that this class declares itself, in the order of its source.
    pub(crate) fn instance_fields(self) -> InstanceFields {
        InstanceFields {
            class: self,
            cursor: ptr::null_mut(),
        }
    }

    /// Finds a field of this class or of a base class.
    pub(crate) fn field(self, vm: &Vm, name: &CStr) -> Result<Option<FieldRef>> {
        // SAFETY: the name ends in NUL.
        unsafe { (vm.exports.class_get_field_from_name).call(vm, self, name.as_ptr()) }
    }

    /// Finds a method of this class or of a base class, by its name and its number of parameters.
    pub(crate) fn method(self, vm: &Vm, name: &CStr, count: c_int) -> Result<Option<MethodRef>> {
        // SAFETY: the name ends in NUL.
        unsafe { (vm.exports.class_get_method_from_name).call(vm, self, name.as_ptr(), count) }
    }

    /// Like [`Self::method`], but it is an error if the game lacks the method.
    pub(crate) fn needed_method(self, vm: &Vm, name: &CStr, count: c_int) -> Result<MethodRef> {
        let Some(method) = self.method(vm, name, count)? else {
            let class = self.full_name(vm);
            let name = name.to_str().unwrap_or_default();
            bail!(
                NotFound,
                "the game has stripped the method `{class}.{name}`"
            )
        };
        Ok(method)
    }

    /// Finds the `Invoke` method of a delegate class.
    pub(crate) fn invoke_method(self, vm: &Vm) -> Result<MethodRef> {
        self.needed_method(vm, c"Invoke", ANY_COUNT)
    }
}

/// The instance fields of a class. They are not collected in a `Vec`, because each function that
/// owns one needs a landing pad, which adds to the size of every mod.
pub(crate) struct InstanceFields {
    class: ClassRef,
    cursor: Cursor,
}

impl InstanceFields {
    /// Returns the next field, or `None` at the end and from then on.
    pub(crate) fn next(&mut self, vm: &Vm) -> Result<Option<FieldRef>> {
        loop {
            // SAFETY: the cursor starts null, and is used with one class and one export.
            let field = unsafe {
                (vm.exports.class_get_fields).call(vm, self.class, &raw mut self.cursor)
            }?;
            if !field.is_some_and(FieldRef::is_static) {
                return Ok(field);
            }
        }
    }
}

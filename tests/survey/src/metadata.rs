//! The runtime's metadata, read through its C API and not through the library.

use std::iter;

use il2cpp_delegates_game::{self as game, Word, api, c_text};

const STATIC: i32 = 0x10;
const EXPLICIT_LAYOUT: i32 = 0x10;
const POINTER: i32 = 0x0F;

#[derive(Clone, Copy, PartialEq)]
pub struct Class(Word);

pub struct Parameter {
    pub class: Class,
    pub by_reference: bool,
}

pub struct Field {
    pub name: String,
    pub class: Class,
    pub offset: usize,
}

pub struct Member {
    pub name: String,
    pub is_static: bool,
    /// A field's type, or a method's result.
    pub value: Parameter,
    /// `None` for a field.
    pub parameters: Option<Vec<Parameter>>,
}

/// Returns every type definition of every assembly.
pub fn classes() -> Vec<Class> {
    let classes_of = |image| {
        (0..api::image_get_class_count(image))
            .map(move |index| Class(api::image_get_class(image, index)))
    };
    game::images().flat_map(classes_of).collect()
}

fn non_null(address: Word) -> Option<Word> {
    (address != 0).then_some(address)
}

fn parameters(method: Word) -> Vec<Parameter> {
    (0..api::method_get_param_count(method))
        .map(|index| Parameter::of_type(api::method_get_param(method, index)))
        .collect()
}

impl Parameter {
    fn of_type(ty: Word) -> Self {
        Self {
            class: Class::of_type(ty),
            by_reference: api::type_is_byref(ty),
        }
    }
}

impl Class {
    fn of_type(ty: Word) -> Self {
        Self(api::class_from_type(ty))
    }

    /// Returns the class's `Il2CppTypeEnum`.
    fn code(self) -> i32 {
        api::type_get_type(api::class_get_type(self.0))
    }

    /// Returns the full name, as `il2cpp_type_get_name` prints it.
    pub fn name(self) -> String {
        game::type_name(api::class_get_type(self.0))
    }

    pub fn assembly(self) -> String {
        c_text(api::class_get_assemblyname(self.0))
    }

    pub fn has_namespace(self) -> bool {
        match non_null(api::class_get_declaring_type(self.0)) {
            Some(outer) => Self(outer).has_namespace(),
            None => !c_text(api::class_get_namespace(self.0)).is_empty(),
        }
    }

    pub fn is_delegate(self) -> bool {
        non_null(api::class_get_parent(self.0))
            .is_some_and(|parent| Self(parent).name() == "System.MulticastDelegate")
    }

    pub fn is_generic(self) -> bool {
        api::class_is_generic(self.0)
    }

    pub fn is_primitive(self) -> bool {
        matches!(self.code(), 0x01..=0x0D | 0x18 | 0x19)
    }

    pub fn is_value_type(self) -> bool {
        api::class_is_valuetype(self.0)
    }

    pub fn is_explicit(self) -> bool {
        api::class_get_flags(self.0) & EXPLICIT_LAYOUT != 0
    }

    /// Splits an array or pointer type into its element or pointee, and a suffix such as `[]`.
    pub fn element(self) -> Option<(Self, String)> {
        let suffix = match api::class_get_rank(self.0) {
            0 if self.code() == POINTER => "*".to_owned(),
            0 => return None,
            rank => format!("[{}]", ",".repeat(rank as usize - 1)),
        };
        Some((Self(api::class_get_element_class(self.0)), suffix))
    }

    /// Returns the underlying type, if this is an enum.
    pub fn underlying(self) -> Option<Self> {
        api::class_is_enum(self.0).then(|| Self::of_type(api::class_enum_basetype(self.0)))
    }

    /// Returns the size and alignment of a variable of this type.
    pub fn layout(self) -> (usize, usize) {
        if !self.is_value_type() {
            return (8, 8);
        }
        // Reading the fields makes the runtime lay the type out.
        self.fields();
        let mut align = 0;
        let size = api::class_value_size(self.0, &mut align);
        (size as usize, align as usize)
    }

    /// Returns the instance fields of a value type.
    pub fn fields(self) -> Vec<Field> {
        let mut cursor = 0;
        iter::from_fn(|| non_null(api::class_get_fields(self.0, &mut cursor)))
            .filter(|&field| api::field_get_flags(field) & STATIC == 0)
            .map(|field| Field {
                name: c_text(api::field_get_name(field)),
                class: Self::of_type(api::field_get_type(field)),
                offset: api::field_get_offset(field) - game::HEADER,
            })
            .collect()
    }

    /// Returns this class and all whose members it has. Some may be repeated.
    pub fn supertypes(self) -> Vec<Self> {
        let object = game::class("System.Object");
        let parent =
            (self.0 != object).then(|| non_null(api::class_get_parent(self.0)).unwrap_or(object));
        let mut cursor = 0;
        let interfaces = iter::from_fn(|| non_null(api::class_get_interfaces(self.0, &mut cursor)));
        let bases = interfaces.chain(parent).map(Self);
        iter::once(self)
            .chain(bases.flat_map(Self::supertypes))
            .collect()
    }

    /// Returns the class's own fields and methods. Its static constructor, its generic methods and those
    /// that return by reference are left out, because they cannot be declared.
    pub fn members(self) -> Vec<Member> {
        let mut cursor = 0;
        let fields = iter::from_fn(|| non_null(api::class_get_fields(self.0, &mut cursor)));
        let fields = fields.map(|field| Member {
            name: c_text(api::field_get_name(field)),
            is_static: api::field_get_flags(field) & STATIC != 0,
            value: Parameter::of_type(api::field_get_type(field)),
            parameters: None,
        });
        let methods = game::methods(self.0).filter(|&it| !api::method_is_generic(it));
        let methods = methods.map(|method| Member {
            name: c_text(api::method_get_name(method)),
            is_static: api::method_get_flags(method, &mut 0) as i32 & STATIC != 0,
            value: Parameter::of_type(api::method_get_return_type(method)),
            parameters: Some(parameters(method)),
        });
        (fields.chain(methods.filter(|it| it.name != ".cctor" && !it.value.by_reference))).collect()
    }

    /// Returns the return type and the parameters of a delegate's `Invoke`, unless it was stripped.
    pub fn signature(self) -> Option<(Parameter, Vec<Parameter>)> {
        let invoke = game::invoke_method(self.0)?;
        let result = Parameter::of_type(api::method_get_return_type(invoke));
        Some((result, parameters(invoke)))
    }
}

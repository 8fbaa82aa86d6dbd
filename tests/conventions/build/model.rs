//! The model: C# types and signatures. The C++ compiler confirms each layout that is computed here.

/// A C# type, with its name in each language.
#[derive(Clone, Default)]
pub struct Type {
    pub csharp: String,
    pub cpp: String,
    /// The Rust type that stands for this type in the library's generic parameters.
    pub rust: String,
    pub size: usize,
    pub align: usize,
    /// What the type contains at any depth, as a set of the flags below.
    pub holds: u8,
}

pub const REFERENCE: u8 = 1;
pub const POINTER: u8 = 2;
pub const FLOAT: u8 = 4;
pub const NULLABLE: u8 = 8;
pub const PACKED: u8 = 16;
pub const NULLABLE_OF_PACKED: u8 = 32;

#[derive(Clone)]
pub struct Field {
    pub ty: Type,
    pub offset: usize,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Value,
    /// `fixed T name[length]`.
    Buffer(usize),
    /// A field that overlaps others. It affects the calling convention, but carries no value of its
    /// own.
    Alias,
}

/// The arguments of `StructLayout`.
#[derive(Clone, Copy, Default)]
pub struct Attribute {
    pub explicit: bool,
    pub size: Option<usize>,
    pub pack: Option<usize>,
}

pub struct Struct {
    pub ty: Type,
    pub attribute: Attribute,
    pub fields: Vec<Field>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Value,
    In,
    Ref,
    Out,
}

pub struct Signature {
    pub result: Option<Type>,
    pub parameters: Vec<(Mode, Type)>,
}

#[derive(Default)]
pub struct Model {
    /// Each enum, and its underlying type.
    pub enums: Vec<(Type, Type)>,
    /// The structs, each listed after the structs that it contains.
    pub structs: Vec<Struct>,
    pub signatures: Vec<Signature>,
}

impl Type {
    pub fn scalar(csharp: &str, cpp: &str, rust: &str, size: usize, holds: u8) -> Self {
        Self {
            csharp: csharp.to_owned(),
            cpp: cpp.to_owned(),
            rust: rust.to_owned(),
            size,
            align: size,
            holds,
        }
    }

    pub fn nullable(&self) -> Self {
        Self {
            csharp: format!("{}?", self.csharp),
            cpp: format!("Nullable<{}>", self.cpp),
            rust: format!("Nullable<{}>", self.rust),
            size: self.align + self.size,
            align: self.align,
            holds: self.holds | NULLABLE | (u8::from(self.holds(PACKED)) * NULLABLE_OF_PACKED),
        }
    }

    pub fn holds(&self, flags: u8) -> bool {
        self.holds & flags == flags
    }
}

impl Field {
    pub fn end(&self) -> usize {
        match self.role {
            Role::Buffer(length) => self.offset + self.ty.size * length,
            Role::Value | Role::Alias => self.offset + self.ty.size,
        }
    }
}

impl Attribute {
    /// Returns the alignment that a field of type `ty` has in a struct with this attribute.
    pub fn align(self, ty: &Type) -> usize {
        ty.align.min(self.pack.unwrap_or(usize::MAX))
    }
}

impl Struct {
    pub fn new(name: String, attribute: Attribute, fields: Vec<Field>) -> Self {
        let aligns = fields.iter().map(|field| attribute.align(&field.ty));
        let align = aligns.max().unwrap_or(1);
        let end = fields.iter().map(Field::end).chain(attribute.size).max();
        let mut ty = Type {
            size: end.unwrap_or(1).next_multiple_of(align),
            align,
            holds: fields.iter().fold(0, |all, field| all | field.ty.holds),
            ..Type::scalar(&name, &name, &name, 0, 0)
        };
        if fields.iter().any(|field| field.ty.align > align) {
            ty.holds |= PACKED;
        }
        if ty.holds(REFERENCE) {
            ty.rust += "<'static>";
        }
        Self {
            ty,
            attribute,
            fields,
        }
    }

    /// Returns whether the struct would have the same size without a `Size` attribute.
    pub fn has_natural_size(&self) -> bool {
        let end = self.fields.iter().map(Field::end).max();
        end.is_some_and(|end| end.next_multiple_of(self.ty.align) == self.ty.size)
    }

    /// Returns the fields that carry values, each with its index.
    pub fn values(&self) -> impl Iterator<Item = (usize, &Field)> {
        let fields = self.fields.iter().enumerate();
        fields.filter(|(_, field)| field.role != Role::Alias)
    }
}

impl Signature {
    pub fn csharp(&self) -> String {
        let parameter = |(mode, ty): &(Mode, Type)| {
            let keyword = match mode {
                Mode::Value => "",
                Mode::In => "in ",
                Mode::Ref => "ref ",
                Mode::Out => "out ",
            };
            format!("{keyword}{}", ty.csharp)
        };
        let parameters: Vec<_> = self.parameters.iter().map(parameter).collect();
        let result = self.result.as_ref().map_or("void", |ty| &ty.csharp);
        format!("{result} ({})", parameters.join(", "))
    }

    /// Returns whether the order of `Nullable`'s fields can change which registers x86-64 uses.
    pub fn depends_on_nullable_order(&self) -> bool {
        let by_value = self.parameters.iter().filter(|it| it.0 == Mode::Value);
        (by_value.map(|it| &it.1).chain(&self.result)).any(|ty| {
            ty.size <= 16
                && (ty.holds(NULLABLE_OF_PACKED) || ty.holds(NULLABLE | FLOAT) && ty.size > 8)
        })
    }
}

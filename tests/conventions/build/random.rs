//! Draws a random model. Small structs are the most frequent, because the calling conventions have
//! the most rules for them.

use fastrand::Rng;

use crate::model::{
    Attribute, FLOAT, Field, Mode, Model, NULLABLE, POINTER, REFERENCE, Role, Signature, Struct,
    Type,
};

/// A scalar type's names in C#, C++ and Rust, and its size.
type Row = (&'static str, &'static str, &'static str, usize);

/// The first eight of these can be the underlying type of an enum.
const INTEGERS: &[Row] = &[
    ("sbyte", "int8_t", "i8", 1),
    ("byte", "uint8_t", "u8", 1),
    ("short", "int16_t", "i16", 2),
    ("ushort", "uint16_t", "u16", 2),
    ("int", "int32_t", "i32", 4),
    ("uint", "uint32_t", "u32", 4),
    ("long", "int64_t", "i64", 8),
    ("ulong", "uint64_t", "u64", 8),
    ("char", "char16_t", "u16", 2),
    ("IntPtr", "intptr_t", "isize", 8),
    ("UIntPtr", "uintptr_t", "usize", 8),
];
const BOOLS: &[Row] = &[("bool", "bool", "bool", 1)];
const FLOATS: &[Row] = &[
    ("float", "float", "f32", 4),
    ("float", "float", "f32", 4),
    ("double", "double", "f64", 8),
];
const REFERENCES: &[Row] = &[
    ("object", "Object *", "Object", 8),
    ("string", "Object *", "Str", 8),
];
const POINTERS: &[Row] = &[
    ("void*", "void *", "*mut std::ffi::c_void", 8),
    ("float*", "float *", "*mut f32", 8),
];

struct Draw {
    rng: Rng,
    model: Model,
}

pub fn model(seed: u64, count: u64) -> Model {
    let mut draw = Draw {
        rng: Rng::with_seed(seed),
        model: Model::default(),
    };
    for &(csharp, cpp, rust, size) in &INTEGERS[..8] {
        let name = format!("Enum{}", rust.to_uppercase());
        draw.model.enums.push((
            Type::scalar(&name, cpp, &name, size, 0),
            Type::scalar(csharp, cpp, rust, size, 0),
        ));
    }
    for _ in 0..count {
        let ty = draw.structure();
        let signature = draw.signature(ty);
        draw.model.signatures.push(signature);
    }
    draw.model
}

impl Draw {
    fn one_in(&mut self, count: u32) -> bool {
        self.rng.u32(..count) == 0
    }

    fn row(&mut self, rows: &[Row], holds: u8) -> Type {
        let (csharp, cpp, rust, size) = rows[self.rng.usize(..rows.len())];
        Type::scalar(csharp, cpp, rust, size, holds)
    }

    fn number(&mut self) -> Type {
        match self.rng.bool() {
            true => self.row(FLOATS, FLOAT),
            false => self.row(INTEGERS, 0),
        }
    }

    fn scalar(&mut self) -> Type {
        match self.rng.u32(..12) {
            0 => self.row(BOOLS, 0),
            1 => self.row(POINTERS, POINTER),
            2 | 3 => self.row(REFERENCES, REFERENCE),
            4 | 5 => self.model.enums[self.rng.usize(..8)].0.clone(),
            _ => self.number(),
        }
    }

    /// Picks one of the structs defined so far that satisfies `fit`, or a number if there is none.
    fn earlier(&mut self, fit: impl Fn(&Type) -> bool) -> Type {
        let types = self.model.structs.iter().map(|it| &it.ty);
        let types: Vec<_> = types.filter(|ty| fit(ty)).cloned().collect();
        self.rng.choice(types).unwrap_or_else(|| self.number())
    }

    /// Picks a type of any kind. One time in `struct_odds` it is a struct of at most `room` bytes.
    fn any(&mut self, room: usize, struct_odds: u32) -> Type {
        let is_struct = self.one_in(struct_odds);
        let ty = match is_struct {
            true => self.earlier(|ty| ty.size <= room),
            false => self.scalar(),
        };
        let is_value = is_struct || ty.holds & (REFERENCE | POINTER) == 0;
        match is_value && self.one_in(10) {
            true => ty.nullable(),
            false => ty,
        }
    }

    fn field_types(&mut self) -> Vec<Type> {
        match self.rng.u32(..16) {
            0 => Vec::new(),
            // All fields have one float type, and some may be in a nested struct. ARM64 passes such
            // a struct in float registers if it has up to four floats.
            1..=4 => {
                let float = self.row(FLOATS, FLOAT);
                let mut types = vec![float.clone(); self.rng.usize(1..=5)];
                if self.one_in(3) {
                    let inner = vec![float; self.rng.usize(1..=2)];
                    types.truncate(3);
                    types[0] = self.define(Attribute::default(), inner);
                }
                types
            }
            5 | 6 => (0..self.rng.u32(4..=10)).map(|_| self.any(64, 4)).collect(),
            _ => (0..self.rng.u32(1..=3)).map(|_| self.any(12, 4)).collect(),
        }
    }

    fn structure(&mut self) -> Type {
        let types = self.field_types();
        let can_pack = types.iter().all(|ty| !ty.holds(REFERENCE));
        let attribute = Attribute {
            explicit: !types.is_empty() && self.one_in(4),
            // The 0 is a placeholder, which `define` replaces with the size.
            size: self.one_in(7).then_some(0),
            pack: (can_pack && self.one_in(4)).then(|| 1 << self.rng.u32(..3)),
        };
        self.define(attribute, types)
    }

    fn define(&mut self, mut attribute: Attribute, types: Vec<Type>) -> Type {
        let mut fields = Vec::<Field>::new();
        let mut end = 0_usize;
        for ty in types {
            let align = attribute.align(&ty);
            let gap = attribute.explicit && self.one_in(5);
            let offset = end.next_multiple_of(align) + usize::from(gap) * align;
            let is_number = [INTEGERS, FLOATS]
                .concat()
                .iter()
                .any(|it| it.0 == ty.csharp);
            let role = match is_number && !ty.csharp.ends_with("Ptr") && self.one_in(16) {
                true => Role::Buffer(self.rng.usize(1..=4)),
                false => Role::Value,
            };
            let field = Field { ty, offset, role };
            end = field.end();
            fields.push(field);
        }
        let can_overlap = fields
            .iter()
            .all(|it| it.ty.holds & (REFERENCE | NULLABLE) == 0);
        if attribute.explicit && can_overlap && self.rng.bool() {
            let ty = self.number();
            let offset = self.rng.usize(..end) / ty.align * ty.align;
            let role = Role::Alias;
            fields.push(Field { ty, offset, role });
        }
        let name = format!("S{}", self.model.structs.len());
        if attribute.size.take().is_some() {
            let Type { size, align, .. } = Struct::new(name.clone(), attribute, fields.clone()).ty;
            attribute.size = Some(size + self.rng.usize(..3) * align);
        }
        let structure = Struct::new(name, attribute, fields);
        let ty = structure.ty.clone();
        self.model.structs.push(structure);
        ty
    }

    /// Draws a signature that passes `subject` by value, as a parameter or as its result.
    fn signature(&mut self, subject: Type) -> Signature {
        let count = match self.rng.u32(..4) {
            0 => self.rng.usize(9..=16),
            1 => self.rng.usize(4..=8),
            _ => self.rng.usize(..=3),
        };
        // Some signatures are mostly floats, because no others would use up the float registers.
        let mostly_floats = self.one_in(4);
        let mut parameters: Vec<_> = (0..count).map(|_| self.parameter(mostly_floats)).collect();
        if count > 0 {
            parameters[self.rng.usize(..count)] = (Mode::Value, subject.clone());
        }
        let result = match self.rng.u32(..6) {
            _ if count == 0 => Some(subject),
            0 | 1 => Some(subject),
            2 => None,
            _ => Some(self.any(256, 5)),
        };
        Signature { result, parameters }
    }

    fn parameter(&mut self, mostly_floats: bool) -> (Mode, Type) {
        if mostly_floats && !self.one_in(5) {
            return (Mode::Value, self.row(FLOATS, FLOAT));
        }
        let mode = match self.rng.u32(..14) {
            0 => Mode::In,
            1 => Mode::Ref,
            2 => Mode::Out,
            _ => Mode::Value,
        };
        (mode, self.any(256, 3))
    }
}

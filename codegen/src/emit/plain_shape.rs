//! The *plain shape* of a value type: which scalars it holds at which offsets, and which registers
//! carry it. A C# type and the Rust type that `rust = "path"` puts in its place must have the same
//! plain shape.
//!
//! Each primitive and each generated `Plain` type states its plain shape in `Plain::__SHAPE`. The
//! code of an alias compares that constant with the plain shape of its own entry. A plain shape
//! depends on no Rust name and no other declaration, so it can be compared across files and crates.

use il2cpp_delegates_abi::convention::Scalars;

use crate::model::{ItemId, Kind, Model, Struct, Ty};
use crate::primitive::{PRIMITIVES, Primitive};

/// Fingerprints are computed modulo this prime.
const PRIME: u64 = (1 << 61) - 1;
/// An arbitrary number below the prime.
const BASE: u64 = 0x0B5A_D4EC_EDA1_CE2B;

#[derive(Clone, Copy, Default)]
pub(super) struct PlainShape {
    /// A polynomial hash: the sum of `code * BASE ^ offset` over all scalars, where `code` stands
    /// for a scalar's kind and size. The sum does not depend on how the scalars are grouped into
    /// structs. It takes one step for each field to compute, even if nested structs hold a million
    /// scalars.
    scalars: u64,
    /// The facts from which the calling conventions choose registers.
    convention: Scalars,
    pub has_bools: bool,
    pub has_pointers: bool,
}

impl PlainShape {
    /// Returns the first half of `__SHAPE`, which identifies the scalars and their offsets. A value
    /// that is a single number gets the small constant that the runtime crate gives that primitive.
    pub fn fingerprint(self) -> u64 {
        let is_same = |lone: &&Primitive| self.scalars == Self::of_primitive(lone).scalars;
        match PRIMITIVES.iter().find(is_same) {
            Some(lone) if lone.is_float() => 0xF0 + lone.size as u64,
            Some(lone) if !lone.is_bool() => lone.size as u64,
            _ => self.scalars,
        }
    }

    /// Whether the value's only scalar is a `float` or a `double`.
    pub fn is_one_float(self) -> bool {
        let is_same = |lone: &Primitive| self.scalars == Self::of_primitive(lone).scalars;
        PRIMITIVES.iter().any(|it| it.is_float() && is_same(it))
    }

    /// Returns the second half of `__SHAPE`, which identifies how the value is passed to a
    /// function.
    pub fn passing(self) -> u16 {
        self.convention.passing_code()
    }

    /// Returns a code for the registers that carry the value, alone or as a field of another
    /// struct. The code is 0 if none of them is a floating-point register.
    pub fn registers(self) -> u16 {
        self.convention.register_code()
    }

    /// Returns the plain shape of a primitive. All integers of one size get the same fingerprint.
    fn of_primitive(primitive: &Primitive) -> Self {
        let size = primitive.size;
        if primitive.is_float() {
            return Self::scalar(&["float"], Scalars::float(size));
        }
        let has_bools = primitive.is_bool();
        let kind = if has_bools { "bool" } else { "integer" };
        let is_signed = primitive.rust.starts_with('i');
        Self {
            has_bools,
            ..Self::scalar(&[kind], Scalars::integer(size, is_signed))
        }
    }

    fn scalar(kind: &[&str], convention: Scalars) -> Self {
        let size = convention.size();
        let bytes = kind.iter().flat_map(|word| word.bytes().chain([0]));
        // The hash is FNV-1a, because the standard hasher may change between Rust versions.
        let hash = (bytes.chain([size as u8])).fold(0xCBF2_9CE4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)
        });
        Self {
            scalars: hash % PRIME,
            convention,
            ..Self::default()
        }
    }

    /// Adds `count` consecutive values of the plain shape `part`, starting at `offset`.
    fn add(&mut self, part: Self, offset: usize, count: usize) {
        let mut places = power(BASE, offset);
        if count != 1 {
            places = multiply(places, series(power(BASE, part.convention.size()), count));
        }
        self.scalars = (self.scalars + multiply(part.scalars, places)) % PRIME;
        self.convention.add_field(part.convention, offset);
        self.has_bools |= part.has_bools;
        self.has_pointers |= part.has_pointers;
    }
}

/// The plain shape of each struct and enum that holds no reference and no `Nullable`.
pub(super) struct PlainShapes(Vec<Option<PlainShape>>);

impl PlainShapes {
    pub fn new(model: &Model, items: &[ItemId]) -> Self {
        let mut shapes = Self(vec![None; model.items.len()]);
        for &id in items {
            shapes.compute(model, id);
        }
        shapes
    }

    pub fn get(&self, id: ItemId) -> PlainShape {
        self.0[id].expect("a type that can be `Plain` has a shape")
    }

    fn compute(&mut self, model: &Model, id: ItemId) -> Option<PlainShape> {
        if self.0[id].is_none() {
            let item = &model.items[id];
            self.0[id] = match &item.kind {
                Kind::Enum { underlying, .. } => Some(PlainShape::of_primitive(underlying)),
                Kind::Struct(structure) => self.of_struct(model, &item.canonical, structure),
                _ => None,
            };
        }
        self.0[id]
    }

    fn of_struct(&mut self, model: &Model, name: &str, structure: &Struct) -> Option<PlainShape> {
        let size = structure.layout.size;
        let holds = structure.layout.holds;
        if holds.references || holds.nullables {
            return None;
        }
        let mut shape = PlainShape {
            convention: Scalars::structure(size),
            ..PlainShape::default()
        };
        let mut last_offset = 0;
        let mut end = 0;
        for field in &structure.fields {
            let part = match &field.ty {
                Ty::Primitive(primitive) if !(structure.is_span && primitive.rust == "isize") => {
                    PlainShape::of_primitive(primitive)
                }
                Ty::Item(id) => self.compute(model, *id)?,
                // Each struct has its own rules for what its pointers may point to. So the struct's
                // name goes into the hash, and the pointer matches no other struct's.
                _ => PlainShape {
                    has_pointers: true,
                    ..PlainShape::scalar(&["pointer", name], Scalars::integer(8, false))
                },
            };
            let part_size = part.convention.size();
            let count = structure.buffer_element().map_or(1, |_| size / part_size);
            shape.add(part, field.offset, count);
            last_offset = last_offset.max(field.offset);
            end = end.max(field.offset + count * part_size);
        }
        // IL2CPP fills a declared size, and the room before an explicit offset, with byte arrays.
        let mut filled = if structure.explicit { last_offset } else { 0 };
        if structure.sized {
            // Unlike padding, the bytes after the last field may hold data.
            let spare = PlainShape::scalar(&["spare"], Scalars::integer(1, false));
            shape.add(spare, end, size - end);
            filled = size;
        }
        shape.convention.add_byte_array(filled);
        Some(shape)
    }
}

fn multiply(a: u64, b: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(PRIME)) as u64
}

fn power(base: u64, exponent: usize) -> u64 {
    match exponent {
        0 => 1,
        _ if exponent.is_multiple_of(2) => power(multiply(base, base), exponent / 2),
        _ => multiply(base, power(base, exponent - 1)),
    }
}

/// Returns the sum of the first `count` terms of `1 + ratio + ratio ^ 2 + ...`.
fn series(ratio: u64, count: usize) -> u64 {
    match count {
        0 => 0,
        _ if count.is_multiple_of(2) => {
            multiply(1 + ratio, series(multiply(ratio, ratio), count / 2))
        }
        _ => (1 + multiply(ratio, series(ratio, count - 1))) % PRIME,
    }
}

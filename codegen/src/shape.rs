//! What must agree between a C# value type and the Rust type that `rust = "path"` puts in its place.
//!
//! Each primitive and each generated `Plain` type states its shape in `Plain::__SHAPE`, and the
//! code of an alias compares that with the shape of its own entry. A shape depends on no Rust name
//! and no other declaration, so it can be compared across files and crates.

use il2cpp_delegates_abi::convention::Scalars;

use crate::model::{ItemId, Kind, Model, Struct, Ty};
use crate::primitive::{PRIMITIVES, Primitive};

/// Fingerprints are computed modulo this prime.
const PRIME: u64 = (1 << 61) - 1;
/// An arbitrary number below the prime.
const BASE: u64 = 0x0B5A_D4EC_EDA1_CE2B;

#[derive(Clone, Copy, Default)]
pub(crate) struct Shape {
    /// The sum of `code * BASE ^ offset` over all scalars, where the code stands for a scalar's
    /// kind and size. It does not depend on how the scalars are grouped into structs, and it takes
    /// one step for each field, though nested structs can hold a million scalars.
    scalars: u64,
    /// What the calling conventions see in the value.
    convention: Scalars,
    pub has_bools: bool,
    pub has_pointers: bool,
}

impl Shape {
    /// The first half of `__SHAPE`: which scalars lie where. The runtime crate has the same small
    /// numbers for its primitives.
    pub fn fingerprint(self) -> u64 {
        let is_same = |lone: &&Primitive| self.scalars == Self::of_primitive(lone).scalars;
        match PRIMITIVES.iter().find(is_same) {
            Some(lone) if lone.is_float() => 0xF0 + lone.size as u64,
            Some(lone) if !lone.is_bool() => lone.size as u64,
            _ => self.scalars,
        }
    }

    /// The second half of `__SHAPE`: how the value travels.
    pub fn passing(self) -> u16 {
        self.convention.passing_code()
    }

    /// Which registers carry the value, alone or as a field of another struct. It is 0 if none is a
    /// floating-point register.
    pub fn registers(self) -> u16 {
        self.convention.register_code()
    }

    /// Signedness and names make no difference: every integer of one size has one shape.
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
        // FNV-1a, because the standard hasher may change between Rust versions.
        let hash = (bytes.chain([size as u8])).fold(0xCBF2_9CE4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3)
        });
        Self {
            scalars: hash % PRIME,
            convention,
            ..Self::default()
        }
    }

    /// Adds `count` values of the shape `part`, one after the other from `offset`.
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

/// The shape of each struct and enum that holds no reference and no `Nullable`.
pub(crate) struct Shapes(Vec<Option<Shape>>);

impl Shapes {
    pub fn new(model: &Model, items: &[ItemId]) -> Self {
        let mut shapes = Self(vec![None; model.items.len()]);
        for &id in items {
            shapes.compute(model, id);
        }
        shapes
    }

    pub fn get(&self, id: ItemId) -> Shape {
        self.0[id].expect("a type that can be `Plain` has a shape")
    }

    fn compute(&mut self, model: &Model, id: ItemId) -> Option<Shape> {
        if self.0[id].is_none() {
            let item = &model.items[id];
            self.0[id] = match &item.kind {
                Kind::Enum { underlying, .. } => Some(Shape::of_primitive(underlying)),
                Kind::Struct(structure) => self.of_struct(model, &item.canonical, structure),
                _ => None,
            };
        }
        self.0[id]
    }

    fn of_struct(&mut self, model: &Model, name: &str, structure: &Struct) -> Option<Shape> {
        let size = structure.layout.size;
        let holds = structure.layout.holds;
        if holds.references || holds.nullables {
            return None;
        }
        let mut shape = Shape {
            convention: Scalars::structure(size),
            ..Shape::default()
        };
        let mut last_offset = 0;
        let mut end = 0;
        for field in &structure.fields {
            let part = match &field.ty {
                Ty::Primitive(primitive) => Shape::of_primitive(primitive),
                Ty::Item(id) => self.compute(model, *id)?,
                // What a pointer must point to depends on its struct, so it matches only itself.
                _ => Shape {
                    has_pointers: true,
                    ..Shape::scalar(&["pointer", name], Scalars::integer(8, false))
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
            let spare = Shape::scalar(&["spare"], Scalars::integer(1, false));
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

/// `1 + ratio + ratio ^ 2` and so on, with `count` terms.
fn series(ratio: u64, count: usize) -> u64 {
    match count {
        0 => 0,
        _ if count.is_multiple_of(2) => {
            multiply(1 + ratio, series(multiply(ratio, ratio), count / 2))
        }
        _ => (1 + multiply(ratio, series(ratio, count - 1))) % PRIME,
    }
}

//! Turns an open class into a class, a struct or an enum, and lays out its fields.

use super::class::{Class, Cls, HEADER, PUBLIC, code};
use super::registry::named;

const SEQUENTIAL_LAYOUT: u32 = 0x08;
const EXPLICIT_LAYOUT: u32 = 0x10;

impl Class {
    /// Makes this a class with its parent's fields and then `fields`.
    pub fn make_class(&'static self, parent: Cls, fields: &[(Cls, &str)]) -> Cls {
        self.edit(|shape| {
            shape.parent = Some(parent);
            shape.instance_size = parent.shape().instance_size;
            shape.holds_references = parent.shape().holds_references;
            shape.is_open = false;
        });
        for &(class, name) in fields {
            self.append_field(class, name);
        }
        self
    }

    /// Makes this a struct with no fields yet. [`Self::finish_struct`] completes it.
    pub fn begin_struct(&'static self) -> Cls {
        self.make_class(named("System.ValueType"), &[])
            .edit(|shape| {
                shape.code = code::VALUE_TYPE;
                shape.flags = PUBLIC | SEQUENTIAL_LAYOUT;
                shape.value_align = Some(1);
            })
    }

    /// Pads a struct to its alignment as C does, and then up to `size`, which is the `Size` of its
    /// `StructLayout`. A struct with explicit offsets takes exactly `size` bytes if its fields fit.
    pub fn finish_struct(&'static self, size: usize) -> Cls {
        let natural = self.size().next_multiple_of(self.align());
        let packed = self.shape().flags & EXPLICIT_LAYOUT != 0 && size >= self.size();
        let size = if packed { size } else { natural.max(size) }.max(1);
        self.edit(|shape| {
            shape.instance_size = HEADER + size;
            shape.value_align = Some(self.align().min(1 << size.trailing_zeros()));
        })
    }

    pub fn make_struct(&'static self, fields: &[(Cls, &str)]) -> Cls {
        self.begin_struct();
        for &(class, name) in fields {
            self.append_field(class, name);
        }
        self.finish_struct(0)
    }

    pub fn make_enum(&'static self, underlying: Cls) -> Cls {
        let parent = named("System.Enum");
        self.make_struct(&[(underlying, "value__")]).edit(|shape| {
            shape.flags = PUBLIC;
            shape.parent = Some(parent);
            shape.element = Some(underlying);
            shape.is_enum = true;
        })
    }

    pub fn append_field(&'static self, class: Cls, name: &str) {
        self.append_packed(class, name, usize::MAX);
    }

    /// Adds a field that is aligned to at most `pack`.
    pub fn append_packed(&'static self, class: Cls, name: &str, pack: usize) {
        let align = class.align().min(pack);
        let offset = self.shape().instance_size.next_multiple_of(align);
        self.place_field(class, name, offset);
    }

    /// Lowers a struct's alignment to the `Pack` of its `StructLayout`.
    pub fn pack(&'static self, pack: usize) -> Cls {
        self.edit(|shape| shape.value_align = shape.value_align.map(|align| align.min(pack)))
    }

    /// Adds a field with a `FieldOffset`.
    pub fn overlay_field(&'static self, class: Cls, name: &str, offset: usize) {
        self.edit(|shape| shape.flags = PUBLIC | EXPLICIT_LAYOUT);
        self.place_field(class, name, HEADER + offset);
    }

    fn place_field(&'static self, class: Cls, name: &str, offset: usize) {
        self.add_field(class, name, offset, false);
        self.edit(|shape| {
            shape.instance_size = shape.instance_size.max(offset + class.size());
            shape.value_align = shape.value_align.map(|align| align.max(class.align()));
            shape.holds_references |= class.is_traced();
        });
    }
}

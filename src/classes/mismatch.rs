//! The error for a declaration that differs from the game's type. It shows both sides, and offers
//! the game's type as entries for `delegates.toml`.
//!
//! Every mod contains this code, so the message is written piece by piece into one string. That
//! takes about half the bytes of formatting each piece.

use il2cpp_delegates_abi::description::{Signature, ValueType};

use super::lookup;
use super::sides::Sides;
use crate::runtime::{ClassRef, Error, ErrorKind, MethodRef, Result, TypeRef};

/// The most types that one error looks at. A generic struct can reach endlessly many through arrays.
const MOST_TYPES: usize = 512;
const EXPLICIT: &str = " explicit offsets;";

/// The part of a description that differs from the game.
pub(super) enum Difference<'a> {
    /// The declared signature, and the game's `Invoke`.
    Signature(&'a Signature<'a>, MethodRef),
    /// A type's name in the description, and the game's class of that name.
    Type(&'a str, ClassRef),
}

impl Sides<'_> {
    /// Returns the error for `difference`.
    #[cold]
    #[inline(never)]
    pub(super) fn mismatch(&self, difference: Difference<'_>) -> Error {
        let mut message = Message {
            sides: self,
            text: String::new(),
            is_muted: false,
            classes: Vec::new(),
        };
        match message.write(difference) {
            Ok(()) => Error::of(ErrorKind::Mismatch, format_args!("{}", &*message.text)),
            Err(error) => error,
        }
    }
}

struct Message<'a> {
    sides: &'a Sides<'a>,
    text: String,
    /// Whether anything that is added is left out of the text.
    is_muted: bool,
    /// The types that may need an entry, in the order in which they were found.
    classes: Vec<ClassRef>,
}

impl Message<'_> {
    #[inline(never)]
    fn write(&mut self, difference: Difference<'_>) -> Result<()> {
        let what = match difference {
            Difference::Signature(..) => "its signature",
            Difference::Type(name, _) => name,
        };
        let described = self.sides.description.name().as_str();
        self.add("the declaration of `")
            .add(described)
            .add("` differs from the game's in ")
            .add(what)
            .add("\n  declared: ");
        match difference {
            Difference::Signature(declared, invoke) => {
                self.signatures(declared, invoke);
                Ok(())
            }
            Difference::Type(name, class) => self.types(name, class),
        }
    }

    /// Writes both signatures, in the form `System.Void (System.Int32, System.Byte&)`.
    fn signatures(&mut self, declared: &Signature<'_>, invoke: MethodRef) {
        self.add(declared.result().ty.as_str()).add(" (");
        let mut separator = "";
        for passed in declared.parameters() {
            let mark = if passed.by_reference { "&" } else { "" };
            self.add(separator).add(passed.ty.as_str()).add(mark);
            separator = ", ";
        }
        self.add(")\n  the game: ")
            .ty(invoke.return_type())
            .add(" (");
        separator = "";
        for ty in invoke.parameters() {
            // The runtime's name for a by-reference type has the `&` already.
            self.add(separator).ty(ty);
            separator = ", ";
        }
        self.add(")");
    }

    /// Writes both sides of the type `name`, and then the entries that declare the game's.
    fn types(&mut self, name: &str, mut class: ClassRef) -> Result<()> {
        let declared = self.sides.declared(name);
        self.declared_type(declared.clone());
        self.add("\n  the game: ").real_type(class)?;
        if let Some(ValueType::Nullable { value, .. }) = declared {
            self.add(" check the `pack` of `")
                .add(value.as_str())
                .add("`");
            class = lookup::class(self.sides.vm, value)?;
        }
        self.add("\n  paste into `[types]`:").note(class);
        for index in 0..MOST_TYPES {
            let Some(&class) = self.classes.get(index) else {
                break;
            };
            self.entry(class, index == 0)?;
        }
        Ok(())
    }

    /// Writes a declared type. A struct has the form `8 bytes: System.Single x @ 0; ...`.
    fn declared_type(&mut self, declared: Option<ValueType<'_>>) {
        match declared {
            None => self.add("a class"),
            Some(ValueType::Opaque) => self.add("a value type"),
            Some(ValueType::Enum(underlying)) => self.add("an enum of ").add(underlying.as_str()),
            Some(ValueType::Nullable { size, .. }) => self.number(size).add(" bytes"),
            Some(ValueType::Struct(layout, fields)) => {
                self.size(layout.size, layout.is_explicit);
                for field in fields {
                    self.add(" ")
                        .add(field.ty.as_str())
                        .place(field.name, field.offset);
                }
                self
            }
        };
    }

    /// Writes one of the game's types, in the form that [`Self::declared_type`] has.
    fn real_type(&mut self, class: ClassRef) -> Result<()> {
        let vm = self.sides.vm;
        if let Some(underlying) = class.underlying_type() {
            self.add("an enum of ").ty(underlying);
        } else if class.is_value_type() {
            self.size(class.field_layout(vm)?.0, class.has_explicit_layout());
            let mut fields = class.instance_fields();
            while let Some(field) = fields.next(vm)? {
                self.add(" ")
                    .ty(field.ty())
                    .place(field.name(), field.unboxed_offset());
            }
        } else {
            self.add("a class");
        }
        Ok(())
    }

    fn size(&mut self, size: usize, is_explicit: bool) {
        self.number(size)
            .add(" bytes:")
            .add(if is_explicit { EXPLICIT } else { "" });
    }

    #[inline(never)]
    fn place(&mut self, field: &str, offset: usize) {
        self.add(" ").add(field).add(" @ ").number(offset).add(";");
    }

    /// Writes the entry for `class`, if it needs one.
    fn entry(&mut self, class: ClassRef, is_first: bool) -> Result<()> {
        let name = class.full_name(self.sides.vm);
        // A type that is declared already keeps its entry, and has a check of its own. But that check
        // allows an explicit layout to have extra fields, which can raise its alignment and so move
        // it within the first type.
        let is_needed =
            is_first || self.sides.declared(&name).is_none() || class.has_explicit_layout();
        // An entry that is not needed is still visited, to find the types of its fields.
        self.is_muted = !is_needed;
        self.add("\n\"").add(&name).add("\" = { ");
        if let Some(underlying) = class.underlying_type() {
            self.add("enum = \"").ty(underlying).add("\"");
        } else if class.is_value_type() {
            self.struct_keys(class)?;
        } else {
            self.add("class = true");
        }
        self.add(" }");
        Ok(())
    }

    /// Writes the keys of a struct's entry, and notes the value types of its fields. The runtime
    /// shows neither `Pack` nor `Size`, so each is written only if the layout requires it.
    fn struct_keys(&mut self, class: ClassRef) -> Result<()> {
        let vm = self.sides.vm;
        let (size, align) = class.field_layout(vm)?;
        let mut end = 0;
        let mut is_packed = false;
        self.add("struct = [");
        let mut fields = class.instance_fields();
        while let Some(field) = fields.next(vm)? {
            let offset = field.unboxed_offset();
            self.add(if end == 0 { "\"" } else { ", \"" });
            self.ty(field.ty()).add(" ").add(field.name());
            if class.has_explicit_layout() {
                self.add(" @ ").number(offset);
            }
            self.add("\"");

            let Some(mut inner) = field.ty().class(vm)? else {
                continue;
            };
            let (inner_size, inner_align) = inner.field_layout(vm)?;
            end = end.max(offset + inner_size);
            is_packed |= inner_align > align;
            while inner.rank() > 0 || inner.ty().is_pointer() {
                inner = inner.element();
            }
            if inner.needs_declaration() {
                self.note(inner);
            }
        }
        self.add("]");
        if is_packed {
            self.add(", pack = ").number(align);
        }
        // Without a `Size`, a struct ends at the first multiple of its alignment after its fields,
        // and an empty struct takes one byte.
        if size >= end + align && size > 1 {
            self.add(", size = ").number(size);
        }
        Ok(())
    }

    #[inline(never)]
    fn note(&mut self, class: ClassRef) {
        if self.classes.iter().all(|&other| other != class) {
            self.classes.push(class);
        }
    }

    #[inline(never)]
    fn add(&mut self, text: &str) -> &mut Self {
        if !self.is_muted {
            self.text.push_str(text);
        }
        self
    }

    #[inline(never)]
    fn number(&mut self, number: usize) -> &mut Self {
        self.add(&format!("{number}"))
    }

    #[inline(never)]
    fn ty(&mut self, ty: TypeRef) -> &mut Self {
        self.add(&ty.full_name(self.sides.vm))
    }
}

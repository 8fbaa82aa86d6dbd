//! Writes the model in C++, as IL2CPP would. `native/game.h` has the callers and callees.

use std::fmt::{Error, Write};

use crate::model::{Field, Mode, Model, Role, Struct};

/// Returns the C++ source. With `other_sizes`, every second struct gains a `Size` attribute if its
/// declaration has none, and loses it otherwise, provided that its layout stays the same.
pub fn write(model: &Model, other_sizes: bool) -> Result<String, Error> {
    let mut out = String::from("#include \"game.h\"\nnamespace {\n");
    for (index, structure) in model.structs.iter().enumerate() {
        let differs = other_sizes && index % 2 == 0 && structure.has_natural_size();
        let has_size = structure.attribute.size.is_some() != differs;
        write_struct(&mut out, structure, has_size)?;
    }
    out += "}\nextern \"C\" const Case CASES[] = {\n";
    for signature in &model.signatures {
        let result = signature.result.as_ref().map_or("void", |ty| &ty.cpp);
        write!(out, "Signature<{result}")?;
        for (mode, ty) in &signature.parameters {
            let mode = match mode {
                Mode::Value => "Value",
                Mode::In => "In",
                Mode::Ref | Mode::Out => "Ref",
            };
            write!(out, ", {mode}<{}>", ty.cpp)?;
        }
        out += ">::entries(),\n";
    }
    Ok(out + "};\n")
}

fn write_struct(out: &mut String, structure: &Struct, has_size: bool) -> Result<(), Error> {
    let Struct { ty, attribute, .. } = structure;
    let name = &ty.cpp;
    let size = ty.size;
    let align = ty.align;
    let mut body = String::new();
    for (index, field) in structure.fields.iter().enumerate() {
        body += &match attribute.explicit {
            true => explicit_member(index, field),
            false => format!("{} f{index};\n", field_type(field)),
        };
    }
    if attribute.explicit {
        body = format!("union {{\n{body}}};\n");
    }
    if has_size || structure.fields.is_empty() {
        body = format!("union {{ struct {{\n{body}}}; uint8_t padding[{size}]; }};\n");
    }
    let definition = format!("struct {name} {{\n{body}}};\n");
    *out += &match attribute.pack {
        Some(pack) => packed(pack, &definition),
        None => definition,
    };
    writeln!(
        out,
        "static_assert(sizeof({name}) == {size} && alignof({name}) == {align});"
    )?;

    // A packed field cannot be bound to a reference, so each is copied in and out.
    let mut make = String::new();
    let mut see = String::new();
    for (index, field) in structure.values() {
        let offset = field.offset;
        let ty = field_type(field);
        writeln!(
            out,
            "static_assert(offsetof({name}, f{index}) == {offset});"
        )?;
        write!(make, "value.f{index} = made<{ty}>(); ")?;
        write!(see, "see(value.f{index}); ")?;
    }
    writeln!(out, "void make([[maybe_unused]] {name} &value) {{ {make}}}")?;
    writeln!(out, "void see([[maybe_unused]] {name} value) {{ {see}}}")
}

fn field_type(field: &Field) -> String {
    match field.role {
        Role::Buffer(length) => format!("FixedBuffer<{}, {length}>", field.ty.cpp),
        Role::Value | Role::Alias => field.ty.cpp.clone(),
    }
}

/// Writes a field of an explicit layout as IL2CPP does, as two members of a union. The first is a
/// packed struct of padding and the field. The second is an unpacked copy, which aligns the union.
fn explicit_member(index: usize, field: &Field) -> String {
    let member = |name: String| {
        let padding = match field.offset {
            0 => String::new(),
            offset => format!("char {name}_padding[{offset}];"),
        };
        format!("struct {{ {padding} {} {name}; }};\n", field_type(field))
    };
    packed(1, &member(format!("f{index}"))) + &member(format!("twin{index}"))
}

fn packed(pack: usize, definition: &str) -> String {
    format!("#pragma pack(push, {pack})\n{definition}#pragma pack(pop)\n")
}

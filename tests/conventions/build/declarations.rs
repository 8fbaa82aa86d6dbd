//! Writes the model as an author would declare it in `delegates.toml`.

use std::fmt::{Error, Write};

use crate::model::{Model, Role, Struct};

pub fn write(model: &Model) -> Result<String, Error> {
    let mut out = String::from("[delegates]\n");
    for (n, signature) in model.signatures.iter().enumerate() {
        let signature = signature.csharp();
        writeln!(out, "D{n} = {{ type = 'D{n}', signature = '{signature}' }}")?;
    }
    out += "[handlers]\n";
    for n in 0..model.signatures.len() {
        let keys = format!("delegate = 'D{n}', function = 'crate::cases");
        writeln!(out, "function{n} = {{ {keys}::function{n}' }}")?;
        writeln!(
            out,
            "method{n} = {{ {keys}::method{n}', instance = 'object' }}"
        )?;
    }
    out += "[types]\n";
    for (ty, underlying) in &model.enums {
        writeln!(out, "{} = {{ enum = '{}' }}", ty.csharp, underlying.csharp)?;
    }
    for structure in &model.structs {
        write_struct(&mut out, structure)?;
    }
    Ok(out)
}

fn write_struct(out: &mut String, structure: &Struct) -> Result<(), Error> {
    let attribute = structure.attribute;
    write!(out, "{} = {{ struct = [", structure.ty.csharp)?;
    for (index, field) in structure.fields.iter().enumerate() {
        match field.role {
            Role::Buffer(length) => write!(out, "'fixed {} f{index}[{length}]", field.ty.csharp)?,
            Role::Value | Role::Alias => write!(out, "'{} f{index}", field.ty.csharp)?,
        }
        if attribute.explicit {
            write!(out, " @ {}", field.offset)?;
        }
        *out += "', ";
    }
    *out += "]";
    for (key, value) in [("size", attribute.size), ("pack", attribute.pack)] {
        if let Some(value) = value {
            write!(out, ", {key} = {value}")?;
        }
    }
    writeln!(out, " }}")
}

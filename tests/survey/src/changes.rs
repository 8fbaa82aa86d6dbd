//! The mistakes that an author might make in a declaration.

use crate::declaration::{Declaration, Field, Kind, Struct};

/// Returns copies of `original` that have one change each, with a label for the kind of change.
pub fn copies(original: &Declaration) -> Vec<(&'static str, Declaration)> {
    let mut copies = Vec::new();
    let mut add = |label, change: &dyn Fn(&mut Declaration)| {
        let mut copy = original.clone();
        change(&mut copy);
        copies.push((label, copy));
    };
    add("return changed", &|it| retype(&mut it.result));
    add("parameter added", &|it| it.parameters.push("int".into()));
    for (index, parameter) in original.parameters.iter().enumerate() {
        let flipped = match parameter.strip_suffix('&') {
            Some(referent) => referent.to_owned(),
            None => format!("{parameter}&"),
        };
        add("parameter dropped", &|it| drop(it.parameters.remove(index)));
        add("parameter retyped", &|it| retype(&mut it.parameters[index]));
        add("by-ref flipped", &|it| {
            it.parameters[index].clone_from(&flipped)
        });
    }
    for (name, kind) in &original.types {
        let mut others = other_kinds(kind);
        // This is a mistake only where the type is passed by value, by reference or in an array.
        // Behind a pointer, the library uses nothing but the type's name.
        let mut passed = original.parameters.iter().chain([&original.result]);
        if passed.any(|ty| ty.trim_end_matches(['&', '[', ']']) == name) {
            others.push(("value type taken for a class", Kind::Class));
        }
        for (label, kind) in others {
            add(label, &|it| {
                drop(it.types.insert(name.clone(), kind.clone()))
            });
        }
    }
    copies
}

fn other_kinds(kind: &Kind) -> Vec<(&'static str, Kind)> {
    let mut others = Vec::new();
    match kind {
        Kind::Class | Kind::Opaque => {}
        Kind::Enum(underlying) => {
            let mut underlying = underlying.clone();
            retype(&mut underlying);
            others.push(("enum retyped", Kind::Enum(underlying)));
        }
        Kind::Struct(structure) => {
            let mut add = |label, change: &dyn Fn(&mut Vec<Field>)| {
                let mut copy: Struct = structure.clone();
                change(&mut copy.fields);
                others.push((label, Kind::Struct(copy)));
            };
            for index in 0..structure.fields.len() {
                add("field retyped", &|it| retype(&mut it[index].ty));
                if !only_overlaps_integers(&structure.fields, index) {
                    add("field dropped", &|it| drop(it.remove(index)));
                }
            }
            if structure.fields.len() > 1 {
                add("fields swapped", &|it| it.swap(0, 1));
            }
        }
    }
    others
}

/// Whether a field is an integer whose bytes all belong to other integers too. Leaving out such a
/// field is no mistake.
fn only_overlaps_integers(fields: &[Field], index: usize) -> bool {
    let bytes = |field: &Field| {
        let size = match field.ty.strip_prefix("System.")? {
            "Byte" | "SByte" => 1,
            "Int16" | "UInt16" | "Char" => 2,
            "Int32" | "UInt32" => 4,
            "Int64" | "UInt64" | "IntPtr" | "UIntPtr" => 8,
            _ => return None,
        };
        field.offset.map(|offset| offset..offset + size)
    };
    let others = fields[..index].iter().chain(&fields[index + 1..]);
    let is_covered = |byte| {
        others
            .clone()
            .filter_map(bytes)
            .any(|it| it.contains(&byte))
    };
    bytes(&fields[index]).is_some_and(|mut own| own.all(is_covered))
}

/// Replaces a type with a different one. A type in `TWINS` keeps its size, so that only its name
/// can reveal the change.
fn retype(ty: &mut String) {
    const TWINS: [[&str; 2]; 8] = [
        ["System.SByte", "System.Byte"],
        ["System.Int16", "System.UInt16"],
        ["System.Int32", "System.UInt32"],
        ["System.Int64", "System.UInt64"],
        ["System.Boolean", "System.Byte"],
        ["System.Char", "System.UInt16"],
        ["System.Single", "System.Int32"],
        ["System.Object", "System.String"],
    ];
    let (name, suffix) = ty.split_at(ty.trim_end_matches('&').len());
    let twin = |&[a, b]: &[&'static str; 2]| match name {
        _ if name == a => Some(b),
        _ if name == b => Some(a),
        _ => None,
    };
    *ty = TWINS
        .iter()
        .find_map(twin)
        .unwrap_or("System.Object")
        .to_owned()
        + suffix;
}

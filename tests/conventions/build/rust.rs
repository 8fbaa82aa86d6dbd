//! Writes the Rust side of each case: its callbacks, and its call of `invoke`.

use std::fmt::{Error, Write};

use crate::model::{Attribute, Mode, Model, POINTER, Role, Signature, Struct};

pub fn write(model: &Model, seed: u64) -> Result<String, Error> {
    let mut out = format!("pub const SEED: u64 = {seed};\n");
    for (ty, underlying) in &model.enums {
        let name = &ty.rust;
        let underlying = &underlying.rust;
        let make = format!("Self({underlying}::make())");
        write_sample(
            &mut out,
            name,
            &make,
            &format!("{underlying}::see(value.0)"),
        )?;
    }
    for structure in &model.structs {
        write_struct(&mut out, structure)?;
    }
    let mut cases = String::new();
    for (n, signature) in model.signatures.iter().enumerate() {
        write_callbacks(&mut out, n, signature)?;
        write_caller(&mut out, n, signature)?;
        let names: String = (0..signature.parameters.len())
            .map(|index| format!("a{index}, "))
            .collect();
        writeln!(
            cases,
            "Case {{
                signature: {:?},
                depends_on_nullable_order: {},
                class: class_of::<D{n}>,
                function: || delegates::function{n}().map(SafePtr::new),
                method: |target| delegates::method{n}(target).map(SafePtr::new),
                closure: |word| D{n}::new(move |{names}| {{ tape::see(word); function{n}({names}) }}).map(SafePtr::new),
                invoke: invoke{n},
            }},",
            signature.csharp(),
            signature.depends_on_nullable_order(),
        )?;
    }
    writeln!(out, "pub const CASES: &[Case] = &[\n{cases}];")?;
    Ok(out)
}

fn write_sample(out: &mut String, ty: &str, make: &str, see: &str) -> Result<(), Error> {
    writeln!(
        out,
        "impl Sample for {ty} {{
            fn make<'a>() -> Arg<'a, Self> {{ {make} }}
            fn see(value: Arg<'_, Self>) {{ {see} }}
        }}"
    )
}

fn write_struct(out: &mut String, structure: &Struct) -> Result<(), Error> {
    let Attribute {
        explicit,
        size,
        pack,
    } = structure.attribute;
    let has_accessors = explicit || size.or(pack).is_some();
    let mut make = format!("let mut value = {}::default(); ", structure.ty.csharp);
    let mut see = String::new();
    for (index, field) in structure.values() {
        let ty = &field.ty.rust;
        let get = format!("value.f{index}{}", if has_accessors { "()" } else { "" });
        if let Role::Buffer(_) = field.role {
            let elements = format!("std::array::from_fn(|_| {ty}::make())");
            write!(
                make,
                "let mut field = {get}; field.set_elements({elements}); "
            )?;
            write!(see, "{get}.elements().into_iter().for_each({ty}::see); ")?;
        } else {
            write!(make, "let field = <{ty}>::make(); ")?;
            write!(see, "<{ty}>::see({get}); ")?;
        }
        match has_accessors {
            true => write!(make, "value.set_f{index}(field); ")?,
            false => write!(make, "{get} = field; ")?,
        }
    }
    write_sample(out, &structure.ty.rust, &(make + "value"), &see)
}

fn write_callbacks(out: &mut String, n: usize, signature: &Signature) -> Result<(), Error> {
    let mut parameters = String::new();
    let mut names = String::new();
    let mut reads = String::new();
    let mut writes = String::new();
    for (index, (mode, ty)) in signature.parameters.iter().enumerate() {
        let name = format!("a{index}");
        let ty = &ty.rust;
        let (form, read) = match mode {
            Mode::Value => ("Arg", format!("<{ty}>::see({name}); ")),
            Mode::In => ("In", format!("<{ty}>::see_owned({name}.get()); ")),
            Mode::Ref | Mode::Out => {
                write!(writes, "unsafe {{ {name}.set_trusted(<{ty}>::make()) }}; ")?;
                ("Ref", format!("<{ty}>::see_owned({name}.get()); "))
            }
        };
        write!(parameters, "{name}: {form}<'_, {ty}>, ")?;
        write!(names, "{name}, ")?;
        reads += &read;
    }
    let (result, value) = match &signature.result {
        None => ("()".to_owned(), String::new()),
        Some(ty) if ty.holds(POINTER) => (
            format!("Trusted<Owned<{}>>", ty.rust),
            format!("unsafe {{ Trusted::new(<{}>::make_owned()) }}", ty.rust),
        ),
        Some(ty) => (
            format!("Owned<{}>", ty.rust),
            format!("<{}>::make_owned()", ty.rust),
        ),
    };
    writeln!(
        out,
        "pub fn function{n}({parameters}) -> {result} {{ {reads}{writes}{value} }}
        pub fn method{n}(this: Local<'_>, {parameters}) -> {result} {{ Object::see(Some(this)); function{n}({names}) }}"
    )
}

fn write_caller(out: &mut String, n: usize, signature: &Signature) -> Result<(), Error> {
    let mut variables = String::new();
    let mut arguments = String::new();
    let mut reads = String::new();
    for (index, (mode, ty)) in signature.parameters.iter().enumerate() {
        let name = format!("a{index}");
        let ty = &ty.rust;
        if let Mode::Ref | Mode::Out = mode {
            write!(variables, "let mut {name} = <{ty}>::make_owned(); ")?;
            write!(arguments, "&mut {name}, ")?;
            write!(reads, "<{ty}>::see_owned({name}); ")?;
        } else {
            write!(variables, "let {name} = <{ty}>::make(); ")?;
            write!(arguments, "{name}, ")?;
        }
    }
    if let Some(ty) = &signature.result {
        write!(reads, "<{}>::see_owned(result); ", ty.rust)?;
    }
    writeln!(
        out,
        "fn invoke{n}(delegate: &SafePtr) -> Result<()> {{
            let delegate = D{n}::from_object(delegate)?;
            {variables}let result = unsafe {{ delegate.invoke({arguments}) }}?;
            {reads}Ok(())
        }}"
    )
}

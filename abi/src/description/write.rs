//! Writes descriptions and the names of types.
//!
//! Each function returns a value that prints its piece of text, so nothing is allocated here. A
//! description is the described type's name followed by its parts, and each part prints the `;`
//! before it. The caller must pass names that follow the grammar, because nothing here checks them.
//!
//! ```
//! use il2cpp_delegates_abi::description::write;
//!
//! let name = write::array("Side", 2);
//! let part = write::enumeration("Side", "System.Byte");
//! assert_eq!(format!("{name}{part}"), "Side[,];enum|Side|System.Byte");
//! ```

use core::fmt::{Display, from_fn};

use super::{DELEGATE_MARK, Field, Head, Layout, Passed};

/// The name of a class, struct or enum. `arguments` is empty unless the type is generic.
pub fn named(path: &str, assembly: Option<&str>, arguments: &[impl Display]) -> impl Display {
    from_fn(move |out| {
        out.write_str(path)?;
        if let Some(assembly) = assembly {
            write!(out, "@{assembly}")?;
        }
        if let [first, others @ ..] = arguments {
            write!(out, "<{first}")?;
            for argument in others {
                write!(out, ",{argument}")?;
            }
            out.write_str(">")?;
        }
        Ok(())
    })
}

/// The name of a pointer type.
pub fn pointer(pointee: impl Display) -> impl Display {
    from_fn(move |out| write!(out, "{pointee}*"))
}

/// The name of an array type with `rank` dimensions.
pub fn array(element: impl Display, rank: usize) -> impl Display {
    from_fn(move |out| {
        write!(out, "{element}[")?;
        for _ in 1..rank {
            out.write_str(",")?;
        }
        out.write_str("]")
    })
}

/// The start of a member's description. The name of the member's class comes next.
pub fn head(head: Head<'_>) -> impl Display {
    from_fn(move |out| {
        let modifier = if head.is_static { "static " } else { "" };
        write!(out, "{modifier}{} {}", head.kind.keyword(), head.name)?;
        if let Some(field) = head.field {
            write!(out, " {field}")?;
        }
        out.write_str(";")
    })
}

/// The part for the signature of a delegate type or a member.
pub fn invoke<T: Display>(result: Passed<T>, parameters: &[Passed<T>]) -> impl Display {
    from_fn(move |out| {
        write!(out, "{DELEGATE_MARK}{result}")?;
        for parameter in parameters {
            write!(out, "|{parameter}")?;
        }
        Ok(())
    })
}

/// The part for a struct.
pub fn structure(
    name: impl Display,
    layout: Layout,
    fields: &[Field<'_, impl Display>],
) -> impl Display {
    from_fn(move |out| {
        out.write_str(if layout.is_explicit {
            ";explicit"
        } else {
            ";struct"
        })?;
        if let Some(pack) = layout.pack {
            write!(out, "{pack}")?;
        }
        let mark = register_mark(layout.decides_registers);
        write!(out, "{mark}|{name}|{}", layout.size)?;
        for Field { ty, name, offset } in fields {
            write!(out, "|{ty}|{name}|{offset}")?;
        }
        Ok(())
    })
}

/// The part for an enum.
pub fn enumeration(name: impl Display, underlying: impl Display) -> impl Display {
    from_fn(move |out| write!(out, ";enum|{name}|{underlying}"))
}

/// The part for a `Nullable` of `value`, which takes `size` bytes in all.
pub fn nullable(
    name: impl Display,
    value: impl Display,
    size: usize,
    decides_registers: bool,
) -> impl Display {
    let mark = register_mark(decides_registers);
    from_fn(move |out| write!(out, ";nullable{mark}|{name}|{value}|{size}"))
}

/// The part for a struct whose layout is not declared.
pub fn opaque(name: impl Display) -> impl Display {
    from_fn(move |out| write!(out, ";opaque|{name}"))
}

fn register_mark(decides_registers: bool) -> &'static str {
    if decides_registers { "!" } else { "" }
}

//! Counts how many bytes a file expands to, and enforces the limit on that total.
//!
//! The other limits each apply to one declaration, but a small file can still produce a huge
//! output. A short name stands for a long one, a description repeats every struct that it reaches,
//! and a handler repeats its delegate's signature. Each such copy is counted before the next is
//! made, so the generator's time and memory are proportional to the size of its input plus this
//! total.

use std::cell::Cell;

use crate::diagnostics::{Problem, Span};
use crate::limits;
use crate::syntax::{Name, Parsed, Signature, Type};

/// The bytes that are counted for each name in addition to its text. Even a short name takes
/// memory.
const OVERHEAD: usize = 32;

pub(crate) struct Expansion {
    total: Cell<usize>,
    limit: usize,
}

impl Expansion {
    pub fn new(file: &str, dump: &str) -> Self {
        Self {
            total: Cell::new(0),
            limit: limits::expansion(file.len(), dump.len()),
        }
    }

    pub fn add(&self, bytes: usize) {
        self.total.set(self.total.get().saturating_add(bytes));
    }

    pub fn add_text(&self, text: &str) {
        self.add(OVERHEAD + text.len());
    }

    /// Counts a name without its type arguments.
    pub fn add_name(&self, name: &Name) {
        self.add_text(&name.path);
        self.add(name.assembly.as_ref().map_or(0, String::len));
    }

    pub fn add_type(&self, ty: &Type) {
        ty.walk(&mut |part| match part {
            Type::Named(name) => self.add_name(name),
            _ => self.add(OVERHEAD),
        });
    }

    pub fn add_signature(&self, signature: &Signature) {
        signature.types().for_each(|ty| self.add_type(ty));
        let names = signature.parameters.iter().flat_map(|it| &it.name);
        self.add(names.map(String::len).sum());
    }

    /// Fails, with an error at `span`, once the total has passed the limit.
    pub fn check(&self, span: Span) -> Parsed<()> {
        if self.total.get() <= self.limit {
            return Ok(());
        }
        let limit = self.limit >> 20;
        let message =
            format!("with this entry, the file expands to more than its limit of {limit} MiB");
        Err(Problem::new(span, message)
            .note("each use of a type repeats its full name and every struct that it reaches")
            .help(
                "declare structs that are not passed by value as `{ opaque = true }`, or split the \
                 declarations over several files",
            ))
    }
}

//! Builds a declaration from the runtime's metadata.

use std::collections::{BTreeMap, HashSet};

use crate::declaration::{Declaration, Field, Kind, Struct};
use crate::metadata::{self, Class, Parameter};

pub struct Describer {
    /// The full names that occur in more than one assembly.
    shared_names: HashSet<String>,
}

impl Describer {
    pub fn new(classes: &[Class]) -> Self {
        let mut seen = HashSet::new();
        let names = classes.iter().map(|class| class.name());
        Self {
            shared_names: names.filter(|name| !seen.insert(name.clone())).collect(),
        }
    }

    /// Declares a delegate type, or returns `None` if the game has stripped its `Invoke`.
    pub fn declare(&self, delegate: Class) -> Option<Declaration> {
        let (result, parameters) = delegate.signature()?;
        let mut types = BTreeMap::new();
        let mut spell = |parameter: &Parameter| {
            self.reach(parameter.class, &mut types);
            self.spell(parameter.class) + if parameter.by_reference { "&" } else { "" }
        };
        Some(Declaration {
            name: self.spell(delegate),
            result: spell(&result),
            parameters: parameters.iter().map(spell).collect(),
            types,
        })
    }

    /// Returns the name of `class` in `delegates.toml`.
    pub fn spell(&self, class: Class) -> String {
        if let Some((element, suffix)) = class.element() {
            return self.spell(element) + &suffix;
        }
        let mut name = class.name();
        if self.shared_names.contains(&name) {
            name = format!("{name}@{}", class.assembly());
        }
        match class.has_namespace() {
            true => name,
            false => format!("global::{name}"),
        }
    }

    /// Adds to `types` every value type that `class` is or contains.
    fn reach(&self, class: Class, types: &mut BTreeMap<String, Kind>) {
        if let Some((element, _)) = class.element() {
            return self.reach(element, types);
        }
        let name = self.spell(class);
        if !class.is_value_type() || class.is_primitive() || types.contains_key(&name) {
            return;
        }
        if let Some(underlying) = class.underlying() {
            types.insert(name, Kind::Enum(underlying.name()));
            return;
        }
        let fields = class.fields();
        if !name.starts_with("System.Nullable<") {
            let Some(structure) = self.structure(class, &fields) else {
                types.insert(name, Kind::Opaque);
                return;
            };
            types.insert(name, Kind::Struct(structure));
        }
        for field in fields {
            self.reach(field.class, types);
        }
    }

    /// Declares a struct, or returns `None` if no declaration gives its layout. The C API reports
    /// neither `Pack` nor `Size`, so this sets each only where the layout requires it.
    fn structure(&self, class: Class, fields: &[metadata::Field]) -> Option<Struct> {
        let (size, align) = class.layout();
        let is_explicit = class.is_explicit();
        let mut end = 0_usize;
        let mut natural_align = 1;
        for field in fields {
            let (field_size, field_align) = field.class.layout();
            if !is_explicit && field.offset != end.next_multiple_of(field_align.min(align)) {
                return None;
            }
            end = end.max(field.offset + field_size);
            natural_align = natural_align.max(field_align);
        }
        let field = |field: &metadata::Field| Field {
            ty: self.spell(field.class),
            name: field.name.clone(),
            offset: is_explicit.then_some(field.offset),
        };
        Some(Struct {
            fields: fields.iter().map(field).collect(),
            size: (size != end.next_multiple_of(align).max(1)).then_some(size),
            pack: (align < natural_align).then_some(align),
        })
    }
}

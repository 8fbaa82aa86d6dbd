//! Reads a `delegates.toml` into a [`Manifest`], keeping the span of everything in it. The names of
//! types are parsed here and resolved later.

mod class;
mod entries;
mod malformed;
mod table;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::diagnostics::{Problem, Span};
use crate::rust::{self, RustPath};
use crate::syntax::{self, Constant, Name, Shape, Signature, Text, Type};

use entries::plain_name;
pub(crate) use entries::{Class, Delegate, Handler, Key, Listed, Member};
use table::{Reader, Table, Value};

#[derive(Default)]
pub(crate) struct Manifest {
    /// The value of the `dump` key, and its span.
    pub dump: Option<(String, Span)>,
    pub delegates: Vec<Delegate>,
    pub handlers: Vec<Handler>,
    pub types: Vec<Listed>,
}

impl Manifest {
    /// Reads every entry that can be read, and reports the others. Returns `None` if the text is
    /// not TOML or has an unknown `version`.
    pub fn read(text: &str, problems: &mut Vec<Problem>) -> Option<Self> {
        let (root, errors) = DeTable::parse_recoverable(text);
        if !errors.is_empty() {
            problems.extend(malformed::problems(text, &errors));
            return None;
        }
        let mut reader = Reader { text, problems };
        let root = Spanned::new(root.span(), DeValue::Table(root.into_inner()));
        if let Some(version) = root.get_ref().get("version")
            && reader.integer(version)? != 1
        {
            let problem =
                Problem::new(version.span().into(), "this generator reads only version 1");
            return reader
                .fail(problem.help("update `il2cpp-delegates-build`, or write `version = 1`"));
        }
        let root = reader.table(
            &root,
            &["version", "dump", "delegates", "handlers", "types"],
        )?;
        let dump = root.get("dump").and_then(|value| reader.string(value));
        Some(Self {
            dump: dump.map(|text| (text.value.to_owned(), text.span)),
            delegates: reader.entries(root.get("delegates"), |r, k, v| Some(delegate(r, k, v))),
            handlers: reader.entries(root.get("handlers"), handler),
            types: reader.entries(root.get("types"), listed),
        })
    }

    /// Calls `visit` on the name of every type in the file, including type arguments.
    pub fn walk_names<'a>(&'a self, mut visit: impl FnMut(&'a Name)) {
        let heads = self
            .delegates
            .iter()
            .filter_map(|delegate| delegate.ty.as_ref());
        let classes = self.types.iter().filter_map(|listed| listed.class.as_ref());
        let heads = heads.chain(self.types.iter().map(|listed| &listed.name));
        let heads = heads.chain(classes.clone().flat_map(|class| &class.bases));
        let mut types: Vec<_> = heads
            .inspect(|name| visit(name))
            .flat_map(|name| &name.arguments)
            .collect();
        let signatures = self
            .delegates
            .iter()
            .filter_map(|delegate| delegate.signature.as_ref());
        types.extend(signatures.flat_map(Signature::types));
        types.extend(
            self.handlers
                .iter()
                .filter_map(|handler| handler.instance.as_ref()),
        );
        let members = classes.flat_map(|class| &class.members);
        types.extend(members.flat_map(|it| it.declared.types()).map(|(_, ty)| ty));
        for listed in &self.types {
            if let Some(Shape::Struct { fields, .. }) = &listed.shape {
                types.extend(fields.iter().map(|field| &field.ty));
            }
        }
        for ty in types {
            ty.walk(&mut |ty| {
                if let Type::Named(name) = ty {
                    visit(name);
                }
            });
        }
    }
}

fn delegate(reader: &mut Reader<'_>, key: Text<'_>, value: &Value<'_>) -> Delegate {
    reader.keep(rust::check_key(key));
    let mut signature = None;
    let mut read = || match value.get_ref() {
        DeValue::Table(_) => {
            let table = reader.table(value, &["type", "signature", "assembly"])?;
            let ty = reader
                .required(table, key, "type")
                .and_then(|ty| reader.parse(ty, plain_name));
            if let Some(value) = table.get("signature") {
                signature = Some(reader.parse(value, syntax::signature)?);
            }
            in_assembly(reader, ty?, table).filter(|_| !table.has_unknown_keys)
        }
        _ => reader.parse(value, plain_name),
    };
    Delegate {
        key: key.into(),
        ty: read(),
        signature,
    }
}

/// Adds the value of the entry's `assembly` key, if it has one, to `name`.
fn in_assembly(reader: &mut Reader<'_>, mut name: Name, table: Table<'_>) -> Option<Name> {
    if let Some(value) = table.get("assembly") {
        name.assembly = Some(reader.parse(value, syntax::assembly_name)?);
    }
    Some(name)
}

fn handler(reader: &mut Reader<'_>, key: Text<'_>, value: &Value<'_>) -> Option<Handler> {
    reader.keep(rust::check_key(key));
    let table = reader.table(value, &["delegate", "function", "instance"])?;
    let delegate = reader
        .required(table, key, "delegate")
        .and_then(|name| reader.string(name));
    let function = reader.required(table, key, "function");
    let function = function.and_then(|path| reader.parse(path, RustPath::parse));
    let instance = table
        .get("instance")
        .and_then(|ty| reader.parse(ty, syntax::type_name));
    Some(Handler {
        key: key.into(),
        delegate: delegate?.into(),
        function: function?,
        instance,
    })
}

fn listed(reader: &mut Reader<'_>, key: Text<'_>, value: &Value<'_>) -> Option<Listed> {
    let before = reader.problems.len();
    let name = reader.keep(plain_name(key));
    let keys = [
        "struct", "enum", "class", "opaque", "values", "size", "pack", "rust", "assembly",
        "members", "base",
    ];
    let Some(table) = reader.table(value, &keys) else {
        return Some(Listed {
            name: name?,
            shape: None,
            rust: None,
            class: None,
            broken: true,
        });
    };
    let shape = shape(reader, table);
    let rust = table
        .get("rust")
        .and_then(|path| reader.parse(path, RustPath::parse));
    let name = name.map(|name| in_assembly(reader, name.clone(), table).unwrap_or(name));
    // An error in one member does not keep the others from being checked.
    let broken = reader.problems.len() > before;
    let class = class::read(reader, table);
    Some(Listed {
        name: name?,
        shape,
        rust,
        class,
        broken,
    })
}

/// Reads the keys that say what kind of type an entry of `[types]` declares. Returns `None` if
/// there are none or they are wrong.
fn shape(reader: &mut Reader<'_>, table: Table<'_>) -> Option<Shape> {
    for (extra, kind) in [("values", "enum"), ("size", "struct"), ("pack", "struct")] {
        if let (Some(span), None) = (table.key_span(extra), table.get(kind)) {
            reader.problems.push(Problem::new(
                span,
                format!("`{extra}` goes only with `{kind}`"),
            ));
        }
    }
    let kinds = ["struct", "enum", "class", "opaque"].into_iter();
    let mut kinds = kinds.filter_map(|kind| Some((kind, table.get(kind)?)));
    let (kind, value) = kinds.next()?;
    if let Some((other, _)) = kinds.next() {
        let message = format!("a type cannot be both `{kind}` and `{other}`");
        return reader.fail(Problem::new(table.key_span(other)?, message));
    }
    match kind {
        "struct" => {
            let fields = reader
                .array(value, "an array of fields such as [\"int count\"]")?
                .iter();
            let fields = fields
                .filter_map(|field| reader.parse(field, syntax::field))
                .collect();
            let size = table.get("size").and_then(|size| reader.size(size));
            let pack = table.get("pack").and_then(|value| pack(reader, value));
            Some(Shape::Struct { fields, size, pack })
        }
        "enum" => {
            let constants = reader.entries(table.get("values"), constant);
            Some(Shape::Enum {
                underlying: reader.parse(value, syntax::type_name)?,
                constants,
            })
        }
        _ if value.get_ref().as_bool() != Some(true) => reader.fail(Problem::new(
            value.span().into(),
            format!("`{kind}` can only be `true`"),
        )),
        "class" => Some(Shape::Class),
        _ => Some(Shape::Opaque),
    }
}

fn pack(reader: &mut Reader<'_>, value: &Value<'_>) -> Option<usize> {
    match reader.integer(value)? {
        pack @ (1 | 2 | 4 | 8) => Some(pack as usize),
        _ => reader.fail(
            Problem::new(value.span().into(), "expected 1, 2, 4 or 8")
                .help("any other `Pack` changes nothing: leave it out"),
        ),
    }
}

fn constant(reader: &mut Reader<'_>, key: Text<'_>, value: &Value<'_>) -> Option<Constant> {
    // TOML's integers end at `i64::MAX`, so the upper half of a `ulong` is written as a string.
    let quoted = value
        .get_ref()
        .as_str()
        .and_then(|digits| digits.parse().ok());
    let number = quoted.or_else(|| reader.integer(value))?;
    Some(Constant {
        name: key.value.to_owned(),
        value: number,
        span: value.span().into(),
    })
}

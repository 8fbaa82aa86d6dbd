//! The declarations and the call sites of the members in a measured mod.

use std::collections::BTreeMap;
use std::fmt;

use crate::signatures::parameters;

/// How many members of one kind the larger mod of a pair uses.
pub const MOST_MEMBERS: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Field,
    Property,
    Method,
    Constructor,
    Event,
    UnityEvent,
}

/// Whether the members of a mod have one signature, or each has its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Signatures {
    Shared,
    New,
}

/// One member of a measured mod.
#[derive(Clone, Copy)]
pub struct Member {
    pub kind: Kind,
    pub signatures: Signatures,
    /// Its place among the members of its kind.
    pub number: usize,
}

impl Kind {
    pub const ALL: [Self; 6] = [
        Self::Field,
        Self::Property,
        Self::Method,
        Self::Constructor,
        Self::Event,
        Self::UnityEvent,
    ];
}

impl Member {
    /// Returns the three parameters, as C# and Rust spell them. The first signature is the same in
    /// both series, and is that of the delegate type `Event0`.
    fn parameters(self) -> [(&'static str, &'static str); 3] {
        parameters(match self.signatures {
            Signatures::Shared => 0,
            Signatures::New => self.number,
        })
    }

    /// Returns the member's class. Constructors of one signature cannot share a class.
    fn class(self) -> String {
        match self.kind {
            Kind::Constructor => format!("Item{}", self.number),
            _ => "Player".to_owned(),
        }
    }

    fn declaration(self) -> String {
        let n = self.number;
        let [a, b, c] = self.parameters().map(|(csharp, _)| csharp);
        match self.kind {
            Kind::Field => format!("int score{n}"),
            Kind::Property => format!("int Level{n} {{ get; }}"),
            Kind::Method => format!("void Move{n}({a} a, {b} b, {c} c)"),
            Kind::Constructor => format!(".ctor({a} a, {b} b, {c} c)"),
            Kind::Event => format!("event System.Action<{a}, {b}, {c}> changed{n}"),
            Kind::UnityEvent => format!("UnityEvent<{a}, {b}, {c}> clicked{n}"),
        }
    }

    /// Returns a statement that uses the member once, on the variable `player`.
    pub fn call_site(self) -> String {
        let n = self.number;
        let arguments = self.parameters().map(|(_, rust)| format!("1{rust}"));
        let arguments = arguments.join(", ");
        let subscribe = format!("subscribe(|a, _, _| report({n}, a as i32))?.detach()");
        let statement = match self.kind {
            Kind::Field => format!("report({n}, player.score{n}()?)"),
            Kind::Property => format!("report({n}, player.level{n}()?)"),
            Kind::Method => format!("player.move{n}({arguments})?"),
            Kind::Constructor => {
                format!("add_listener(delegates::Item{n}::new({arguments})?.as_ptr())")
            }
            Kind::Event => format!("player.changed{n}().{subscribe}"),
            Kind::UnityEvent => format!("player.clicked{n}().{subscribe}"),
        };
        format!("    {statement};\n")
    }
}

/// Returns the lines of `delegates.toml` that declare `members`.
pub fn declare(members: &[Member]) -> String {
    let mut classes = BTreeMap::<_, Vec<_>>::new();
    for member in members {
        let entry = format!("'{}'", member.declaration());
        classes.entry(member.class()).or_default().push(entry);
    }
    let line = |(class, entries): (String, Vec<String>)| {
        format!("types.'Game.{class}'.members = [{}]\n", entries.join(", "))
    };
    classes.into_iter().map(line).collect()
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Field => "field",
            Self::Property => "property",
            Self::Method => "method",
            Self::Constructor => "constructor",
            Self::Event => "event",
            Self::UnityEvent => "unity-event",
        })
    }
}

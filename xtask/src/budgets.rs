//! The size budgets: how many bytes each use of the library may add to a mod.

use crate::members::Kind::{self, Constructor, Event, Field, Method, Property, UnityEvent};
use crate::members::MOST_MEMBERS;
use crate::members::Signatures::{self, New, Shared};
use crate::report::Sizes;
use crate::source::{MOST, Mod};

/// A limit on the growth from one measured mod to another.
struct Budget {
    what: &'static str,
    from: Mod,
    to: Mod,
    /// How many more of `what` the mod `to` has than the mod `from`.
    count: usize,
    /// The loaded file bytes that each one may add, on Android and on x86-64. A budget of zero also
    /// forbids shrinking, since that too would show that unused declarations reach the mod.
    bytes: [f64; 2],
    may_relocate: bool,
}

const BUDGETS: &[Budget] = &[
    Budget {
        what: "an unused delegate type and handler",
        from: Mod::Handlers(1),
        to: Mod::Unused,
        count: 100,
        bytes: [0.0, 0.0],
        may_relocate: false,
    },
    Budget {
        what: "one more handler, passed on",
        from: Mod::Moved(1),
        to: Mod::Moved(MOST),
        count: MOST - 1,
        bytes: [296.0, 224.0],
        may_relocate: false,
    },
    Budget {
        what: "one more handler, lent to the game and dropped",
        from: Mod::Handlers(1),
        to: Mod::Handlers(MOST),
        count: MOST - 1,
        bytes: [304.0, 232.0],
        may_relocate: false,
    },
    Budget {
        what: "one more delegate type, with a handler and its own invoker",
        from: Mod::Types(1),
        to: Mod::Types(100),
        count: 99,
        bytes: [584.0, 512.0],
        may_relocate: false,
    },
    Budget {
        what: "the same among a thousand, which share invokers",
        from: Mod::Types(1),
        to: Mod::Types(MOST),
        count: MOST - 1,
        bytes: [512.0, 512.0],
        may_relocate: false,
    },
    Budget {
        what: "the runtime, with one handler and one closure",
        from: Mod::Empty,
        to: Mod::Closure,
        count: 1,
        bytes: [48.0 * 1024.0, 48.0 * 1024.0],
        may_relocate: true,
    },
    Budget {
        what: "the runtime, and a closure subscribed to an event by its name",
        from: Mod::Empty,
        to: Mod::Subscribe,
        count: 1,
        bytes: [70_856.0, 70_040.0],
        may_relocate: true,
    },
    Budget {
        what: "the runtime, and a closure that listens to a UnityEvent",
        from: Mod::Empty,
        to: Mod::Listen,
        count: 1,
        bytes: [71_272.0, 70_440.0],
        may_relocate: true,
    },
    unused(
        "an unused member in a mod that uses none",
        Mod::Closure,
        Mod::NoMemberUsed,
    ),
    unused(
        "an unused member in a mod that uses others",
        Mod::EachKind,
        Mod::FewMembersUsed,
    ),
    one_more(
        "one more field, of a shared type",
        Field,
        Shared,
        [96.0, 96.0],
    ),
    one_more(
        "one more property, of a shared type",
        Property,
        Shared,
        [112.0, 112.0],
    ),
    one_more(
        "one more method, of a shared signature",
        Method,
        Shared,
        [128.0, 136.0],
    ),
    one_more(
        "one more method, of a new signature",
        Method,
        New,
        [440.0, 432.0],
    ),
    one_more(
        "one more constructor, of a shared signature",
        Constructor,
        Shared,
        [176.0, 168.0],
    ),
    one_more(
        "one more constructor, of a new signature",
        Constructor,
        New,
        [552.0, 560.0],
    ),
    one_more(
        "one more C# event, of a shared signature",
        Event,
        Shared,
        [688.0, 624.0],
    ),
    one_more(
        "one more C# event, of a new signature",
        Event,
        New,
        [2944.0, 2912.0],
    ),
    one_more(
        "one more UnityEvent, of a shared signature",
        UnityEvent,
        Shared,
        [720.0, 664.0],
    ),
    one_more(
        "one more UnityEvent, of a new signature",
        UnityEvent,
        New,
        [2976.0, 2944.0],
    ),
    first(
        "the first member, if it is a field",
        one(Field),
        [12_032.0, 13_056.0],
    ),
    first(
        "the first member, if it is a property",
        one(Property),
        [14_080.0, 15_360.0],
    ),
    first(
        "the first member, if it is a method",
        one(Method),
        [14_080.0, 15_360.0],
    ),
    first(
        "the first member, if it is a constructor",
        one(Constructor),
        [12_032.0, 13_312.0],
    ),
    first(
        "the first member, if it is a C# event",
        one(Event),
        [35_328.0, 37_376.0],
    ),
    first(
        "the first member, if it is a UnityEvent",
        one(UnityEvent),
        [35_840.0, 37_888.0],
    ),
    first(
        "one member of each kind",
        Mod::EachKind,
        [46_592.0, 48_640.0],
    ),
    first(
        "a job posted to the main thread",
        Mod::Post,
        [58_368.0, 59_136.0],
    ),
    first(
        "the same, and a future that awaits the game",
        Mod::Await,
        [100_096.0, 97_280.0],
    ),
];

/// The budget for members that `to` declares and does not use.
const fn unused(what: &'static str, from: Mod, to: Mod) -> Budget {
    Budget {
        what,
        from,
        to,
        count: Kind::ALL.len() * MOST_MEMBERS,
        bytes: [0.0, 0.0],
        may_relocate: false,
    }
}

/// The budget for each member of a kind after the first.
const fn one_more(
    what: &'static str,
    kind: Kind,
    signatures: Signatures,
    bytes: [f64; 2],
) -> Budget {
    Budget {
        what,
        from: one(kind),
        to: Mod::Members(kind, signatures, MOST_MEMBERS),
        count: MOST_MEMBERS - 1,
        bytes,
        may_relocate: false,
    }
}

/// The budget for a mod's first use of members or of the main thread, which links shared code.
const fn first(what: &'static str, to: Mod, bytes: [f64; 2]) -> Budget {
    Budget {
        what,
        from: Mod::Closure,
        to,
        count: 1,
        bytes,
        may_relocate: true,
    }
}

const fn one(kind: Kind) -> Mod {
    Mod::Members(kind, Shared, 1)
}

/// Returns the mods that the budgets compare.
pub fn mods() -> impl Iterator<Item = Mod> {
    BUDGETS.iter().flat_map(|budget| [budget.from, budget.to])
}

/// Returns a Markdown table of each cost beside its budget, and a message for each exceeded budget.
pub fn judge(android: &Sizes, desktop: &Sizes) -> (String, Vec<String>) {
    let mut table =
        "| growth in loaded file bytes | Android | budget | x86-64 | budget |\n".to_owned();
    table += "|---|--:|--:|--:|--:|\n";
    let mut overruns = Vec::new();
    for budget in BUDGETS {
        let what = budget.what;
        table += &format!("| {what} |");
        let platforms = [("Android", android), ("x86-64", desktop)];
        for ((platform, sizes), limit) in platforms.into_iter().zip(budget.bytes) {
            let from = sizes[&budget.from];
            let to = sizes[&budget.to];
            let bytes =
                (f64::from(to.loaded_bytes) - f64::from(from.loaded_bytes)) / budget.count as f64;
            table += &format!(" {} | {limit} |", bytes.ceil());
            if bytes > limit {
                overruns.push(format!(
                    "{what} takes {bytes:.2} bytes on {platform}, over the budget of {limit}"
                ));
            }
            if limit == 0.0 && bytes < 0.0 {
                overruns.push(format!("{what} changes the mod's size on {platform}"));
            }
            if to.relocations > from.relocations && !budget.may_relocate {
                overruns.push(format!("{what} adds relocations on {platform}"));
            }
        }
        table += "\n";
    }
    (table, overruns)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::Totals;

    /// Returns sizes by which nothing costs anything.
    fn flat() -> Sizes {
        let totals = Totals {
            loaded_bytes: 1000,
            relocations: 5,
        };
        mods().map(|source| (source, totals)).collect()
    }

    #[test]
    fn every_budget_holds_at_its_limit_and_fails_one_byte_above() {
        for budget in BUDGETS {
            for (platform, limit) in budget.bytes.into_iter().enumerate() {
                let fails = |extra: u32| {
                    let mut sizes = [flat(), flat()];
                    let growth = limit as u32 * budget.count as u32 + extra;
                    sizes[platform].get_mut(&budget.to).unwrap().loaded_bytes += growth;
                    let start = format!("{} takes", budget.what);
                    judge(&sizes[0], &sizes[1])
                        .1
                        .iter()
                        .any(|it| it.starts_with(&start))
                };
                assert!(!fails(0) && fails(1), "{}", budget.what);
            }
        }
    }

    #[test]
    fn unused_members_may_not_shrink_a_mod_either() {
        let mut android = flat();
        android.get_mut(&Mod::NoMemberUsed).unwrap().loaded_bytes -= 1;
        let expected = "an unused member in a mod that uses none changes the mod's size on Android";
        assert_eq!(judge(&android, &flat()).1, [expected]);
    }

    #[test]
    fn one_byte_or_relocation_too_many_is_an_overrun() {
        let desktop = flat();
        let mut android = desktop.clone();
        assert!(judge(&android, &desktop).1.is_empty());

        android.get_mut(&Mod::Unused).unwrap().loaded_bytes += 1;
        android.get_mut(&Mod::Moved(MOST)).unwrap().relocations += 1;
        let expected = [
            "an unused delegate type and handler takes 0.01 bytes on Android, over the budget of 0",
            "one more handler, passed on adds relocations on Android",
        ];
        assert_eq!(judge(&android, &desktop).1, expected);
    }
}

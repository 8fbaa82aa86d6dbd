//! The size budgets: how many bytes each use of the library may add to a mod.

use crate::report::Sizes;
use crate::source::{MOST, Mod};

/// A limit on the growth from one measured mod to another.
struct Budget {
    what: &'static str,
    from: Mod,
    to: Mod,
    /// How many more of `what` the mod `to` has than the mod `from`.
    count: usize,
    /// The loaded file bytes that each one may add, on Android and on x86-64.
    bytes: [f64; 2],
    may_relocate: bool,
}

const BUDGETS: [Budget; 6] = [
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
];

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

    #[test]
    fn one_byte_or_relocation_too_many_is_an_overrun() {
        let flat = Totals {
            loaded_bytes: 1000,
            relocations: 5,
        };
        let mods = BUDGETS.iter().flat_map(|budget| [budget.from, budget.to]);
        let desktop: Sizes = mods.map(|source| (source, flat)).collect();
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

//! Finding the one outer type of a nested type.

use crate::sample::{Sample, import};

/// The orders in which a dump can list nested types.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Order {
    AfterOuter,
    BeforeOuter,
    Apart,
}

/// Writes a class for each of `outers`, which is a namespace, a name, and whether the class has a
/// nested delegate `Done`. The delegate's parameter is named after the namespace.
fn dump_in(order: Order, outers: &[(&str, &str, bool)]) -> Sample {
    let nested =
        |dump: Sample, &(namespace, name, has_nested): &(&str, &str, bool)| match has_nested {
            true => dump.delegate("", &format!("{name}.Done"), &format!("int in{namespace}")),
            false => dump,
        };
    let dump = outers
        .iter()
        .fold(Sample::new(), |dump, outer| match order {
            Order::AfterOuter => nested(dump.class(outer.0, outer.1), outer),
            Order::BeforeOuter => nested(dump, outer).class(outer.0, outer.1),
            Order::Apart => dump.class(outer.0, outer.1),
        });
    match order {
        Order::Apart => outers.iter().fold(dump, nested),
        _ => dump,
    }
}

#[test]
fn a_neighbour_is_the_outer_type_when_nothing_shows_the_order() {
    let outers = [
        ("Menu", "Oven", false),
        ("Menu", "Tray", false),
        ("Bakery", "Oven", true),
    ];
    for order in [Order::AfterOuter, Order::BeforeOuter] {
        let dump = dump_in(order, &outers);
        dump.import(&["Oven.Done"])
            .has(&["type = \"Bakery.Oven.Done\""]);
        dump.import(&["Menu.Oven.Done"])
            .is_refused(&["is not in the dump"]);
    }
}

#[test]
fn other_nested_types_show_the_order() {
    for order in [Order::AfterOuter, Order::BeforeOuter] {
        for (first, meant) in [(true, "Menu"), (false, "Bakery")] {
            let outers = [
                ("Menu", "Oven", first),
                ("Bakery", "Oven", !first),
                ("Shop", "Till", true),
            ];
            let full = format!("type = \"{meant}.Oven.Done\"");
            dump_in(order, &outers).import(&["Oven.Done"]).has(&[&full]);
        }
    }
}

#[test]
fn nested_types_that_are_listed_apart_follow_the_order_of_their_outer_types() {
    let outers = [
        ("A", "Oven", false),
        ("A", "Till", true),
        ("B", "Oven", true),
        ("B", "Tray", true),
        ("C", "Oven", false),
    ];
    dump_in(Order::Apart, &outers)
        .import(&["Oven.Done"])
        .has(&["type = \"B.Oven.Done\""]);
}

#[test]
fn an_outer_type_is_in_the_same_assembly() {
    let dump = Sample::new()
        .class("A", "Oven")
        .assembly("Second")
        .delegate("", "Oven.Done", "")
        .class("B", "Tray")
        .class("B", "Oven");
    dump.import(&["Oven.Done"]).has(&["type = \"B.Oven.Done\""]);
}

#[test]
fn the_author_chooses_if_the_dump_does_not_show_the_outer_type() {
    let dump = dump_in(
        Order::AfterOuter,
        &[("A", "Oven", true), ("B", "Oven", false)],
    );
    dump.import(&["Oven.Done"])
        .is_refused(&["`A.Oven.Done`", "`B.Oven.Done`"]);
    dump.import(&["A.Oven.Done"])
        .has(&["type = \"A.Oven.Done\""]);
}

#[test]
fn every_nested_type_has_exactly_its_own_outer_type() {
    let mut random = fastrand::Rng::with_seed(11);
    let namespaces: Vec<_> = (0..12).map(|index| format!("N{index}")).collect();
    for order in [Order::AfterOuter, Order::BeforeOuter].repeat(4) {
        let mut outers = vec![("Shop", "Till", true)];
        outers.extend(
            namespaces
                .iter()
                .map(|it| (&**it, ["Oven", "Tray"][random.usize(..2)], random.bool())),
        );
        let dump = dump_in(order, &outers);
        for (namespace, name, has_nested) in outers {
            let imported = dump.import(&[&format!("{namespace}.{name}.Done")]);
            match has_nested {
                true => imported.has(&[&format!("void (int in{namespace})")]),
                false => imported.is_refused(&["is not in the dump"]),
            }
        }
    }
}

#[test]
fn an_outer_type_may_be_written_as_a_keyword() {
    let dump = Sample::new()
        .enumeration("", "string.Trim", "int")
        .class("System", "String")
        .delegate("", "Trimmed", "string.Trim how");
    dump.import(&["Trimmed"])
        .has(&["void (System.String.Trim how)"]);
}

/// Rewrites a dump as the `il2cpp_dumper` crate does: each type has a `// Dll :` line, and a header
/// has no outer types.
fn as_the_crate_writes(dump: &Sample) -> String {
    let line = |line: &str| match line.split_once(" // TypeDefIndex") {
        Some((header, index)) => {
            let words: Vec<_> = header
                .split(' ')
                .map(|it| it.rsplit('.').next().unwrap())
                .collect();
            format!("{} // TypeDefIndex{index}\n", words.join(" "))
        }
        None if line.starts_with("// Namespace:") => format!("// Dll : Main.dll\n{line}\n"),
        None => format!("{line}\n"),
    };
    dump.text().lines().map(line).collect()
}

const INVOKE: &str = "public virtual void Invoke() { }";

fn kitchen() -> Sample {
    Sample::new()
        .enumeration("", "Heat", "long")
        .enumeration("", "Oven.Door.Heat", "short")
        .structure("", "Oven.Door", &[("Oven.Door.Heat heat", 0)])
        .enumeration("", "Oven.Heat", "byte")
        .delegate(
            "",
            "Oven.Done",
            "Oven.Heat own, Oven.Door door, Heat global",
        )
        .delegate("", "Oven.Unused", "")
        .ty(
            "Bakery",
            "public class Oven",
            &[
                "public Oven.Done done; // 0x10",
                "public Rang rang; // 0x18",
            ],
        )
        .delegate("", "Rang", "")
        .class("", "Player")
        .class("Bakery", "Till")
}

#[test]
fn the_crates_dump_gives_what_il2cppdumpers_does() {
    let text = as_the_crate_writes(&kitchen());
    assert!(text.contains("public enum Heat // TypeDefIndex: 1"));
    import(&text, &["Oven.Done", "Rang", "Player"]).has(&[
        "type = \"Bakery.Oven.Done\"",
        "void (Bakery.Oven.Heat own, Bakery.Oven.Door door, global::Heat global)",
        "\"Bakery.Oven.Heat\" = { enum = \"byte\" }",
        "\"Bakery.Oven.Door.Heat\" = { enum = \"short\" }",
        "\"global::Heat\" = { enum = \"long\" }",
    ]);
}

#[test]
fn a_delegate_is_never_nested_in_a_class_that_the_compiler_made() {
    let dump = kitchen()
        .ty(
            "",
            "private class Shelf.Unseen : MulticastDelegate",
            &[INVOKE],
        )
        .ty(
            "",
            "private class Shelf.<>c",
            &["static Shelf.<>c <>9; // 0x0"],
        )
        .class("Bakery", "Shelf");
    import(&as_the_crate_writes(&dump), &["Unseen"]).has(&["type = \"Bakery.Shelf.Unseen\""]);
}

#[test]
fn a_name_that_two_types_could_have_is_refused() {
    // No member mentions either enum, so each could be the `Size` of `Shelf` or the global one.
    let dump = kitchen()
        .enumeration("", "Size", "long")
        .enumeration("", "Shelf.Size", "byte")
        .class("Bakery", "Shelf");
    let text = as_the_crate_writes(&dump);
    for name in ["Bakery.Shelf.Size", "global::Size"] {
        import(&text, &[name]).warns(&["opaque = true"], &["could have that name too"]);
    }
}

#[test]
fn so_is_one_that_is_the_only_guess_for_two_types() {
    // Nothing shows that `Shelf.Tray` is an outer type, so both enums seem to be in `Shelf`.
    let dump = kitchen()
        .ty("", "private enum Shelf.Tray.Size", &["int value__; // 0x0"])
        .class("", "Shelf.Tray")
        .ty("", "private enum Shelf.Size", &["byte value__; // 0x0"])
        .class("Bakery", "Shelf");
    import(&as_the_crate_writes(&dump), &["Bakery.Shelf.Size"])
        .warns(&["opaque = true"], &["could have that name too"]);
}

#[test]
fn a_type_that_the_crates_dump_never_mentions_gets_a_warning() {
    let text = as_the_crate_writes(&kitchen());
    import(&text, &["Unused"]).warns(&[], &["`Unused` may be nested in another type"]);
    import(&text, &["Oven.Unused"]).has(&["type = \"Bakery.Oven.Unused\""]);
}

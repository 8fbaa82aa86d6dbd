//! Makes wrong copies of a member's description.
//!
//! The generator would refuse a wrong declaration, because it has the dump. So the description is
//! changed, as if the game had been updated since.

use il2cpp_delegates_abi::description::{Head, MemberKind};

/// A type that no game's member has.
const UNUSED: &str = "System.DBNull[,,]";

/// Returns each copy, with the name of its change. If the member `is_overloaded`, those that may be
/// another overload are left out.
pub fn copies(
    description: &str,
    head: Head<'_>,
    is_overloaded: bool,
) -> Vec<(&'static str, String)> {
    let parts: Vec<_> = description.split(';').collect();
    let types: Vec<_> = parts[2].split('|').skip(1).collect();
    let with_head = |head: &str| [&[head], &parts[1..]].concat().join(";");
    let with_types = |types: &[&str]| {
        let signature = format!("invoke|{}", types.join("|"));
        [&parts[..2], &[&signature], &parts[3..]].concat().join(";")
    };
    let last = types.len() - 1;
    let with_last = |ty: &str| with_types(&[&types[..last], &[ty]].concat());

    if matches!(head.kind, MemberKind::Event | MemberKind::UnityEvent) {
        // Every event is checked as a `Func<bool>`, so any other is its own wrong copy.
        let is_other = types != ["System.Func<System.Boolean>"];
        return Vec::from_iter(is_other.then(|| ("event retyped", description.to_owned())));
    }
    let mut copies = vec![
        ("misspelt", with_head(&format!("{}_misspelt", parts[0]))),
        ("retyped", with_types(&[&[UNUSED], &types[1..]].concat())),
    ];
    if head.kind == MemberKind::Method {
        copies.push((
            "parameter added",
            with_types(&[&types[..], &[UNUSED]].concat()),
        ));
    }
    if last > 0 {
        copies.push(("parameter retyped", with_last(UNUSED)));
    }
    if is_overloaded {
        return copies;
    }
    let flipped = match parts[0].strip_prefix("static ") {
        Some(rest) => rest.to_owned(),
        None => format!("static {}", parts[0]),
    };
    copies.push(("static switched", with_head(&flipped)));
    if last > 0 {
        let switched = match types[last].strip_suffix('&') {
            Some(by_value) => by_value.to_owned(),
            None => format!("{}&", types[last]),
        };
        copies.push(("by-reference switched", with_last(&switched)));
        copies.push(("parameter dropped", with_types(&types[..last])));
    }
    copies
}

//! Remembering the events that were asked for by name, so that each is looked up only once.

use super::found::FoundEvent;
use super::unity::Listeners;
use crate::runtime::{ClassRef, Member, Result, Vm};
use crate::sync::Chain;

struct Named {
    class: ClassRef,
    name: Box<str>,
    is_static: bool,
    delegate: ClassRef,
    found: FoundEvent,
}

/// Returns the event `member`, whose delegate type must be `delegate`. A failure is not remembered.
pub(super) fn event(
    vm: &Vm,
    member: Member<'_>,
    delegate: ClassRef,
) -> Result<&'static FoundEvent> {
    static EVENTS: Chain<Named> = Chain::new();
    let Member {
        class,
        name,
        is_static,
    } = member;
    let known = EVENTS.iter().find(|it| {
        (it.class, it.delegate, it.is_static) == (class, delegate, is_static) && *it.name == *name
    });
    let named = match known {
        Some(named) => named,
        None => EVENTS.push(Named {
            found: FoundEvent::named(vm, member, delegate)?,
            class,
            name: name.into(),
            is_static,
            delegate,
        }),
    };
    Ok(&named.found)
}

/// Returns the methods of the `UnityEvent` class `event`, whose listeners must be of the type `action`.
pub(super) fn listeners(vm: &Vm, event: ClassRef, action: ClassRef) -> Result<&'static Listeners> {
    static CLASSES: Chain<((ClassRef, ClassRef), Listeners)> = Chain::new();
    let key = (event, action);
    let (_, listeners) = match CLASSES.iter().find(|it| it.0 == key) {
        Some(known) => known,
        None => CLASSES.push((key, Listeners::find(vm, event, action)?)),
    };
    Ok(listeners)
}

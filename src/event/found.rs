//! Finding an event among a class's members, whether it is a C# event or a `UnityEvent`.

use super::csharp::{self, Candidate};
use super::gate::Gates;
use super::subscription::Subscription;
use super::suggest;
use super::unity::{Holder, Listeners};
use crate::classes::DeclaredMember;
use crate::object::{Local, required};
use crate::runtime::{ClassRef, FieldRef, Member, MethodRef, Result, Vm, bail};

/// An event whose delegate type has been checked, for the publishers of one class.
#[derive(Clone, Copy)]
pub(crate) enum FoundEvent {
    CSharp(csharp::Event),
    Unity(Holder, Listeners),
}

/// Whatever a class has under an event's name.
enum Parts<'a> {
    CSharp(Candidate<'a>),
    /// A `UnityEvent`, and the class that its field or property declares.
    Unity(Holder, ClassRef),
}

impl<'a> Parts<'a> {
    /// Returns `None` if the class has nothing of that name that could be an event.
    fn find(vm: &Vm, member: Member<'a>) -> Result<Option<Self>> {
        let candidate = Candidate::find(vm, member)?;
        if candidate.accessor().is_some() {
            return Ok(Some(Self::CSharp(candidate)));
        }
        Ok(match Holder::find(vm, member)? {
            Some((holder, class)) => Some(Self::Unity(holder, class)),
            None => candidate.field.map(|_| Self::CSharp(candidate)),
        })
    }

    /// Checks that the event's delegate type is `wanted`.
    fn check(self, vm: &Vm, wanted: ClassRef) -> Result<FoundEvent> {
        Ok(match self {
            Self::CSharp(candidate) => FoundEvent::CSharp(candidate.check(vm, wanted)?),
            Self::Unity(holder, class) => {
                FoundEvent::Unity(holder, Listeners::find(vm, class, wanted)?)
            }
        })
    }
}

impl FoundEvent {
    /// Finds the event that the author has named by a string. The member's class is the publisher's
    /// own, so an accessor that is found in it is already the override.
    pub(super) fn named(vm: &Vm, member: Member<'_>, wanted: ClassRef) -> Result<Self> {
        match Parts::find(vm, member)? {
            Some(parts) => parts.check(vm, wanted),
            None => Err(suggest::no_such_event(vm, member)),
        }
    }

    /// Finds a declared event. It serves the class of the receiver that `declared` was checked with.
    pub(crate) fn declared(
        vm: &Vm,
        declared: &DeclaredMember<'_>,
        wanted: ClassRef,
    ) -> Result<Self> {
        let mut parts = find_declared(vm, declared)?;
        let dispatch = |method: &mut MethodRef| -> Result<()> {
            *method = declared.dispatch(*method)?.method;
            if method.owner().is_value_type() {
                let name = method.owner().full_name(vm);
                bail!(
                    Unsupported,
                    "`{name}` is a struct, whose events cannot be used"
                );
            }
            Ok(())
        };
        match &mut parts {
            Parts::Unity(Holder::Getter(getter), _) => dispatch(getter)?,
            Parts::Unity(Holder::Field(_), _) => {}
            Parts::CSharp(candidate) => {
                candidate.add.iter_mut().try_for_each(dispatch)?;
                candidate.remove.iter_mut().try_for_each(dispatch)?;
                if let (Some(add), None, None) = (candidate.add, candidate.remove, candidate.field)
                {
                    candidate.field = only_field_behind(vm, add, wanted)?;
                }
            }
        }
        parts.check(vm, wanted)
    }

    /// Subscribes `delegate`.
    ///
    /// # Safety
    ///
    /// The event was found for the class of `publisher`, or is static if there is no publisher. It has
    /// the delegate type of `delegate` and of `gates`.
    #[cfg_attr(not(for_size), inline)]
    pub(crate) unsafe fn subscribe(
        &'static self,
        vm: &Vm,
        publisher: Option<Local<'_>>,
        gates: &Gates,
        delegate: Local<'_>,
    ) -> Result<Subscription> {
        // SAFETY: the caller's contract. A holder's value is of the class that `listeners` is for,
        // and stays rooted meanwhile.
        unsafe {
            match self {
                Self::CSharp(event) => event.subscribe(vm, publisher, gates, delegate),
                Self::Unity(holder, listeners) => {
                    let held = holder.get(vm, publisher)?;
                    let event = required(held.get().map(Local::raw), "the `UnityEvent`")?;
                    listeners.add(vm, Local::new(event), gates, delegate)
                }
            }
        }
    }
}

/// Searches the declared class and its interfaces. A field that the declaration names takes the place
/// of the one with the event's own name.
fn find_declared(vm: &Vm, declared: &DeclaredMember<'_>) -> Result<Parts<'static>> {
    let head = declared.head();
    for class in declared.sources()? {
        let member = Member {
            class,
            name: head.name,
            is_static: head.is_static,
        };
        let mut parts = Parts::find(vm, member)?;
        if let Some(name) = head.field
            && let Some(field) = (Member { name, ..member }).field(vm)?
        {
            let mut candidate = Candidate::find(vm, member)?;
            candidate.field = Some(field);
            parts = Some(Parts::CSharp(candidate));
        }
        if let Some(parts) = parts {
            return Ok(parts);
        }
    }
    Err(declared.absent())
}

/// Finds the field to which the accessor `add` probably adds, for an event whose `remove` accessor
/// was stripped. It is the only field of the type `wanted` in the accessor's class, unless one has the
/// event's name. A wrong answer does no harm, since removing a gate from another field changes nothing.
fn only_field_behind(vm: &Vm, add: MethodRef, wanted: ClassRef) -> Result<Option<FieldRef>> {
    let mut fields = Vec::new();
    for field in add.owner().fields(vm)? {
        if field.is_static() == add.is_static() && field.ty().class_by_value(vm)? == Some(wanted) {
            if add.name().strip_prefix("add_") == Some(field.name()) {
                return Ok(Some(field));
            }
            fields.push(field);
        }
    }
    Ok(fields.pop().filter(|_| fields.is_empty()))
}

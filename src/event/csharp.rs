//! Finding a C# event, and subscribing to it.

use super::delegate_fields::DelegateFields;
use super::gate::{Gates, Removal};
use super::route::Route;
use super::subscription::Subscription;
use crate::delegate::Operation;
use crate::object::Local;
use crate::runtime::{Accessor, ClassRef, FieldRef, Member, MethodRef, Result, Vm, bail};

/// The members that a class has under an event's name. Stripping may have removed any of them.
pub(super) struct Candidate<'a> {
    member: Member<'a>,
    pub(super) add: Option<MethodRef>,
    pub(super) remove: Option<MethodRef>,
    pub(super) field: Option<FieldRef>,
}

impl<'a> Candidate<'a> {
    pub(super) fn find(vm: &Vm, member: Member<'a>) -> Result<Self> {
        Ok(Self {
            member,
            field: member.field(vm)?,
            add: member.accessor(vm, Accessor::Add)?,
            remove: member.accessor(vm, Accessor::Remove)?,
        })
    }

    /// Returns either accessor. Without one the member may still be a C# event, or it may be a field
    /// or property that holds a `UnityEvent`.
    pub(super) fn accessor(&self) -> Option<MethodRef> {
        self.add.or(self.remove)
    }

    /// Checks that the member is an event of the delegate type `wanted`, and that a delegate can be
    /// both added to it and removed from it.
    pub(super) fn check(&self, vm: &Vm, wanted: ClassRef) -> Result<Event> {
        Ok(Event {
            add: self.route(vm, self.add, wanted)?,
            removal: Removal::CSharp(self.route(vm, self.remove, wanted)?),
        })
    }

    fn route(&self, vm: &Vm, accessor: Option<MethodRef>, wanted: ClassRef) -> Result<Route> {
        let name = self.member.name;
        let owner = || self.member.class.full_name(vm);
        let (route, ty) = match (accessor, self.field) {
            (Some(accessor), _) => (Route::Accessor(accessor), accessor.parameters().next()),
            (None, Some(field)) => (Route::Field(field), Some(field.ty())),
            (None, None) => bail!(
                NotFound,
                "the game has stripped an accessor of `{}.{name}`, which has no field to use instead",
                owner()
            ),
        };
        let real = ty.map_or(Ok(None), |ty| ty.class_by_value(vm))?;
        if real != Some(wanted) {
            let real = real.map(|real| real.full_name(vm)).unwrap_or_default();
            bail!(
                Mismatch,
                "`{}.{name}` is a `{real}`, not a `{}`",
                owner(),
                wanted.full_name(vm)
            );
        }
        route.prepare(vm)?;
        Ok(route)
    }
}

/// A C# event whose delegate type has been checked.
#[derive(Clone, Copy)]
pub(crate) struct Event {
    add: Route,
    removal: Removal,
}

impl Event {
    /// Subscribes `delegate`. If it is a multicast delegate, each of its parts gets a gate, so that
    /// the event has as many subscribers as it would in C#. A one-shot subscription has one gate for
    /// all the parts.
    ///
    /// # Safety
    ///
    /// The event belongs to `publisher`, or is static if there is no publisher. It has the delegate
    /// type of `delegate` and of `gates`.
    #[cfg_attr(not(for_size), inline)]
    pub(super) unsafe fn subscribe(
        &'static self,
        vm: &Vm,
        publisher: Option<Local<'_>>,
        gates: &Gates,
        delegate: Local<'_>,
    ) -> Result<Subscription> {
        // SAFETY: the caller passes a delegate.
        let parts = match unsafe { DelegateFields::get(vm)?.parts(delegate) } {
            Some(parts) if !gates.is_once => parts,
            _ => &[Some(delegate)],
        };
        // If an accessor throws, dropping this removes the gates that have been added.
        let mut subscription = Subscription::new();
        for &part in parts.iter().flatten() {
            // SAFETY: the caller's contract. The gate's target keeps the gate's delegate alive, and
            // stays on this stack until `added`.
            unsafe {
                let (gate, gate_delegate) = gates.make(vm, part, publisher, &self.removal, None)?;
                subscription.hold(gate, None);
                let gate_delegate = Local::new(gate_delegate);
                self.add
                    .run(vm, Operation::Combine, publisher, gate_delegate)?;
                gate.added()?;
            }
        }
        Ok(subscription)
    }
}

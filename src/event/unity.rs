//! Finding a `UnityEvent`, and listening to it.

use super::delegate_fields::DelegateFields;
use super::gate::{Gates, Removal};
use super::leftovers;
use super::subscription::Subscription;
use crate::object::{Local, Object, SafePtr};
use crate::runtime::{
    Accessor, ClassRef, FieldRef, Member, MethodRef, RawObject, Result, TypeRef, Vm, bail, thread,
};
use crate::value::load;

const EVENT: &str = "UnityEngine.Events.UnityEvent";
const ACTION: &str = "UnityEngine.Events.UnityAction";

/// If `class` is a `UnityEvent`, returns its ancestor that derives directly from `UnityEventBase`,
/// such as `UnityEvent<int>`, and then `UnityEventBase` itself.
pub(super) fn event_classes(class: ClassRef) -> Option<(ClassRef, ClassRef)> {
    class.lineage().find_map(|class| {
        let base = class.base()?;
        (base.name() == "UnityEventBase").then_some((class, base))
    })
}

/// A property or a field that holds a `UnityEvent`.
#[derive(Clone, Copy)]
pub(crate) enum Holder {
    Getter(MethodRef),
    Field(FieldRef),
}

impl Holder {
    /// Returns the holder and its declared class, if `member` is a property or a field whose type is
    /// a `UnityEvent`.
    pub(super) fn find(vm: &Vm, member: Member<'_>) -> Result<Option<(Self, ClassRef)>> {
        let event_class = |ty: TypeRef| -> Result<Option<ClassRef>> {
            Ok(ty
                .class_by_value(vm)?
                .filter(|&it| event_classes(it).is_some()))
        };
        if let Some(getter) = member.accessor(vm, Accessor::Get)?
            && let Some(class) = event_class(getter.return_type())?
        {
            return Ok(Some((Self::Getter(getter), class)));
        }
        if let Some(field) = member.field(vm)?
            && let Some(class) = event_class(field.ty())?
        {
            return Ok(Some((Self::Field(field), class)));
        }
        Ok(None)
    }

    /// Returns the `UnityEvent`, which may be null.
    ///
    /// # Safety
    ///
    /// `publisher` is an instance of the member's class, or `None` if the member is static.
    pub(super) unsafe fn get(self, vm: &Vm, publisher: Option<Local<'_>>) -> Result<SafePtr> {
        let owner = publisher.map(Local::raw);
        // SAFETY: the caller's contract. A getter has no parameters, and the field holds a reference.
        unsafe {
            Ok(match self {
                Self::Getter(getter) => {
                    SafePtr::root(vm, RawObject::from_ptr(getter.call(vm, owner, &mut [])?))
                }
                Self::Field(field) => load::<Object>(field.address(vm, owner)?),
            })
        }
    }
}

/// The methods that add a listener to one class of `UnityEvent`. Games often strip `AddListener`, so
/// these are the methods behind it, which Unity's own code needs and which therefore survive.
#[derive(Clone, Copy)]
pub(crate) struct Listeners {
    get_method: MethodRef,
    get_delegate: MethodRef,
    add_call: MethodRef,
    removal: Removal,
}

impl Listeners {
    /// Checks that `event` is a class of `UnityEvent` that takes listeners of the type `action`.
    pub(super) fn find(vm: &Vm, event: ClassRef, action: ClassRef) -> Result<Self> {
        let Some((class, base)) = event_classes(event) else {
            bail!(
                InvalidCast,
                "an object of class `{}` is not a `UnityEvent`",
                event.full_name(vm)
            );
        };
        let event_name = class.full_name(vm);
        let action_name = action.full_name(vm);
        let arguments = event_name.strip_prefix(EVENT);
        if arguments.is_none() || arguments != action_name.strip_prefix(ACTION) {
            bail!(Mismatch, "a `{event_name}` does not take a `{action_name}`");
        }
        let delegate_class = ClassRef::core(vm, c"System", c"Delegate")?;
        Ok(Self {
            get_method: delegate_class.needed_method(vm, c"get_Method", 0)?,
            get_delegate: class.needed_method(vm, c"GetDelegate", 2)?,
            add_call: base.needed_method(vm, c"AddCall", 1)?,
            removal: Removal::Unity(base.method(vm, c"RemoveListener", 2)?),
        })
    }

    /// Does what `AddListener` does.
    ///
    /// # Safety
    ///
    /// `event` and `delegate` are of the classes that were given to [`Self::find`], and `gates` makes
    /// gates of the delegate's class.
    pub(super) unsafe fn add(
        &'static self,
        vm: &Vm,
        event: Local<'_>,
        gates: &Gates,
        delegate: Local<'_>,
    ) -> Result<Subscription> {
        leftovers::remove_from(event);
        // SAFETY: the caller's contract. Each method is called on an object of its class, with the
        // parameters that it has in every Unity version: `GetDelegate(object, MethodInfo)` returns
        // the `BaseInvokableCall` that `AddCall` takes.
        unsafe {
            let target = DelegateFields::get(vm)?.unity_target(delegate.raw());
            let (gate, gate_delegate) =
                gates.make(vm, delegate, Some(event), &self.removal, target)?;
            let mut subscription = Subscription::new();
            subscription.hold(gate, Some(thread::id()));
            let method = self.get_method.call(vm, Some(gate_delegate), &mut [])?;
            gate.set_key(RawObject::from_ptr(method));
            let target_and_method = &mut [gate.target().as_ptr(), method];
            let call = (self.get_delegate).call(vm, Some(event.raw()), target_and_method)?;
            self.add_call.call(vm, Some(event.raw()), &mut [call])?;
            gate.added()?;
            Ok(subscription)
        }
    }
}

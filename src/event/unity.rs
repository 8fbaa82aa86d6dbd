//! Finding a `UnityEvent`, and listening to it.

use super::gate::{Gates, Removal};
use super::leftovers;
use super::subscription::Subscription;
use crate::object::{Local, Object, SafePtr};
use crate::runtime::{Accessor, ClassRef, Member, RawObject, Result, TypeRef, Vm, bail, thread};
use crate::value::load;

const EVENT: &str = "UnityEngine.Events.UnityEvent";
const ACTION: &str = "UnityEngine.Events.UnityAction";

/// If `class` is a `UnityEvent`, returns its ancestor that derives directly from `UnityEventBase`,
/// such as `UnityEvent<int>`, and then `UnityEventBase` itself.
fn event_classes(class: ClassRef) -> Option<(ClassRef, ClassRef)> {
    let mut pairs = class.lineage().zip(class.lineage().skip(1));
    pairs.find(|&(_, base)| base.name() == "UnityEventBase")
}

/// If `member` is a property or a field whose type is a `UnityEvent`, returns its value.
///
/// # Safety
///
/// `publisher` is an instance of the member's class, or `None` if the member is static.
pub(super) unsafe fn held_by(
    vm: &Vm,
    member: Member<'_>,
    publisher: Option<Local<'_>>,
) -> Result<Option<SafePtr>> {
    let is_event = |ty: TypeRef| -> Result<bool> {
        Ok(ty.class_by_value(vm)?.and_then(event_classes).is_some())
    };
    let owner = publisher.map(Local::raw);
    if let Some(getter) = member.accessor(vm, Accessor::Get)?
        && is_event(getter.return_type())?
    {
        // SAFETY: the caller's contract, and a getter has no parameters.
        let event = unsafe { getter.call(vm, owner, &mut []) }?;
        return Ok(Some(SafePtr::root(vm, RawObject::from_ptr(event))));
    }
    if let Some(field) = member.field(vm)?
        && is_event(field.ty())?
    {
        // SAFETY: the caller's contract. The field is the member's, and holds a reference.
        return Ok(Some(unsafe { load::<Object>(field.address(vm, owner)?) }));
    }
    Ok(None)
}

/// Does what `AddListener` does. Games often strip that method, so this uses the methods behind it,
/// which Unity's own code needs and which therefore survive.
///
/// # Safety
///
/// `delegate` is of the class `action`, and `gates` makes gates of that class.
pub(super) unsafe fn listen(
    vm: &Vm,
    event: Local<'_>,
    action: ClassRef,
    gates: Gates,
    delegate: Local<'_>,
) -> Result<Subscription> {
    let Some((class, base)) = event_classes(event.raw().class()) else {
        bail!(
            InvalidCast,
            "an object of class `{}` is not a `UnityEvent`",
            event.raw().class().full_name(vm)
        );
    };
    let event_name = class.full_name(vm);
    let action_name = action.full_name(vm);
    let arguments = event_name.strip_prefix(EVENT);
    if arguments.is_none() || arguments != action_name.strip_prefix(ACTION) {
        bail!(Mismatch, "a `{event_name}` does not take a `{action_name}`");
    }
    let delegate_class = ClassRef::core(vm, c"System", c"Delegate")?;
    let get_method = delegate_class.needed_method(vm, c"get_Method", 0)?;
    let get_delegate = class.needed_method(vm, c"GetDelegate", 2)?;
    let add_call = base.needed_method(vm, c"AddCall", 1)?;
    let removal = Removal::Unity(base.method(vm, c"RemoveListener", 2)?);

    leftovers::remove_from(event);
    // SAFETY: the caller's contract. Each method is called on an object of its class, with the
    // parameters that it has in every Unity version: `GetDelegate(object, MethodInfo)` returns the
    // `BaseInvokableCall` that `AddCall` takes.
    unsafe {
        let (gate, gate_delegate) = gates.make(vm, delegate, Some(event), removal)?;
        let mut subscription = Subscription::with_capacity(1);
        subscription.hold(gate, Some(thread::id()));
        let method = get_method.call(vm, Some(gate_delegate), &mut [])?;
        gate.set_key(RawObject::from_ptr(method));
        let target_and_method = &mut [gate.target().as_ptr(), method];
        let call = get_delegate.call(vm, Some(event.raw()), target_and_method)?;
        add_call.call(vm, Some(event.raw()), &mut [call])?;
        gate.added()?;
        Ok(subscription)
    }
}

//! Finding the field or method that a member's description names, and checking it against the game.
//!
//! A member's types must be the game's by name, because they are what tells overloads apart. The
//! layouts of its structs are checked as a delegate's are.

use il2cpp_delegates_abi::description::{CONSTRUCTOR, Head, Member, Part, Passed, TypeName};

use super::described::Described;
use super::lookup;
use super::sides::Sides;
use crate::runtime::{
    ClassRef, Dispatched, FieldRef, MethodRef, RawObject, Result, TypeRef, Vm, bail, c_string,
};

/// A member's declaration, with the game's class that should have the member.
pub(crate) struct DeclaredMember<'vm> {
    pub(super) sides: Sides<'vm>,
    pub(super) member: Member<'static>,
    pub(crate) owner: ClassRef,
    /// The object that the member is being used on, which is an instance of `owner`.
    receiver: Option<RawObject>,
}

impl<'vm> DeclaredMember<'vm> {
    /// Finds the member's class, and checks the value types that the member mentions. If there is a
    /// receiver, it must be an instance of that class.
    pub(crate) fn new(
        vm: &'vm Vm,
        described: Described,
        receiver: Option<RawObject>,
    ) -> Result<Self> {
        let member = described.parse_member()?;
        let description = member.owner.clone();
        let name = description.name();
        let owner = lookup::class(vm, name)?;
        // A closure relies on what its delegate holds. An obfuscator can hide that a class is generic.
        if owner.derives_from(ClassRef::core(vm, c"System", c"Delegate")?) || owner.is_open()? {
            bail!(
                Unsupported,
                "`{}` is a delegate class or lacks its type arguments, so its members cannot be used",
                name.as_str()
            );
        }
        let sides = Sides { vm, description };
        sides.is_declared_if_value_type(name, owner)?;
        for part in sides.description.parts() {
            if let Part::Value { name, declared } = part {
                sides.check_value_type(name, declared)?;
            }
        }
        // Rust lets a subclass use the member on the word of `base`, which nothing else has checked.
        if let Some(class) = receiver.map(RawObject::class)
            && !class.is_a(vm, owner)?
        {
            bail!(
                InvalidCast,
                "`{}.{}` was used on a `{}`, which does not derive from that class: correct its `base`",
                name.as_str(),
                member.head.name,
                class.full_name(vm)
            );
        }
        Ok(Self {
            sides,
            member,
            owner,
            receiver,
        })
    }

    pub(crate) fn head(&self) -> Head<'static> {
        self.member.head
    }

    /// Finds the declared field.
    pub(crate) fn field(&self) -> Result<FieldRef> {
        let head = self.head();
        if let Some(field) = self.owner.field(self.sides.vm, &c_string(head.name))?
            && field.is_static() == head.is_static
            && self.is_exactly(self.member.signature.result(), field.ty())?
        {
            return Ok(field);
        }
        Err(self.absent())
    }

    /// Finds the declared method, in the nearest class that has one with its signature.
    pub(crate) fn method(&self) -> Result<MethodRef> {
        for class in self.sources()? {
            for method in class.methods(self.sides.vm)? {
                if self.is_declared_method(method)? {
                    return Ok(method);
                }
            }
        }
        Err(self.absent())
    }

    /// Returns the method that a call of `method` reaches on the receiver. `method` is this member or
    /// one of its accessors.
    pub(crate) fn dispatch(&self, method: MethodRef) -> Result<Dispatched> {
        method.dispatch(self.sides.vm, self.receiver)
    }

    /// Returns the classes that the member can come from. A constructor is not inherited.
    pub(crate) fn sources(&self) -> Result<Vec<ClassRef>> {
        let mut classes = self.owner.supertypes(self.sides.vm)?;
        if self.head().name == CONSTRUCTOR {
            classes.truncate(1);
        }
        Ok(classes)
    }

    fn is_declared_method(&self, method: MethodRef) -> Result<bool> {
        let head = self.head();
        let signature = &self.member.signature;
        if method.name() != head.name
            || method.is_static() != head.is_static
            || method.parameters().count() != signature.parameters().count()
            || method.is_generic()?
        {
            return Ok(false);
        }
        let real = [method.return_type()]
            .into_iter()
            .chain(method.parameters());
        for (declared, real) in signature.types().zip(real) {
            if !self.is_exactly(declared, real)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn is_exactly(&self, declared: Passed<TypeName<'_>>, real: TypeRef) -> Result<bool> {
        match real.class(self.sides.vm)? {
            Some(class) if real.is_by_reference() == declared.by_reference => {
                self.sides.is_class(declared.ty, class, true)
            }
            _ => Ok(false),
        }
    }
}

impl Described {
    /// Parses the description of a member. That fails only if the generator and this crate disagree
    /// about the format.
    fn parse_member(self) -> Result<Member<'static>> {
        match Member::parse(self.text()) {
            Ok(member) => Ok(member),
            Err(error) => bail!(
                Unsupported,
                "the generated code for a member has an unknown part `{}`",
                error.part
            ),
        }
    }

    /// Returns the name of the described member, with that of its class.
    pub(crate) fn member_name(self) -> String {
        match Member::parse(self.text()) {
            Ok(Member { head, owner, .. }) => [owner.name().as_str(), ".", head.name].concat(),
            Err(_) => self.text().to_owned(),
        }
    }
}

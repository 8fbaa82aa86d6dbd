//! Calling a method, a property's accessor or a constructor.

use std::ffi::CStr;
use std::marker::PhantomData;

use super::site::{Cache, Invariant, Owner, Site, handle};
use crate::classes::DeclaredMember;
use crate::object::{Receiver, SafePtr};
use crate::runtime::roots::Root;
use crate::runtime::{Dispatched, MethodRef, RawObject, Result, Vm, bail};
use crate::signature::Signature;
use crate::value::Type;

/// A declared method of the signature `S`, in the class `O` or [`Static`](super::Static). Each
/// accessor of a property is a method too.
///
/// The generator makes a constant of this type beside the method's function, such as
/// `ScoreController::LOAD`. Use it to [`check`](Self::check) the method, or to name it to the host
/// in a test.
pub struct Method<O, S> {
    site: Site<Dispatched>,
    _types: Invariant<(O, S)>,
}

/// A declared constructor of the class `C`, with the signature `S`. It is used as a [`Method`] is.
pub struct Constructor<C, S> {
    site: Site<MethodRef>,
    _types: Invariant<(C, S)>,
}

handle!([O, S] Method<O, S>);
handle!([C, S] Constructor<C, S>);

type Output<S> = <<S as Signature>::Return as Type>::Owned;

/// A call that lacks only its arguments.
struct Call {
    vm: Vm,
    method: MethodRef,
    this: Option<RawObject>,
}

impl<O, S> Method<O, S> {
    /// Checks the declaration against the game, as the first call would. This runs none of the
    /// class's code, so a mod can call it at its start to learn whether the game has the method.
    pub fn check(self) -> Result<()> {
        self.site.check(|_, declared| declared.method())
    }

    /// # Safety
    ///
    /// `description` describes a method of the signature `S` in the class `O`, or a static one if
    /// `O` is `Static`. `cache` serves no other member.
    #[doc(hidden)]
    pub const unsafe fn __new(cache: &'static Cache, description: &'static CStr) -> Self {
        Self {
            // SAFETY: the caller's contract.
            site: unsafe { Site::new(cache, description) },
            _types: PhantomData,
        }
    }
}

#[doc(hidden)]
impl<O: Owner, S: Signature> Method<O, S> {
    /// Calls the method.
    #[inline]
    pub fn __call(self, owner: &O, inputs: S::Inputs<'_>) -> Result<Output<S>> {
        const { assert!(!S::TAKES_POINTERS, "the method takes a raw pointer") };
        // SAFETY: no argument holds a pointer.
        unsafe { self.__call_trusted(owner, inputs) }
    }

    /// # Safety
    ///
    /// The pointers in `inputs` are valid for whatever the method does with them.
    #[inline]
    pub unsafe fn __call_trusted(self, owner: &O, inputs: S::Inputs<'_>) -> Result<Output<S>> {
        /// This is compiled once for each signature, whatever the method and its class.
        #[inline(never)]
        unsafe fn call<S: Signature>(
            site: Site<Dispatched>,
            receiver: Option<Receiver>,
            inputs: S::Inputs<'_>,
        ) -> Result<Output<S>> {
            let Call { vm, method, this } = prepare_call(site, receiver)?;
            // SAFETY: the method has been checked to have this signature, and to take `this`.
            unsafe { S::call(&vm, method, this, inputs) }
        }
        let receiver = (!O::IS_STATIC).then(|| O::receiver(owner));
        // SAFETY: the site has this signature, and `owner` keeps its object alive.
        unsafe { call::<S>(self.site, receiver, inputs) }
    }
}

/// Prepares a call on `receiver`, or of a static method if there is none.
#[cfg_attr(for_size, inline(never))]
#[cfg_attr(not(for_size), inline)]
fn prepare_call(site: Site<Dispatched>, receiver: Option<Receiver>) -> Result<Call> {
    let object = receiver.map(|it| site.required(it)).transpose()?;
    let found = site.get(object, |_, declared| declared.dispatch(declared.method()?))?;
    Ok(Call {
        vm: Vm::resume(),
        method: found.method,
        this: object.and_then(|object| found.this(object)),
    })
}

impl<C, S> Constructor<C, S> {
    /// Checks the declaration against the game, as [`Method::check`] does.
    pub fn check(self) -> Result<()> {
        self.site.check(|_, declared| declared.method())
    }

    /// # Safety
    ///
    /// `description` describes a constructor of the class `C` with the signature `S`. `cache` serves
    /// no other member.
    #[doc(hidden)]
    pub const unsafe fn __new(cache: &'static Cache, description: &'static CStr) -> Self {
        Self {
            // SAFETY: the caller's contract.
            site: unsafe { Site::new(cache, description) },
            _types: PhantomData,
        }
    }
}

#[doc(hidden)]
impl<C, S: Signature> Constructor<C, S> {
    /// Makes an object.
    #[inline]
    pub fn __call(self, inputs: S::Inputs<'_>) -> Result<SafePtr<C>> {
        const { assert!(!S::TAKES_POINTERS, "the constructor takes a raw pointer") };
        // SAFETY: no argument holds a pointer.
        unsafe { self.__call_trusted(inputs) }
    }

    /// # Safety
    ///
    /// The pointers in `inputs` are valid for whatever the constructor does with them.
    #[inline]
    pub unsafe fn __call_trusted(self, inputs: S::Inputs<'_>) -> Result<SafePtr<C>> {
        /// This is compiled once for each signature, whatever the class.
        #[inline(never)]
        unsafe fn construct<S: Signature>(
            site: Site<MethodRef>,
            inputs: S::Inputs<'_>,
        ) -> Result<Root> {
            let (Call { vm, method, this }, object) = prepare_object(site)?;
            // SAFETY: the constructor has been checked to have this signature.
            unsafe { S::call(&vm, method, this, inputs) }?;
            Ok(object)
        }
        // SAFETY: the site has this signature, and makes an object of the class `C`.
        unsafe { Ok(SafePtr::from_root(construct::<S>(self.site, inputs)?)) }
    }
}

/// Allocates the object for a constructor, and prepares the call on it.
#[inline(never)]
fn prepare_object(site: Site<MethodRef>) -> Result<(Call, Root)> {
    let method = *site.get(None, find_constructor)?;
    let vm = Vm::resume();
    // SAFETY: the class has been checked to be neither abstract nor open. The generator declares no
    // members for an array or for `string`.
    let Some(object) = (unsafe { method.owner().allocate(&vm) }) else {
        let name = method.owner().full_name(&vm);
        bail!(Other, "the game could not allocate a `{name}`");
    };
    let root = Root::new(&vm, object);
    let this = Some(object);
    Ok((Call { vm, method, this }, root))
}

fn find_constructor(vm: &Vm, declared: &DeclaredMember<'_>) -> Result<MethodRef> {
    let class = declared.owner;
    let method = declared.method()?;
    if class.is_abstract() {
        let name = class.full_name(vm);
        bail!(
            Unsupported,
            "`{name}` is an abstract class, so its constructor cannot be called"
        );
    }
    // Allocating would run the static constructor too, but would lose its exception.
    class.initialize(vm)?;
    Ok(declared.dispatch(method)?.method)
}

//! Lets a test give a declared method its behaviour.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use il2cpp_delegates::__private::{Owner, Param, Receiver, Type, read_entry, write_field};
use il2cpp_delegates::members::{Constructor, Method, Static};
use il2cpp_delegates::{Class, Error, Local, Result, Returns};

use super::{Sealed, declared};
use crate::managed::behaviour;
use crate::vm::call::Args;
use crate::vm::exception::Exception;
use crate::vm::method;
use crate::vm::object::Obj;
use crate::vm::registry::known;

/// The constant of a declared method, of a property's accessor or of a constructor, such as
/// `ScoreController::LOAD`. Nothing else can implement this.
pub trait Callable: Sealed {
    /// The [`GameMethod`] for it.
    type GameMethod;

    #[doc(hidden)]
    fn game_method(self) -> Self::GameMethod;
}

impl<O: Owner, S> Callable for Method<O, S> {
    type GameMethod = GameMethod<O, S, O::Kind>;

    #[track_caller]
    fn game_method(self) -> Self::GameMethod {
        GameMethod::find(self.__description(), self.check())
    }
}

impl<C: Owner, S> Callable for Constructor<C, S> {
    type GameMethod = GameMethod<C, S, C::Kind>;

    #[track_caller]
    fn game_method(self) -> Self::GameMethod {
        GameMethod::find(self.__description(), self.check())
    }
}

/// Returns a builder that says what a declared method does. Until then, calling the method throws.
///
/// ```text
/// host::method(ScoreController::LOAD).does(|this, path, done| { .. });
/// host::method(ScoreController::MULTIPLIED_SCORE).throws("the level has ended");
/// ```
///
/// A call on this thread gets the behaviour that this thread gave last. A call on a thread that gave
/// none gets the one that any thread gave last.
///
/// # Panics
///
/// Panics if the method has not been [declared](crate::declare), or is built into the host.
#[track_caller]
pub fn method<M: Callable>(method: M) -> M::GameMethod {
    super::start_host();
    method.game_method()
}

/// A builder for the behaviour of a method of the class `O` with the signature `S`. Get one from
/// [`method`](crate::method).
#[must_use = "call `does` or `throws`"]
pub struct GameMethod<O, S, Kind>(method::Method, PhantomData<(O, S, Kind)>);

impl<O, S, Kind> GameMethod<O, S, Kind> {
    #[track_caller]
    fn find(description: &str, checked: Result<()>) -> Self {
        let declared = declared(description, checked);
        match declared.method_in(declared.owner) {
            Some(method) if behaviour::is_declared(method) => Self(method, PhantomData),
            _ => panic!(
                "`{}.{}` is built into the host, so a test cannot change it",
                declared.owner.full_name, declared.head.name
            ),
        }
    }

    /// Makes the method throw an `InvalidOperationException` with this message.
    pub fn throws(self, message: &str) {
        let message = message.to_owned();
        behaviour::set(
            self.0,
            Arc::new(move |_, _, _| Err(new_exception(&message))),
        );
    }

    /// Makes the method run `body`, which takes an invoker's `this` and arguments.
    fn runs<R: Type, X: Returns<R>>(
        self,
        body: impl Fn(Option<Obj>, Args) -> Result<X> + Send + Sync + 'static,
    ) {
        let body = move |this, args, result: *mut u8| {
            let owned = body(this, args)
                .and_then(X::into_owned)
                .map_err(exception_for)?;
            // If the method returns `void`, there is no room for a result.
            if size_of::<R::Arg<'_>>() != 0 {
                // SAFETY: an invoker's caller provides room for the result, on its stack.
                unsafe { write_field::<R>(result, 0, R::lend(&owned)) };
            }
            Ok(())
        };
        behaviour::set(self.0, Arc::new(body));
    }
}

impl<O, S, Kind> fmt::Debug for GameMethod<O, S, Kind> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("GameMethod").field(&self.0.name()).finish()
    }
}

pub(super) fn new_exception(message: &str) -> Obj {
    &Exception::new(known!("System.InvalidOperationException"), message).object
}

fn exception_for(error: Error) -> Obj {
    match error.exception() {
        // SAFETY: the runtime is the host, and from here on the stack keeps the exception alive.
        Some(exception) => unsafe { &*exception.as_ptr().cast() },
        None => new_exception(&error.to_string()),
    }
}

/// # Safety
///
/// `this` must be the receiver of a call that lasts for `'call`.
unsafe fn receiver<'call, C: Class>(this: Option<Obj>) -> Result<Local<'call, C>> {
    // SAFETY: the method's caller keeps its receiver alive.
    unsafe { Local::from_raw(this.map_or(std::ptr::null_mut(), |it| it.address().cast())) }
}

// Rust infers a closure's parameters only from an `Fn` bound that lists them, so a macro repeats `does`
// for every number of parameters. Rustdoc shows the blocks for one.
macro_rules! does {
    ($($A:ident $a:ident $index:tt,)*) => {
        does!(@impl [$($A)*] fn($($A),*) -> R; $($A $index)*);
        does!(@impl [hidden] unsafe fn($($A),*) -> R; $($A $index)*);
    };
    (@impl [A1] $($rest:tt)*) => { does!(@both [] $($rest)*); };
    (@impl [$($other:ident)*] $($rest:tt)*) => { does!(@both [#[cfg_attr(doc, doc(hidden))]] $($rest)*); };
    (@both [$($attribute:tt)*] $signature:ty; $($A:ident $index:tt)*) => {
        $($attribute)*
        #[allow(unused_variables, unused_unsafe, reason = "with no parameters")]
        impl<C: Class, $($A: Param,)* R: Type> GameMethod<C, $signature, Receiver> {
            /// Makes an instance method or a constructor run `closure`. It receives the object and then
            /// the arguments, and returns the result, as a callback does. An `Err` is thrown.
            pub fn does<F, X>(self, closure: F)
            where
                F: for<'call> Fn(Local<'call, C>, $($A::Arg<'call>),*) -> X + Send + Sync + 'static,
                X: Returns<R>,
            {
                // SAFETY: the method has been checked to have this signature, so each entry of `args`
                // is such an argument, which its caller keeps alive.
                self.runs::<R, X>(move |this, args| unsafe {
                    Ok(closure(receiver(this)?, $(read_entry::<$A>(args.add($index).cast())),*))
                });
            }
        }

        $($attribute)*
        #[allow(unused_variables, unused_unsafe, reason = "with no parameters")]
        impl<$($A: Param,)* R: Type> GameMethod<Static, $signature, Static> {
            /// Makes a static method run `closure`. It receives the arguments and returns the result,
            /// as a callback does. An `Err` is thrown.
            pub fn does<F, X>(self, closure: F)
            where
                F: for<'call> Fn($($A::Arg<'call>),*) -> X + Send + Sync + 'static,
                X: Returns<R>,
            {
                // SAFETY: as for an instance method.
                self.runs::<R, X>(move |_, args| unsafe {
                    Ok(closure($(read_entry::<$A>(args.add($index).cast())),*))
                });
            }
        }
    };
}

il2cpp_delegates::__for_each_arity!(does);

//! The traits that public types implement, and generic code over the library's own traits.

use std::ffi::c_void;
use std::fmt::{Debug, Display, Pointer};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::time::Duration;

use il2cpp_delegates::*;
use il2cpp_delegates_build::{Builder, Diagnostics, Generated};
use il2cpp_delegates_host::{DelegateType, GameClass};
use released_969dc58::engine::{Action, Score, Vector3, first};
use released_969dc58::game::{
    Difficulty, Header, Hit, HitOwned, Line, Note, Socket, Variant, VariantOwned, Word,
};
use released_969dc58::handlers::{note, notes};

use crate::start_engine;

/// Fails to compile unless each of the types has the bounds.
macro_rules! implement {
    ([$($type:ty),+]: $($bounds:tt)+) => {
        const _: () = {
            const fn check<T: $($bounds)+>() {}
            $(check::<$type>();)+
        };
    };
}

implement!([Score, common::Action, SafePtr, SafePtr<Note>, WeakPtr<Note>, StaticPtr<Note>, Error, ErrorKind, Stats]: Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static);
implement!([Subscription]: Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static);
implement!([Reclaimer]: Debug + Send + Sync + Unpin + 'static);
implement!([Attachment]: Debug + Unpin + UnwindSafe + RefUnwindSafe + 'static);
implement!([Score, SafePtr<Note>, Local<Note>, ErrorKind, Stats]: Clone + Eq);
implement!([SafePtr<Note>, Local<Note>]: Hash + Pointer + AsLocal<Class = Note>);
implement!([SafePtr<Note>, WeakPtr<Note>, StaticPtr<Note>, Stats, Nullable<i32>]: Default);
implement!([Local<Note>, Ref<i32>, In<i32>, OpaqueRef<Socket>, Nullable<i32>, Trusted<*mut u8>]: Copy + Debug + Unpin + UnwindSafe + RefUnwindSafe);
implement!([ErrorKind, Stats, Nullable<i32>]: Copy + PartialEq + Send + Sync);
implement!([Error, Diagnostics]: std::error::Error + Display + Send + Sync + 'static);
implement!([Object, Str, Array<i32>, Array<Str, 2>]: Class + Debug + Send + Sync);
implement!([Note, Score]: Class + Send + Sync);
implement!([Score, common::UnityAction]: DelegateType + AsLocal<Class = Object>);
implement!([(), i8, u8, i16, u16, i32, u32, i64, u64, isize, usize, f32, f64, Vector3, Difficulty, Header, Word, Line]: Plain);
implement!([(), SafePtr, &Score, Option<Local>, (Local, SafePtr<Str>)]: Captures);
implement!([i32, Result<i32>, Result<Result<i32>>, Trusted<i32>]: Returns<i32>);
implement!([Option<i32>, Result<Option<i32>>]: Returns<Nullable<i32>>);
implement!([HitOwned]: Returns<Hit<'static>>);

implement!([Vector3, Difficulty, Header, Word, Hit, Variant]: Copy + Debug + Default + PartialEq);
implement!([Vector3, Difficulty, Header, Word, HitOwned, VariantOwned]: Clone + Debug + Default + PartialEq + Send + Sync + 'static);
implement!([Difficulty]: Ord + Hash);

implement!([Builder, Generated, Diagnostics]: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static);
implement!([GameClass]: Copy + Send + Sync + 'static);

const _: fn() -> Result<()> = init;
const _: fn() -> Result<Attachment> = attach;
const _: fn() -> usize = reclaim;
const _: fn() -> Stats = stats;
const _: fn(bool) = set_automatic_sweep;
const _: unsafe fn(*mut c_void) = use_library;
const _: fn(Duration) -> Result<Reclaimer> = Reclaimer::start;
const _: fn(&Score, i32, f32) -> Result<()> = Score::invoke;
const _: unsafe fn(*mut c_void) -> Result<Score> = Score::from_raw;
const _: fn(&Score, &str) -> Result<Subscription> = Score::subscribe_static::<Note>;
const _: fn(&SafePtr) -> Result<SafePtr<Str>> = SafePtr::cast::<Str>;
const _: [fn(); 2] = [il2cpp_delegates_host::start, il2cpp_delegates_host::collect];

/// An author may implement a trait of their own for each delegate type.
trait Raise {
    fn raise(&self) -> Result<()>;
}

impl Raise for Action {
    fn raise(&self) -> Result<()> {
        self.invoke()
    }
}

impl Raise for common::Action {
    fn raise(&self) -> Result<()> {
        self.invoke()
    }
}

fn keep<A: AsLocal>(object: A) -> SafePtr<A::Class> {
    SafePtr::new(AsLocal::as_local(&object))
}

fn is<T: Class>(object: impl AsLocal) -> bool {
    object
        .as_local()
        .is_some_and(|object| object.cast::<T>().is_ok())
}

fn bound<C: Captures + 'static>(
    captures: C,
    callback: for<'call> fn(C::Locals<'call>),
) -> Result<Action> {
    Action::bind(captures, callback)
}

fn deferred<X: Returns<()>>(work: impl FnOnce() -> X + Send + 'static) -> Result<Action> {
    Action::once(work)
}

#[test]
fn generic_code_uses_the_public_traits() -> Result<()> {
    start_engine();
    let text = keep(&Str::new("kept")?);
    assert!(is::<Str>(&text) && !is::<Action>(&text) && is::<Action>(first()?));
    let all: [&dyn Raise; 3] = [
        &bound(text, |text| note(text))?,
        &deferred(|| note("deferred"))?,
        &common::Action::new(|| note("common"))?,
    ];
    all.into_iter().try_for_each(Raise::raise)?;
    assert_eq!(notes(), ["kept", "deferred", "common"]);
    Ok(())
}

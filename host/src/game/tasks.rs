//! Lets a test finish the game's tasks and operations. Make one with `new_object`.

use std::mem::MaybeUninit;

use il2cpp_delegates::__private::{Awaitable, Type, write_field};
use il2cpp_delegates::SafePtr;

use super::methods::new_exception;
use super::{declared, object_for, run_managed};
use crate::managed::operation;
use crate::managed::task::{self, Outcome};
use crate::vm::object::Obj;

/// Completes a `Task<T>` with `result`, or a `Task` or an `AsyncOperation` with `()`.
///
/// ```text
/// let cover = host::new_object::<Task_Sprite>();
/// host::complete(&cover, sprite.get());
/// ```
///
/// Whatever awaits it is woken before this returns, so a future on the main thread continues in the next
/// [frame](crate::Engine::frame). In a game, a task may take longer: it can leave the waking to the
/// thread pool.
///
/// # Panics
///
/// Panics if the object is null or has finished already, or if a continuation throws.
#[track_caller]
pub fn complete<T: Awaitable>(awaited: &SafePtr<T>, result: <T::Value as Type>::Arg<'_>) {
    const { assert!(!T::Value::HOLDS_POINTERS, "the result holds a raw pointer") };
    let object = object_for(awaited);
    if !T::IS_TASK {
        return finish(object, || operation::finish(object));
    }
    let field = T::RESULT.and_then(|it| declared(it.__description(), it.check()).field());
    let store_result = || {
        let Some(field) = field else { return };
        let mut bytes = MaybeUninit::<<T::Value as Type>::Arg<'_>>::zeroed();
        let place = field.place(Some((object.address(), object.class)));
        // SAFETY: `bytes` has room for the result, and the field has been checked to have its type.
        unsafe {
            write_field::<T::Value>(bytes.as_mut_ptr().cast(), 0, result);
            field.write(place, bytes.as_ptr().cast());
        }
    };
    finish(object, || {
        task::finish(object, Outcome::Completed, store_result)
    });
}

/// Makes a task fail with an `InvalidOperationException` that has this message.
///
/// # Panics
///
/// Panics as [`complete`] does, and for an `AsyncOperation`, which can only complete.
#[track_caller]
pub fn fault<T: Awaitable>(task: &SafePtr<T>, message: &str) {
    let task = task_for(task);
    finish(task, || {
        task::finish(task, Outcome::Faulted(new_exception(message)), || ())
    });
}

/// Cancels a task.
///
/// # Panics
///
/// Panics as [`fault`] does.
#[track_caller]
pub fn cancel<T: Awaitable>(task: &SafePtr<T>) {
    let task = task_for(task);
    finish(task, || task::finish(task, Outcome::Cancelled, || ()));
}

#[track_caller]
fn task_for<T: Awaitable>(task: &SafePtr<T>) -> Obj {
    assert!(
        T::IS_TASK,
        "an `AsyncOperation` can only complete\nhelp: `set` the result that the mod checks, and `complete` it"
    );
    object_for(task)
}

#[track_caller]
fn finish(object: Obj, attempt: impl FnOnce() -> bool) {
    let name = &object.class.full_name;
    let was_running = run_managed("a continuation", attempt);
    assert!(was_running, "the `{name}` has finished already");
}

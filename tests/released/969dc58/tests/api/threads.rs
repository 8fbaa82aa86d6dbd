//! Threads that the author starts.

use std::thread;

use il2cpp_delegates::{Attachment, ErrorKind, Result, attach, init};
use released_969dc58::engine::{Action, first};
use released_969dc58::handlers::notes;

use crate::bindings::is_attached;
use crate::{error_kind, start_engine};

#[test]
fn any_thread_may_call_a_delegate() -> Result<()> {
    start_engine();
    let delegate = first()?;
    let worker = thread::spawn(move || delegate.invoke().map(|()| notes()));
    assert_eq!(worker.join().unwrap()?, ["first"]);
    Ok(())
}

#[test]
fn a_local_closure_refuses_another_thread() -> Result<()> {
    start_engine();
    let local = Action::new_local(|| ())?;
    local.invoke()?;
    let worker = thread::spawn(move || error_kind(local.invoke()));
    assert_eq!(worker.join().unwrap(), ErrorKind::Exception);
    Ok(())
}

#[test]
fn a_guard_attaches_its_thread_for_a_scope() -> Result<()> {
    start_engine();
    init()?;
    drop(attach()?);
    assert!(is_attached(), "a thread of the game's was detached");
    let worker = thread::spawn(|| {
        for _ in 0..2 {
            assert!(!is_attached());
            let _guard: Attachment = attach()?;
            drop(attach()?);
            assert!(is_attached());
            first()?.invoke()?;
        }
        Ok(())
    });
    worker.join().unwrap()
}

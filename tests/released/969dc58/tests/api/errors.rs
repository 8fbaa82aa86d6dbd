//! The error type, and failures on their way between Rust and the game.
//!
//! No test reads the library's own wording, only the text that the author supplied.

use std::collections::HashSet;

use il2cpp_delegates::{Error, ErrorKind, Local, Result, SafePtr, common};
use il2cpp_delegates_host as host;
use released_969dc58::engine::{
    Action, Describe, Exception, Identity, Narrow, first, refuse, second,
};
use released_969dc58::handlers::notes;
use released_969dc58::{game, wrong};

use crate::{error_kind, start_engine, start_game};

#[test]
fn an_author_makes_an_error_of_any_text() {
    let error: Error = Error::new(format_args!("song {}", 7));
    assert_eq!(Error::kind(&error), ErrorKind::Other);
    assert!(error.exception().is_none());
    assert!(format!("{error:?}").contains("song 7"));
    let boxed: Box<dyn std::error::Error + Send + Sync> = error.into();
    assert_eq!(boxed.to_string(), "song 7");

    let parsed: Result<i32, std::num::ParseIntError> = "x".parse();
    assert_eq!(error_kind(parsed.map_err(Error::new)), ErrorKind::Other);
}

#[test]
fn the_kinds_of_error_are_distinct() {
    use ErrorKind::*;
    let kinds = [
        NotReady,
        MissingExport,
        Unsupported,
        NotFound,
        Ambiguous,
        Mismatch,
        InvalidCast,
        Null,
        Exception,
        Other,
    ];
    assert_eq!(HashSet::from(kinds).len(), kinds.len());
}

#[test]
fn an_error_or_a_panic_is_raised_in_the_caller() -> Result<()> {
    start_engine();
    let error = first()?
        .combine(&refuse()?)?
        .combine(&second()?)?
        .invoke()
        .unwrap_err();
    assert_eq!(notes(), ["first"]);
    assert_eq!(error.kind(), ErrorKind::Exception);
    assert!(error.to_string().contains("refused by the handler"));
    let exception: Option<Local<'_>> = error.exception();
    exception.unwrap().cast::<Exception>()?;

    let error = Action::new(|| panic!("out of notes"))?
        .invoke()
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Exception);
    assert!(error.to_string().contains("out of notes"));
    Ok(())
}

#[test]
fn a_callback_that_only_panics_fits_any_simple_result() -> Result<()> {
    start_engine();
    let kinds = [
        error_kind(Narrow::new(|_, _, _| todo!())?.invoke(0, 0.0, 0)),
        error_kind(common::FuncBool::new(|| todo!())?.invoke()),
        error_kind(Identity::new(|_| todo!())?.invoke(None)),
        error_kind(Describe::new(|_| todo!())?.invoke(None)),
    ];
    assert_eq!(kinds, [ErrorKind::Exception; 4]);
    Ok(())
}

#[test]
fn an_exception_is_passed_on_as_the_same_object() -> Result<()> {
    start_engine();
    let original = refuse()?.invoke().unwrap_err();
    let exception = SafePtr::new(original.exception());
    let passed_on = Action::once(move || Err::<(), _>(original))?
        .invoke()
        .unwrap_err();
    assert_eq!(passed_on.exception(), exception.get());
    Ok(())
}

#[test]
fn a_second_call_of_once_is_raised() -> Result<()> {
    start_engine();
    let once = Action::once(|| ())?;
    once.invoke()?;
    assert_eq!(error_kind(once.invoke()), ErrorKind::Exception);
    Ok(())
}

#[test]
fn a_wrong_declaration_fails_at_first_use() {
    start_engine();
    assert_eq!(error_kind(wrong::Missing::new(|| ())), ErrorKind::NotFound);
    assert_eq!(
        error_kind(wrong::WrongAssembly::new(|| ())),
        ErrorKind::NotFound
    );
    assert_eq!(
        error_kind(wrong::NotADelegate::new(|| ())),
        ErrorKind::Mismatch
    );
    assert_eq!(
        error_kind(wrong::WrongFields::new(|_| ())),
        ErrorKind::Mismatch
    );
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn a_name_in_two_assemblies_needs_the_assembly() {
    start_game();
    let left = host::new_object::<game::Twin>();
    assert_eq!(error_kind(left.cast::<wrong::Twin>()), ErrorKind::Ambiguous);
    assert_eq!(
        error_kind(left.cast::<released_969dc58::names::Twin>()),
        ErrorKind::InvalidCast
    );
}

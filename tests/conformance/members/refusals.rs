//! A member that cannot be used is an error that shows the game's own.

use il2cpp_delegates::ErrorKind::{self, InvalidCast, Mismatch, NotFound, Unsupported};
use il2cpp_delegates_fixtures::wrong_members as wrong;

use super::prelude::*;

cases! {
    a_misspelt_member_gets_the_near_names,
    a_member_of_another_type_shows_the_games,
    a_member_is_static_only_if_the_games_is,
    a_missing_overload_shows_the_others,
    a_generic_method_is_refused_by_name,
    a_readonly_field_and_a_constant_are_not_written,
    an_abstract_class_is_not_constructed,
    the_inside_of_a_delegate_is_out_of_reach,
    a_wrong_base_is_found_before_the_object_is_touched,
    a_members_struct_is_checked,
    a_wrong_event_is_refused,
    a_missing_member_does_not_stop_the_others,
    a_null_receiver_is_an_error,
    a_throwing_static_constructor_is_an_error_for_a_field,
    a_throwing_static_constructor_is_an_error_for_a_method,
    a_throwing_static_constructor_is_an_error_for_a_method_of_a_value,
    a_throwing_static_constructor_is_an_error_for_a_constructor,
}

fn exception() -> SafePtr<wrong::Exception> {
    declare();
    Exception::new("right").unwrap().cast().unwrap()
}

fn a_misspelt_member_gets_the_near_names() -> Outcome {
    let words = [
        "`System.Exception.get_Mesage`",
        "similar: System.String get_Message()",
    ];
    assert_fails(exception().mesage(), NotFound, &words);
    assert_fails(wrong::Exception::MESAGE.check(), NotFound, &words);
    assert_fails(wrong::Class::count(), NotFound, &["No.Such.Class"]);
    Ok(())
}

fn a_member_of_another_type_shows_the_games() -> Outcome {
    let words = [
        "declared: System.Int64 _HResult",
        "the game: System.Int32 _HResult",
    ];
    assert_fails(exception().h_result(), Mismatch, &words);
    assert_fails(exception().set_h_result(1), Mismatch, &words);
    let words = ["the game: System.Exception get_InnerException()"];
    assert_fails(exception().inner_exception(), Mismatch, &words);
    let words = ["the game: static System.Int32 Exchange(System.Int32&, System.Int32)"];
    assert_fails(wrong::Interlocked::exchange(1, 2), Mismatch, &words);
    Ok(())
}

fn a_member_is_static_only_if_the_games_is() -> Outcome {
    declare();
    let words = [
        "declared: static System.String _message",
        "the game: System.String _message",
    ];
    assert_fails(wrong::Exception::message(), Mismatch, &words);
    let builder = StringBuilder::new()?.cast::<wrong::StringBuilder>()?;
    let words = ["the game: static System.Void FormatError()"];
    assert_fails(builder.format_error(), Mismatch, &words);
    Ok(())
}

fn a_missing_overload_shows_the_others() -> Outcome {
    declare();
    let builder = StringBuilder::new()?.cast::<wrong::StringBuilder>()?;
    let words = ["Append(System.String)", "Append(System.Int32)"];
    assert_fails(builder.append(Null), Mismatch, &words);
    assert_fails(
        wrong::Exception::new(1.0),
        Mismatch,
        &[".ctor(System.String)"],
    );
    Ok(())
}

fn a_generic_method_is_refused_by_name() -> Outcome {
    declare();
    let words = ["`System.Array.Empty` is a generic method"];
    assert_fails(wrong::System_Array::empty(), Unsupported, &words);
    Ok(())
}

fn a_readonly_field_and_a_constant_are_not_written() -> Outcome {
    declare();
    assert_fails(wrong::DBNull::set_value(Null), Mismatch, &["`readonly`"]);
    assert_fails(
        wrong::WaitHandle::set_wait_timeout(0),
        Mismatch,
        &["`const`"],
    );
    assert!(!wrong::DBNull::value()?.is_null());
    assert_eq!(wrong::WaitHandle::wait_timeout()?, 258);
    Ok(())
}

fn an_abstract_class_is_not_constructed() -> Outcome {
    declare();
    assert_fails(
        wrong::WaitHandle::new(),
        Unsupported,
        &["WaitHandle", "abstract"],
    );
    Ok(())
}

fn the_inside_of_a_delegate_is_out_of_reach() -> Outcome {
    declare();
    let closure = EventHandler::new(|_, _| {})?;
    let delegate = SafePtr::new(&closure).cast::<wrong::System_Delegate>()?;
    assert_fails(delegate.target(), Unsupported, &["delegate class"]);
    assert_fails(
        wrong::WaitCallback::new(Null, 1),
        Unsupported,
        &["delegate class"],
    );
    Ok(())
}

fn a_wrong_base_is_found_before_the_object_is_touched() -> Outcome {
    // The member is in use on its own class already.
    exception().code()?;
    let version = Version::new(1, 2, 3, 4)?.cast::<wrong::Version>()?;
    assert_fails(version.code(), InvalidCast, &["System.Version", "`base`"]);
    let upcast = version.upcast_to::<wrong::Exception>();
    assert_fails(upcast, InvalidCast, &["System.Version", "System.Exception"]);
    Ok(())
}

fn a_members_struct_is_checked() -> Outcome {
    declare();
    let lease = Lease::new()?.cast::<wrong::Lease>()?;
    assert_fails(
        lease.renew_on_call_time(),
        Mismatch,
        &["System.TimeSpan", "_ticks"],
    );
    Ok(())
}

fn a_wrong_event_is_refused() -> Outcome {
    declare();
    let domain: SafePtr<wrong::AppDomain> = game::new("System.AppDomain");
    let subscribed = domain.process_exit().subscribe(|| {});
    assert_fails(
        subscribed,
        Mismatch,
        &["System.EventHandler", "System.Action"],
    );
    let subscribed = domain.proces_exit().subscribe(|_, _| {});
    assert_fails(
        subscribed,
        NotFound,
        &["similar: System.EventHandler ProcessExit"],
    );
    let subscribed = wrong::AppDomain::unhandled_exception().subscribe(|_, _| {});
    assert_fails(
        subscribed,
        Mismatch,
        &["the game: System.UnhandledExceptionEventHandler"],
    );
    Ok(())
}

fn a_missing_member_does_not_stop_the_others() -> Outcome {
    let exception = exception();
    exception.cast::<Exception>()?.set_code(12)?;
    for _ in 0..2 {
        assert!(exception.mesage().is_err());
        assert_eq!(exception.code()?, 12);
    }
    Ok(())
}

fn a_null_receiver_is_an_error() -> Outcome {
    declare();
    let null = ErrorKind::Null;
    for exception in [SafePtr::<Exception>::null(), SafePtr::empty()] {
        assert_fails(
            exception.code_field(),
            null,
            &["`System.Exception._HResult`"],
        );
        assert_fails(exception.set_code_field(1), null, &["_HResult"]);
        assert_fails(exception.message(), null, &["get_Message"]);
    }
    let domain = SafePtr::<AppDomain>::null();
    assert_fails(
        domain.process_exit().subscribe(|_, _| {}),
        null,
        &["ProcessExit"],
    );
    Ok(())
}

/// Unity 2019 throws only at the first use of the class, so each kind of member has a case of its own.
fn fails_to_initialize<T: std::fmt::Debug>(first_use: fn() -> Result<T>) -> Outcome {
    declare();
    fail_static_constructor();
    assert_fails(
        first_use(),
        ErrorKind::Exception,
        &["TypeInitializationException"],
    );
    assert_eq!(WaitHandle::wait_timeout()?, 258);
    Ok(())
}

fn a_throwing_static_constructor_is_an_error_for_a_field() -> Outcome {
    fails_to_initialize(SupportedRenderingFeatures::active_field)
}

fn a_throwing_static_constructor_is_an_error_for_a_method() -> Outcome {
    fails_to_initialize(SupportedRenderingFeatures::active)
}

fn a_throwing_static_constructor_is_an_error_for_a_method_of_a_value() -> Outcome {
    fails_to_initialize(|| SupportedRenderingFeatures::supports(LightmapBakeType::default()))
}

fn a_throwing_static_constructor_is_an_error_for_a_constructor() -> Outcome {
    fails_to_initialize(SupportedRenderingFeatures::new)
}

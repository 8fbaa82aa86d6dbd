//! Reading and writing fields.

use super::prelude::*;

cases! {
    private_fields_are_those_that_the_game_uses,
    a_struct_field_is_copied_whole,
    a_subclass_has_the_fields_of_its_base,
    a_static_field_is_shared_and_keeps_its_value_alive,
    a_field_keeps_a_young_object_alive,
    a_readonly_field_and_a_constant_are_read,
    each_thread_has_its_own_thread_static_field,
    a_field_is_read_on_a_thread_that_the_runtime_has_not_seen,
}

fn private_fields_are_those_that_the_game_uses() -> Outcome {
    declare();
    let error = Exception::new("first")?;
    assert_eq!(read(error.message_field()), "first");
    error.set_message_field("zweite Stufe ü")?;
    assert_eq!(read(error.message()), "zweite Stufe ü");

    error.set_code_field(-7)?;
    assert_eq!(error.code()?, -7);
    error.set_code(i32::MAX)?;
    assert_eq!(error.code_field()?, i32::MAX);

    assert!(error.inner_field()?.is_null());
    error.set_message_field(Null)?;
    assert!(error.message_field()?.is_null());
    Ok(())
}

fn a_struct_field_is_copied_whole() -> Outcome {
    declare();
    let lease = Lease::new()?;
    lease.set_renewal_field(minutes(-90))?;
    assert_eq!(lease.renewal_field()?, minutes(-90));
    assert_eq!(lease.renew_on_call_time()?, minutes(-90));
    Ok(())
}

fn a_subclass_has_the_fields_of_its_base() -> Outcome {
    declare();
    let outer = Exception::new("outer")?;
    let inner = ArgumentException::new("inner", "speed")?;
    inner.set_code_field(3)?;
    outer.set_inner_field(&inner)?;
    let found = outer.inner_exception()?;
    assert_eq!(word(&found), word(&inner));
    assert_eq!(found.get().unwrap().code_field()?, 3);
    Ok(())
}

fn a_static_field_is_shared_and_keeps_its_value_alive() -> Outcome {
    declare();
    elsewhere(|| Exception::set_lock("only the field holds this"))?;
    churn();
    assert_eq!(read(Exception::lock()?.cast()), "only the field holds this");
    Ok(())
}

fn a_field_keeps_a_young_object_alive() -> Outcome {
    declare();
    let holders = Vec::from_iter((0..STORES).map(|_| Exception::new(Null).unwrap()));
    store_during_collections(|index, text| holders[index].set_message_field(text))?;
    for (index, holder) in holders.iter().enumerate() {
        assert_eq!(read(holder.message_field()), index.to_string());
    }
    Ok(())
}

fn a_readonly_field_and_a_constant_are_read() -> Outcome {
    declare();
    // The static constructor makes this object, so the first use must run it.
    assert!(!DBNull::value()?.is_null());
    assert_eq!(WaitHandle::wait_timeout()?, 258);
    Ok(())
}

fn each_thread_has_its_own_thread_static_field() -> Outcome {
    declare();
    let table = Dictionary_string_object::new()?;
    AppDomain::set_type_resolve_in_progress(&table)?;
    on_fresh_thread(|| {
        assert!(AppDomain::type_resolve_in_progress()?.is_null());
        AppDomain::set_type_resolve_in_progress(&Dictionary_string_object::new()?)
    })?;
    assert_eq!(AppDomain::type_resolve_in_progress()?, table);
    Ok(())
}

fn a_field_is_read_on_a_thread_that_the_runtime_has_not_seen() -> Outcome {
    declare();
    let error = Exception::new("shared")?;
    // The second thread finds the field checked already.
    for code in 1..=2 {
        let error = error.clone();
        on_fresh_thread(move || {
            assert_eq!(read(error.message_field()), "shared");
            error.set_code_field(code)
        })?;
    }
    assert_eq!(error.code()?, 2);
    Ok(())
}

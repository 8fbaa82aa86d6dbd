//! A `Pack` attribute can leave every offset in its own struct unchanged, and still change the
//! struct's offset within a `Nullable`.

use il2cpp_delegates::__private::ClassCache;
use il2cpp_delegates::ErrorKind;
use il2cpp_delegates_host::harness;

#[test]
fn a_nullable_of_a_struct_whose_pack_was_left_out_is_refused() {
    if harness::is_real() {
        return eprintln!("SKIPPED: only the host can define a packed struct");
    }
    let packed =
        c"System.Nullable<Id>;nullable|System.Nullable<Id>|Id|5;struct1|Id|4|System.Int32|x|0";
    let unpacked =
        c"System.Nullable<Id>;nullable|System.Nullable<Id>|Id|8;struct|Id|4|System.Int32|x|0";
    harness::define(packed.to_str().unwrap());

    ClassCache::new().get(packed).unwrap();
    let error = ClassCache::new().get(unpacked).map(drop).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Mismatch);
    assert!(
        error.to_string().contains("check the `pack` of `Id`"),
        "{error}"
    );
}

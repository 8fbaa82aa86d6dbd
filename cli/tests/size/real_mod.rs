//! Runs `size` on a mod that Cargo builds from the real runtime crate and generator.
//!
//! These tests fail when a path in `src/size/paths.rs` no longer matches the code.

use std::any::type_name;
use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use il2cpp_delegates_abi::description::Description;
use object::{Object, ObjectSymbol};
use serde_json::Value;

use super::{cargo_mod, paths, report, shares};

/// The bytes of filler in the body of each callback, which show where that body was counted.
const FILLER: u64 = 20_000;

const DECLARATIONS: &str = "
delegates.Click = 'System.Action<int>'
delegates.Tick = 'System.Action<float>'
handlers.on_click = { delegate = 'Click', function = 'crate::on_click' }
";

/// The mod is never run, so its filler need not be valid instructions.
const SOURCE: &str = r#"
use std::arch::asm;
use std::hint::black_box;

mod delegates { include!(concat!(env!("OUT_DIR"), "/delegates.rs")); }

#[inline(always)]
fn fill() {
    unsafe { asm!(".skip FILLER") };
    // A call that may panic, so that the panic guard is needed.
    black_box((|| ()) as fn())();
}

#[inline(always)]
fn on_click(_: i32) { fill() }

#[unsafe(no_mangle)]
extern "C" fn load() {
    let _ = black_box(delegates::on_click());
    let state = black_box(1);
    let _ = black_box(delegates::Tick::new(move |_| { black_box(state); fill() }));
}
"#;

static MOD: LazyLock<PathBuf> = LazyLock::new(|| {
    let source = SOURCE.replace("FILLER", &FILLER.to_string());
    cargo_mod::build("real", DECLARATIONS, &source)
});

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "rustc must build an ELF library")]
fn every_path_is_in_a_real_symbol() {
    let data = fs::read(&*MOD).unwrap();
    let file = object::File::parse(&*data).unwrap();
    let demangle = |name| format!("{:#}", rustc_demangle::demangle(name));
    let mut symbols: Vec<_> = (file.symbols().map(|it| demangle(it.name().unwrap()))).collect();
    symbols.push(type_name::<Description<'_>>().to_owned());

    let generated = format!("real::delegates{}", paths::GENERATED_MODULE);
    for path in [
        format!("{}::", paths::RUNTIME),
        format!("{}::", paths::ABI),
        paths::CLOSURE_MODULE.to_owned(),
        paths::SIGNATURE_BLOCK.to_owned(),
        format!("{}::<", paths::HANDLER_GUARD),
        format!("{generated}{}Click", paths::DECLARATIONS_MODULE),
        format!("{generated}on_click::{}", paths::HANDLER_TRAMPOLINE),
        format!("{generated}on_click::{}", paths::HANDLER_RECORD),
    ] {
        assert!(
            symbols.iter().any(|symbol| symbol.contains(&path)),
            "no symbol of {} holds `{path}`: update cli/src/size/paths.rs",
            MOD.display()
        );
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "rustc must build an ELF library")]
fn each_callback_and_delegate_type_gets_its_own_code() {
    let report = report(&MOD);
    let bytes = |kind: &str, name: &str, field: &str| {
        let is_wanted = |share: &&Value| share["name"] == name;
        let Some(share) = shares(&report, kind).into_iter().find(is_wanted) else {
            panic!("there is no {kind} `{name}`: update cli/src/size/paths.rs\n{report:#}")
        };
        share[field].as_u64().unwrap()
    };
    let handler = "real::delegates::on_click";
    assert!(bytes("handler", handler, "code_bytes") > FILLER);
    assert!(bytes("handler", handler, "zeroed_bytes") > 0, "its record");
    assert!(bytes("closure", "real::load::{closure#0}", "code_bytes") > FILLER);
    for delegate in ["real::delegates::Click", "real::delegates::Tick"] {
        assert!(
            bytes("delegate", delegate, "zeroed_bytes") > 0,
            "its records"
        );
    }
    assert!(bytes("runtime", "", "code_bytes") > 0);
}

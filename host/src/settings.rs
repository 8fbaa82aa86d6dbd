//! Reads the environment variables that configure the host.

use std::env;
use std::sync::LazyLock;

/// A range of Unity versions with one set of runtime layouts. The value is the era's number.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Era {
    /// Up to Unity 2021.1, which differs from the earlier ones only in [`invokers_box`].
    Unity2019 = 2019,
    /// From Unity 2021.2.
    Unity2021 = 2021,
    Unity2022 = 2022,
    /// From Unity 6000.0. Unity 6000.3 differs only in [`has_entity_ids`].
    Unity6 = 6000,
}

/// A fault that the host can imitate; [`harness`](crate::harness) lists them. A quirk applies to
/// the whole process, so a test of one runs in a process of its own.
#[derive(PartialEq)]
pub enum Quirk {
    UnknownLayout,
    Missing(String),
    PassesDelegate,
    SlowInit,
    NoRemoveListener,
}

/// The values that `IL2CPP_HOST_ERA` takes.
pub const ALL_ERAS: &[&str] = &["2019", "2021.1", "2021", "2022", "6000", "6000.3"];

/// The values of [`ALL_ERAS`] up to `6000`. The length is part of this type, so it cannot grow.
pub const ERAS: [&str; 5] = *ALL_ERAS.first_chunk().unwrap();

static ERA: LazyLock<Era> = LazyLock::new(|| match variable("IL2CPP_HOST_ERA").as_deref() {
    Some("2019" | "2021.1") => Era::Unity2019,
    Some("2021") => Era::Unity2021,
    Some("2022") => Era::Unity2022,
    Some("6000" | "6000.3") | None => Era::Unity6,
    Some(other) => panic!("IL2CPP_HOST_ERA is `{other}`; it must be one of {ALL_ERAS:?}"),
});

static INVOKERS_BOX: LazyLock<bool> =
    LazyLock::new(|| variable("IL2CPP_HOST_ERA").is_some_and(|era| era == "2019"));

static HAS_ENTITY_IDS: LazyLock<bool> =
    LazyLock::new(|| variable("IL2CPP_HOST_ERA").is_some_and(|era| era == "6000.3"));

static QUIRK: LazyLock<Option<Quirk>> = LazyLock::new(|| {
    Some(match variable("IL2CPP_HOST_QUIRK")?.as_str() {
        "unknown-layout" => Quirk::UnknownLayout,
        "passes-delegate" => Quirk::PassesDelegate,
        "slow-init" => Quirk::SlowInit,
        "no-remove-listener" => Quirk::NoRemoveListener,
        other => match other.strip_prefix("missing:") {
            Some(export) => Quirk::Missing(export.trim_start_matches("il2cpp_").to_owned()),
            None => panic!("IL2CPP_HOST_QUIRK is `{other}`, which is not a quirk"),
        },
    })
});

/// The value of an environment variable, unless it is unset or empty.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Reads the settings now, so that a bad one panics in the caller and not inside the runtime.
pub fn validate() {
    LazyLock::force(&ERA);
    LazyLock::force(&INVOKERS_BOX);
    LazyLock::force(&HAS_ENTITY_IDS);
    LazyLock::force(&QUIRK);
}

pub fn era() -> Era {
    *ERA
}

/// Whether an invoker returns its result as a boxed object, as it does up to Unity 2020. A later
/// invoker writes the result through a fifth argument.
pub fn invokers_box() -> bool {
    *INVOKERS_BOX
}

/// Whether the engine's structs wrap their `int` handles in an `EntityId`, as they do from Unity
/// 6000.3.
pub fn has_entity_ids() -> bool {
    *HAS_ENTITY_IDS
}

pub fn has(quirk: &Quirk) -> bool {
    QUIRK.as_ref() == Some(quirk)
}

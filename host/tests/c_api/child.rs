//! Running a test in a child process, which can have another era or a quirk, and may crash.

use std::process::Output;
use std::{env, thread};

/// Returns the role that the parent gave this process, or `None` if this is the parent.
pub fn role() -> Option<String> {
    env::var("HOST_TEST_ROLE").ok()
}

/// Runs the calling test again in a child process, on the host.
pub fn child(role: &str, era: u32, quirk: &str) -> Output {
    il2cpp_delegates_game::this_program()
        .args(["--exact", thread::current().name().unwrap(), "--nocapture"])
        .env_remove("IL2CPP_LIBRARY")
        .env("IL2CPP_HOST_ERA", era.to_string())
        .env("IL2CPP_HOST_QUIRK", quirk)
        .env("HOST_TEST_ROLE", role)
        .output()
        .unwrap()
}

pub fn assert_passed(output: &Output) {
    let out = String::from_utf8_lossy(&output.stdout);
    let error = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && out.contains("1 passed"),
        "{}\n{out}\n{error}",
        output.status
    );
}

pub fn assert_failed(output: &Output, reason: &str) {
    let error = String::from_utf8_lossy(&output.stderr);
    assert!(
        !output.status.success() && error.contains(reason),
        "{}\n{error}",
        output.status
    );
}

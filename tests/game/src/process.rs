//! Starting another game. A runtime boots only once, so each game needs a process of its own.

use std::env;
use std::process::Command;

/// Returns a command that runs this program again, under the same emulator if Cargo used one.
pub fn this_program() -> Command {
    // Wine runs a Windows program's children by itself, and this finds no runner there.
    let system = match cfg!(target_os = "android") {
        true => "LINUX_ANDROID",
        false => "UNKNOWN_LINUX_GNU",
    };
    let architecture = env::consts::ARCH.to_uppercase();
    let runner = env::var(format!("CARGO_TARGET_{architecture}_{system}_RUNNER"));
    let runner = runner.unwrap_or_default();
    let program = env::current_exe().unwrap().into_os_string();
    let mut words = runner.split_whitespace().map(Into::into).chain([program]);
    let mut command = Command::new(words.next().unwrap());
    command.args(words);
    command
}

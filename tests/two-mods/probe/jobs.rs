//! Work on the main thread that fails in each way. `src/jobs.rs` runs the frames.

use il2cpp_delegates::main_thread::{self, next_frame};
use il2cpp_delegates::{Error, Result};

use crate::delegates::StringBuilder;

fn throw() -> Result<()> {
    StringBuilder::new()?.get_chars(99).map(drop)
}

/// Posts a job and spawns a future for each way to fail, and returns how many failures that makes.
#[unsafe(no_mangle)]
pub extern "C" fn fail_in_the_next_frame() -> usize {
    let mut ways: Vec<fn() -> Result<()>> = vec![|| Err(Error::new("no")), throw];
    if cfg!(panic = "unwind") {
        ways.push(|| panic!("boom"));
    }
    main_thread::init().unwrap();
    for &fail in &ways {
        main_thread::post(fail).unwrap();
        let future = async move {
            next_frame().await;
            fail()
        };
        main_thread::spawn(future).unwrap().detach();
    }
    2 * ways.len()
}

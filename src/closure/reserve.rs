//! Growing the runtime's tables of weak handles ahead of time.

use crate::runtime::{GcHandle, Result, Vm, bail, keep_alive};

/// The most handles that one call reserves. It is far more than a mod can use, and far fewer than would
/// exhaust a headset's memory.
const MOST: usize = 1 << 22;

/// Makes room for `additional` more heap closures, subscriptions and [`WeakPtr`](crate::WeakPtr)s, so
/// that making one does not pause the game later.
///
/// Each of those takes one of the runtime's weak handles. When its tables of them are full, the runtime
/// doubles them in a single step, which takes milliseconds once there are about 100,000. The tables
/// never shrink, so a mod that may get that far can call this function while the game loads.
///
/// Count the closures that are dead but not collected yet, too. The game and other mods share the tables,
/// and each collection takes a little longer with large ones, so do not reserve far more than you need.
///
/// Fails if the runtime is not ready, or `additional` is above 4,194,304.
///
/// ```
/// # il2cpp_delegates_host::start();
/// il2cpp_delegates::reserve(200_000)?;
/// # Ok::<(), il2cpp_delegates::Error>(())
/// ```
pub fn reserve(additional: usize) -> Result<()> {
    if additional > MOST {
        bail!(
            OutOfRange,
            "cannot reserve {additional} weak handles: the most is {MOST}"
        );
    }
    let vm = Vm::enter()?;
    // The runtime has no function for this, so the tables are filled once. The handles' object stays
    // alive meanwhile, so that the collector's table of weak links grows too.
    let object = vm.new_words(0);
    let handles = Vec::from_iter((0..additional).map(|_| GcHandle::weak(&vm, object)));
    drop(handles);
    keep_alive(&object);
    Ok(())
}

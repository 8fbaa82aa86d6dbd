//! Counts of what the library holds, for finding leaks.

use crate::runtime::roots;
use crate::{closure, record};

/// What this mod's copy of the library holds at one moment. See [`stats`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// The closures on the native heap, including dead ones that have not been swept yet. A small
    /// closure with no destructor is stored in its delegate's target instead, and is not counted.
    pub closures: usize,
    /// The objects that a `SafePtr` or a delegate value keeps alive. Clones count once. Each static
    /// handler that has been used holds one root for good, a `Subscription` holds one for each gate,
    /// and each thread may hold the last exception that it raised.
    pub roots: usize,
    /// The managed arrays that hold the roots.
    pub pages: usize,
    /// The static `MethodInfo` records in use: one for each handler, and up to two for the closures
    /// of each delegate type.
    pub records: usize,
}

/// Counts what the library holds. This works before the runtime is ready, and takes time in
/// proportion to the number of roots.
///
/// To find a leak, call [`reclaim`](crate::reclaim) and then this at the same point of each level
/// or scene, and see which count keeps growing.
pub fn stats() -> Stats {
    let (roots, pages) = roots::count();
    Stats {
        closures: closure::count(),
        roots,
        pages,
        records: record::count(),
    }
}

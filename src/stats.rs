//! Counts of what the library holds, for finding leaks.

use crate::{closure, record, roots};

/// What this mod's copy of the library holds at one moment. See [`stats`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Closures on the native heap, including dead ones that have not been swept yet. A closure
    /// with nothing to drop lives in its delegate's target, and is not counted.
    pub closures: usize,
    /// Objects kept alive by a `SafePtr` or a delegate value; clones count once. Each static
    /// handler that has been used holds one for good, and a thread may hold the last exception
    /// that it raised.
    pub roots: usize,
    /// Managed arrays that hold the roots.
    pub pages: usize,
    /// Static `MethodInfo` records in use: one for each handler, and up to two for the closures of
    /// each delegate type.
    pub records: usize,
}

/// Counts what the library holds. It needs no runtime, and takes time in proportion to the roots.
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

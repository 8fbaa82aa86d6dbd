//! Bindings to the Boehm collector. It is configured as in IL2CPP: it is incremental, it relies on
//! manual write barriers, and it scans neither the native heap nor statics.

use std::ffi::{c_int, c_ulong};
use std::ptr::{self, NonNull};

use super::crash;

pub type Finalizer = unsafe extern "C" fn(block: *mut u8, data: *mut u8);

unsafe extern "C" {
    fn GC_init();
    fn GC_set_no_dls(value: c_int);
    fn GC_set_finalize_on_demand(value: c_int);
    fn GC_set_finalizer_notifier(notifier: extern "C" fn());
    fn GC_set_time_limit(milliseconds: c_ulong);
    fn GC_set_min_bytes_allocd(bytes: usize);
    fn GC_set_warn_proc(handler: unsafe extern "C" fn(*const u8, usize));
    fn GC_ignore_warn_proc(message: *const u8, argument: usize);
    fn GC_enable_incremental();
    fn GC_allow_register_threads();
    fn GC_get_stack_base(base: &mut [usize; 2]) -> c_int;
    fn GC_register_my_thread(base: &[usize; 2]) -> c_int;
    fn GC_register_finalizer_no_order(
        block: *mut u8,
        finalizer: Finalizer,
        data: *mut u8,
        old_finalizer: *mut u8,
        old_data: *mut u8,
    );
    safe fn GC_malloc(size: usize) -> *mut u8;
    safe fn GC_malloc_atomic(size: usize) -> *mut u8;
    safe fn GC_malloc_uncollectable(size: usize) -> *mut u8;

    #[link_name = "GC_free"]
    pub fn free(block: *mut u8);
    #[link_name = "GC_unregister_my_thread"]
    pub fn unregister_thread() -> c_int;
    #[link_name = "GC_ptr_store_and_dirty"]
    pub fn store(place: *mut u8, value: *const u8);
    #[link_name = "GC_general_register_disappearing_link"]
    pub fn link_weakly(link: *mut usize, block: *const u8) -> c_int;
    #[link_name = "GC_unregister_disappearing_link"]
    pub fn unlink(link: *mut usize) -> c_int;
    #[link_name = "GC_call_with_alloc_lock"]
    pub fn locked(body: unsafe extern "C" fn(*mut usize) -> *mut u8, link: *mut usize) -> *mut u8;
    /// The write barrier. It only marks the address's page as dirty, so any address is safe.
    #[link_name = "GC_end_stubborn_change"]
    pub safe fn dirty(place: *const u8);
    /// The start of the block that holds an address, or null.
    #[link_name = "GC_base"]
    pub safe fn base(address: *const u8) -> *const u8;
    #[link_name = "GC_gcollect"]
    pub safe fn collect();
    #[link_name = "GC_collect_a_little"]
    pub safe fn collect_a_little() -> c_int;
    #[link_name = "GC_disable"]
    pub safe fn disable();
    #[link_name = "GC_enable"]
    pub safe fn enable();
    #[link_name = "GC_get_memory_use"]
    pub safe fn used_size() -> usize;
    #[link_name = "GC_get_heap_size"]
    pub safe fn heap_size() -> usize;
    #[link_name = "GC_invoke_finalizers"]
    pub safe fn run_finalizers() -> c_int;
}

/// Starts the collector, with the calling thread registered.
pub fn init(on_finalizers_ready: extern "C" fn()) {
    // SAFETY: this is the collector's start-up sequence, and `il2cpp_init` runs it only once.
    unsafe {
        GC_set_no_dls(1);
        GC_set_warn_proc(GC_ignore_warn_proc);
        GC_init();
        GC_set_finalize_on_demand(1);
        GC_set_finalizer_notifier(on_finalizers_ready);
        // A test's heap is tiny. Without a minimum of allocation between collections, the collector
        // would run almost constantly.
        GC_set_min_bytes_allocd(1 << 20);
        GC_set_time_limit(3);
        GC_allow_register_threads();
        GC_enable_incremental();
    }
}

/// Makes the collector scan the calling thread's stack. The thread must be unregistered before it
/// ends.
pub fn register_thread() {
    let mut base = [0; 2];
    // SAFETY: `base` is at least as large as `GC_stack_base`.
    unsafe {
        GC_get_stack_base(&mut base);
        GC_register_my_thread(&base);
    }
}

/// Allocates zeroed memory. The collector follows the pointers in it only if `traced` is true.
pub fn allocate(size: usize, traced: bool) -> NonNull<u8> {
    if traced {
        return checked(GC_malloc(size));
    }
    let block = checked(GC_malloc_atomic(size));
    // SAFETY: the block is new and `size` bytes long.
    unsafe { block.write_bytes(0, size) };
    block
}

/// Allocates zeroed memory that the collector scans but never collects. Only [`free`] releases it.
pub fn allocate_fixed(size: usize) -> NonNull<u8> {
    checked(GC_malloc_uncollectable(size))
}

/// Registers `finalizer` to run once `block` is unreachable.
///
/// # Safety
///
/// `block` must be the start of a block, and `finalizer` must be safe to call with it.
pub unsafe fn finalize_with(block: *mut u8, finalizer: Finalizer) {
    let none = ptr::null_mut();
    // SAFETY: the caller guarantees the block and the finalizer, and the other arguments may be null.
    unsafe { GC_register_finalizer_no_order(block, finalizer, none, none, none) };
}

fn checked(block: *mut u8) -> NonNull<u8> {
    NonNull::new(block).unwrap_or_else(|| crash("out of managed memory"))
}

//! Hand-made records, so that the host is tested without the library.

use std::sync::atomic::{AtomicUsize, Ordering};

use il2cpp_delegates_game::{Word, address, api, call, class, invoke_method, peek, poke};
use il2cpp_delegates_host::harness;

/// A `MethodInfo` for a static method that has the signature of a delegate type's `Invoke`.
pub struct Record(pub Word);

impl Record {
    /// Returns the offset of a record's `name`. The invoker comes just before that field, and
    /// `klass`, the return type and the parameters come after it.
    pub fn name_offset() -> usize {
        if harness::era() == 2019 { 16 } else { 24 }
    }

    pub fn new(delegate_type: Word, direct: *const (), invoker: *const ()) -> Self {
        static RECORDS: [[AtomicUsize; 16]; 8] = [const { [const { AtomicUsize::new(0) }; 16] }; 8];
        static USED: AtomicUsize = AtomicUsize::new(0);
        let record = address(&RECORDS[USED.fetch_add(1, Ordering::Relaxed)]);
        let invoke = invoke_method(delegate_type).unwrap();
        let name = Self::name_offset();
        poke(record, direct);
        poke(record + 8, direct);
        poke(record + name - 8, invoker);
        poke(record + name, c"test".as_ptr());
        poke(record + name + 8, class("System.Object"));
        for offset in [name + 16, name + 24, name + 32] {
            poke(record + offset, peek::<Word>(invoke + offset));
        }
        // These are the flags (public and static), the vtable index (none) and the parameter count.
        poke(record + name + 52, 0x16_u16);
        poke(record + name + 56, 0xffff_u16);
        poke(record + name + 58, peek::<u8>(invoke + name + 58));
        Self(record)
    }

    pub fn delegate(&self, delegate_type: Word) -> Word {
        let delegate = api::object_new(delegate_type);
        call(delegate, ".ctor", &[0, address(&self.0)]);
        delegate
    }
}

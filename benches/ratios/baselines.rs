//! The techniques that the library is compared with. Their exports are looked up in advance, so
//! that no look-up is timed.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasherDefault, Hasher};
use std::hint::black_box;
use std::sync::Mutex;

use il2cpp_delegates_fixtures::delegates::{Action, tick, tick_on};
use il2cpp_delegates_fixtures::handlers;
use il2cpp_delegates_game::{self as game, Word, api};

/// The machine code of a delegate's constructor. It takes the delegate, the target, the method to
/// call, and its own `MethodInfo`.
type Constructor = extern "C" fn(Word, Word, Word, Word);

/// Enough words to hold the `MethodInfo` of any era.
type Record = [Word; 12];

extern "C" fn bare(_record: Word) {
    handlers::tick();
}

/// A fast hasher for addresses, which need only a multiplication to hash well.
#[derive(Default)]
struct AddressHasher(u64);

impl Hasher for AddressHasher {
    fn write(&mut self, _: &[u8]) {
        unreachable!("the keys are words");
    }

    fn write_usize(&mut self, address: usize) {
        self.0 = (address as u64)
            .wrapping_mul(0x9E37_79B9_7F4A_7C15)
            .rotate_left(26);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

pub struct Baselines {
    object: Word,
    class: Word,
    constructor: Word,
    construct: Constructor,
    instance_record: Word,
    /// A copy of a static handler's record, which points to `bare` instead of the trampoline.
    bare_record: &'static Record,
    counts: Mutex<HashMap<Word, usize, BuildHasherDefault<AddressHasher>>>,
    watched: RefCell<VecDeque<Word>>,
    words_class: Word,
    object_new: api::object_new::Pointer,
    array_new: api::array_new_specific::Pointer,
    weak_new: api::gchandle_new_weakref::Pointer,
    handle_object: api::gchandle_get_target::Pointer,
    method_from_name: api::class_get_method_from_name::Pointer,
    runtime_invoke: api::runtime_invoke::Pointer,
    handle_new: api::gchandle_new::Pointer,
    handle_free: api::gchandle_free::Pointer,
    barrier: api::gc_wbarrier_set_field::Pointer,
    fixed: Option<(api::gc_alloc_fixed::Pointer, api::gc_free_fixed::Pointer)>,
}

impl Baselines {
    pub fn new(object: Word) -> Self {
        let class = game::class_of::<Action>();
        let constructor = game::method(class, ".ctor", 2);
        let record: Record = game::peek(game::record_of(game::word(tick().unwrap())));
        let bare_record = record.map(|word| {
            if word == record[0] {
                bare as *const () as Word
            } else {
                word
            }
        });
        Self {
            object,
            class,
            constructor,
            construct: game::peek(constructor),
            instance_record: game::record_of(game::word(tick_on(game::root(object)).unwrap())),
            bare_record: Box::leak(Box::new(bare_record)),
            counts: Mutex::default(),
            watched: RefCell::default(),
            words_class: api::array_class_get(game::class("System.UInt64"), 1),
            object_new: api::object_new::get(),
            array_new: api::array_new_specific::get(),
            weak_new: api::gchandle_new_weakref::get(),
            handle_object: api::gchandle_get_target::get(),
            method_from_name: api::class_get_method_from_name::get(),
            runtime_invoke: api::runtime_invoke::get(),
            handle_new: api::gchandle_new::get(),
            handle_free: api::gchandle_free::get(),
            barrier: api::gc_wbarrier_set_field::get(),
            fixed: api::gc_alloc_fixed::find().zip(api::gc_free_fixed::find()),
        }
    }

    /// Does the least that making any delegate requires: it calls `il2cpp_object_new`, and then the
    /// constructor's machine code.
    #[inline]
    pub fn floor(&self) -> Word {
        let delegate = (self.object_new)(self.class);
        (self.construct)(
            delegate,
            self.object,
            self.instance_record,
            self.constructor,
        );
        delegate
    }

    /// Makes only the runtime calls that a heap closure needs. It makes a delegate, a target and a
    /// weak handle, and polls and frees earlier handles. It has no closure, no lock and no root.
    #[inline]
    pub fn watched_floor(&self) -> Word {
        let mut watched = self.watched.borrow_mut();
        for _ in 0..2 {
            let Some(handle) = watched.pop_front() else {
                break;
            };
            if (self.handle_object)(handle) != 0 {
                watched.push_back(handle);
                break;
            }
            (self.handle_free)(handle);
        }
        let target = (self.array_new)(self.words_class, 6);
        let delegate = (self.object_new)(self.class);
        (self.construct)(delegate, target, self.instance_record, self.constructor);
        watched.push_back((self.weak_new)(target, false));
        delegate
    }

    /// Frees the weak handles that [`Self::watched_floor`] has left.
    pub fn free_watched(&self) {
        for handle in self.watched.borrow_mut().drain(..) {
            (self.handle_free)(handle);
        }
    }

    /// Makes a delegate the usual hand-made way, with a record on the heap, two method look-ups and
    /// `runtime_invoke`. That technique leaks the record. Here nothing calls the delegate, so the
    /// record is freed, which favours the baseline because it reuses memory.
    #[inline]
    pub fn old_way(&self) -> Word {
        let invoke = (self.method_from_name)(self.class, c"Invoke".as_ptr(), 0);
        let constructor = (self.method_from_name)(self.class, c".ctor".as_ptr(), 2);
        black_box(invoke);
        let record = Box::new(*self.bare_record);
        let address = record.as_ptr();
        let mut thrown = 0;
        let arguments = [0, &raw const address as Word];
        let delegate = (self.object_new)(self.class);
        (self.runtime_invoke)(constructor, delegate, arguments.as_ptr(), &mut thrown);
        assert_eq!(thrown, 0);
        delegate
    }

    /// Makes a delegate for a bare `extern "C"` function, and keeps it alive for ever.
    pub fn bare_delegate(&self) -> Word {
        let delegate = game::construct(self.class, 0, self.bare_record.as_ptr() as Word);
        (self.handle_new)(delegate, false);
        delegate
    }

    #[inline]
    pub fn strong_handle(&self) {
        (self.handle_free)((self.handle_new)(self.object, false));
    }

    pub fn has_fixed_blocks(&self) -> bool {
        self.fixed.is_some()
    }

    /// Makes and releases a root that is a block from `il2cpp_gc_alloc_fixed`, whose owners are
    /// counted in a locked hash map.
    #[inline]
    pub fn counted_block(&self) {
        let (allocate, free) = self.fixed.unwrap();
        let block = allocate(size_of::<Word>());
        (self.barrier)(0, block, self.object);
        *self.counts.lock().unwrap().entry(block).or_default() += 1;

        let mut counts = self.counts.lock().unwrap();
        if let std::collections::hash_map::Entry::Occupied(mut count) =
            counts.entry(black_box(block))
        {
            *count.get_mut() -= 1;
            if *count.get() == 0 {
                count.remove();
                drop(counts);
                free(block);
            }
        }
    }
}

//! The techniques that the library is compared with, each with its exports resolved in advance.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasherDefault, Hasher};
use std::hint::black_box;
use std::sync::Mutex;

use il2cpp_delegates_fixtures::delegates::{Action, tick, tick_on};
use il2cpp_delegates_fixtures::game::{self, Word};
use il2cpp_delegates_fixtures::handlers;

type Export1 = extern "C" fn(Word) -> Word;
type Export2 = extern "C" fn(Word, Word) -> Word;
type Export3 = extern "C" fn(Word, Word, Word) -> Word;
type Export4 = extern "C" fn(Word, Word, Word, Word) -> Word;

/// A `MethodInfo` of any version.
type Record = [Word; 12];

/// The export `il2cpp_<name>`, as one of the types above or an `Option` of one.
fn export<F: Copy>(name: &str) -> F {
    let function = game::export(name);
    game::peek(&raw const function as Word)
}

fn record_of(delegate: &Action) -> Word {
    let delegate = game::word(delegate);
    game::peek(game::field(game::peek(delegate), delegate, "method"))
}

extern "C" fn bare(_record: Word) {
    handlers::tick();
}

/// An address needs only a multiplication to hash well.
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
    construct: Export4,
    instance_record: Word,
    /// The library's static record, with `bare` as its function.
    bare_record: &'static Record,
    counts: Mutex<HashMap<Word, usize, BuildHasherDefault<AddressHasher>>>,
    watched: RefCell<VecDeque<Word>>,
    words_class: Word,
    object_new: Export1,
    array_new: Export2,
    weak_new: Export2,
    handle_target: Export1,
    method_from_name: Export3,
    runtime_invoke: Export4,
    handle_new: Export2,
    handle_free: Export1,
    barrier: Export3,
    fixed: Option<(Export1, Export1)>,
}

impl Baselines {
    pub fn new(object: Word) -> Self {
        let class = game::class_of::<Action>();
        let constructor = game::method(class, ".ctor", 2);
        let record: Record = game::peek(record_of(&tick().unwrap()));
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
            instance_record: record_of(&tick_on(game::root(object)).unwrap()),
            bare_record: Box::leak(Box::new(bare_record)),
            counts: Mutex::default(),
            watched: RefCell::default(),
            words_class: game::api("array_class_get", &[game::class("System.UInt64"), 1]),
            object_new: export("object_new"),
            array_new: export("array_new_specific"),
            weak_new: export("gchandle_new_weakref"),
            handle_target: export("gchandle_get_target"),
            method_from_name: export("class_get_method_from_name"),
            runtime_invoke: export("runtime_invoke"),
            handle_new: export("gchandle_new"),
            handle_free: export("gchandle_free"),
            barrier: export("gc_wbarrier_set_field"),
            fixed: export::<Option<_>>("gc_alloc_fixed").zip(export::<Option<_>>("gc_free_fixed")),
        }
    }

    /// The least that any new delegate costs: `il2cpp_object_new` and the direct `.ctor`.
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

    /// The runtime's own share of a heap closure: a delegate, a target, and a weak handle that is
    /// polled and freed. There is no closure, no lock and no root.
    #[inline]
    pub fn watched_floor(&self) -> Word {
        let mut watched = self.watched.borrow_mut();
        for _ in 0..2 {
            let Some(handle) = watched.pop_front() else {
                break;
            };
            if (self.handle_target)(handle) != 0 {
                watched.push_back(handle);
                break;
            }
            (self.handle_free)(handle);
        }
        let (target, delegate) = (
            (self.array_new)(self.words_class, 6),
            (self.object_new)(self.class),
        );
        (self.construct)(delegate, target, self.instance_record, self.constructor);
        watched.push_back((self.weak_new)(target, 0));
        delegate
    }

    /// A record on the heap, method look-ups and `runtime_invoke` for each delegate. The technique
    /// leaks its record. Here nothing calls the delegate, so the record is freed, which is faster
    /// than touching fresh memory.
    #[inline]
    pub fn old_way(&self) -> Word {
        let invoke = (self.method_from_name)(self.class, c"Invoke".as_ptr() as Word, 0);
        let constructor = (self.method_from_name)(self.class, c".ctor".as_ptr() as Word, 2);
        black_box(invoke);
        let record = Box::new(*self.bare_record);
        let (address, mut thrown) = (record.as_ptr(), 0);
        let arguments = [0, &raw const address as Word];
        let delegate = (self.object_new)(self.class);
        (self.runtime_invoke)(
            constructor,
            delegate,
            arguments.as_ptr() as Word,
            &raw mut thrown as Word,
        );
        assert_eq!(thrown, 0_usize);
        delegate
    }

    /// A delegate of a bare `extern "C"` function, which is kept for good.
    pub fn bare_delegate(&self) -> Word {
        let delegate = game::construct(self.class, 0, self.bare_record.as_ptr() as Word);
        (self.handle_new)(delegate, 0);
        delegate
    }

    #[inline]
    pub fn strong_handle(&self) {
        (self.handle_free)((self.handle_new)(self.object, 0));
    }

    pub fn has_fixed_blocks(&self) -> bool {
        self.fixed.is_some()
    }

    /// A root as a fixed block, with its owners counted in a locked hash map.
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

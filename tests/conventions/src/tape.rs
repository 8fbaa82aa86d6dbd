//! The tape, which logs the values of one call. The sending side draws each scalar of a value from
//! here, and the receiving side reports each scalar that it sees. The two lists must be equal.

use std::cell::RefCell;
use std::sync::LazyLock;

use fastrand::Rng;
use il2cpp_delegates::{Local, SafePtr, Str};

/// Scalars in the order that they crossed, each widened to 64 bits.
#[derive(Default)]
pub struct Tape {
    pub sent: Vec<u64>,
    pub seen: Vec<u64>,
}

thread_local! {
    static TAPE: RefCell<Tape> = RefCell::default();
    static RNG: RefCell<Rng> = const { RefCell::new(Rng::with_seed(crate::cases::SEED)) };
}

/// Returns the tape of the call that has just ended, and starts an empty one.
pub fn take() -> Tape {
    TAPE.take()
}

pub fn send(word: u64) {
    TAPE.with_borrow_mut(|tape| tape.sent.push(word));
}

#[unsafe(export_name = "conventions_see")]
pub extern "C" fn see(word: u64) {
    TAPE.with_borrow_mut(|tape| tape.seen.push(word));
}

/// Draws a random pattern of `bits` bits, and logs it as sent. A float made from it may be a NaN.
#[unsafe(export_name = "conventions_draw")]
pub extern "C" fn draw(bits: u32, is_signed: bool) -> u64 {
    let random = RNG.with_borrow_mut(|rng| rng.u64(..));
    let word = match is_signed {
        true => (random.cast_signed() >> (64 - bits)).cast_unsigned(),
        false => random >> (64 - bits),
    };
    send(word);
    word
}

/// Draws null or one of a few strings, and logs it as sent. The strings also serve as `object`s.
#[unsafe(export_name = "conventions_draw_object")]
pub extern "C" fn draw_object() -> Option<Local<'static, Str>> {
    static STRINGS: LazyLock<[SafePtr<Str>; 7]> = LazyLock::new(|| {
        std::array::from_fn(|index| Str::new(&index.to_string()).expect("the runtime is up"))
    });
    let index = RNG.with_borrow_mut(|rng| rng.usize(..=STRINGS.len()));
    let object = STRINGS.get(index).and_then(SafePtr::get);
    send(address(object.map(Local::upcast)));
    object
}

pub fn address(object: Option<Local<'_>>) -> u64 {
    object.map_or(0, |object| object.as_ptr().addr() as u64)
}

//! Parameters: receiving them in a callback, and passing them to `invoke`.

use std::ffi::c_void;
use std::mem::{MaybeUninit, transmute_copy};

use super::{In, OpaqueRef, Ref, Type, Way, export, import};
use crate::runtime::keep_alive;

/// A parameter or return value as the game passes it.
#[repr(transparent)]
pub struct Abi<P: Param>(MaybeUninit<P::Arg<'static>>);

impl<P: Param> Clone for Abi<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: Param> Copy for Abi<P> {}

impl<P: Param> Abi<P> {
    /// Returns C#'s `default`.
    pub(crate) fn zeroed() -> Self {
        Self(MaybeUninit::zeroed())
    }

    /// # Safety
    ///
    /// The game passed this, and what it refers to stays alive for `'call`.
    #[inline(always)]
    pub(crate) unsafe fn import<'call>(mut self) -> P::Arg<'call> {
        // SAFETY: a converted value is valid, and the two types differ only in a lifetime.
        unsafe {
            P::convert_argument(self.0.as_mut_ptr().cast());
            transmute_copy(&self.0)
        }
    }

    /// Returns this argument's entry for an invoker's array of arguments.
    #[inline(always)]
    pub(crate) fn entry(&mut self) -> *mut c_void {
        match P::IS_ENTRY {
            // SAFETY: the argument is an address.
            true => unsafe { *self.address().cast() },
            false => self.address(),
        }
    }

    fn address(&mut self) -> *mut c_void {
        self.0.as_mut_ptr().cast()
    }

    /// # Safety
    ///
    /// `entry` is this parameter's entry in an invoker's array of arguments.
    #[inline(always)]
    pub(crate) unsafe fn from_entry(entry: *mut *mut c_void) -> Self {
        // SAFETY: the entry is the value itself, or its address.
        unsafe {
            (if P::IS_ENTRY {
                entry.cast::<Self>()
            } else {
                (*entry).cast()
            })
            .read_unaligned()
        }
    }
}

impl<T: Type> Abi<T> {
    /// Converts a value for the game. The result roots nothing, so the objects that it refers to
    /// stay alive only while it is on an attached thread's stack.
    #[inline(always)]
    pub(crate) fn export(value: T::Arg<'_>) -> Self {
        // SAFETY: the two types differ only in a lifetime.
        Self(unsafe { transmute_copy(&export::<T>(value)) })
    }

    /// Converts a callback's result for the game, and releases its roots. From then on, its objects stay
    /// alive only while it is on an attached thread's stack.
    #[inline(always)]
    pub(crate) fn export_owned(owned: T::Owned) -> Self {
        let result = Self::export(T::lend(&owned));
        // On Windows a call preserves some vector registers, which the collector does not scan. So a
        // struct must lie in memory while its roots are released.
        if const { cfg!(windows) && T::HOLDS_REFERENCES } {
            keep_alive(&result);
            drop(owned);
            keep_alive(&result);
        }
        result
    }

    #[inline(always)]
    pub(crate) fn bytes(self) -> MaybeUninit<T::Arg<'static>> {
        self.0
    }

    /// # Safety
    ///
    /// The game wrote this, and it lies on an attached thread's stack.
    #[inline]
    pub(crate) unsafe fn own(self) -> T::Owned {
        // SAFETY: the stack keeps its references alive until they are rooted.
        T::own(unsafe { import::<T>(self.0) })
    }
}

/// A C# parameter: a [`Type`], or a reference to one.
///
/// # Safety
///
/// `Arg` has the parameter's calling convention, and the constants are accurate.
pub unsafe trait Param {
    /// What a callback receives.
    type Arg<'call>: Copy;
    /// What `invoke` takes.
    type Input<'a>;
    /// The form in which `invoke` holds the argument during the call. It stays on the stack, where
    /// the collector sees it.
    type Staged;

    /// Whether the argument must be kept where the collector sees it.
    const IS_TRACED: bool;
    /// Whether an invoker's array of arguments holds the argument itself, rather than its address.
    const IS_ENTRY: bool;

    /// Converts an argument that the game passed, as [`Type::convert`] does.
    ///
    /// # Safety
    ///
    /// `place` is the caller's own aligned copy of an argument.
    #[inline(always)]
    unsafe fn convert_argument(_place: *mut u8) {}

    /// Prepares an argument of `invoke`.
    fn stage(input: &Self::Input<'_>) -> Self::Staged;

    /// Returns the argument's entry for an invoker's array of arguments.
    fn entry(staged: &mut Self::Staged) -> *mut c_void;

    /// Copies what the callee wrote to a `ref` or `out` parameter back to the caller's variable.
    ///
    /// # Safety
    ///
    /// `staged` came from `stage`, and has been on an attached thread's stack since.
    #[inline(always)]
    unsafe fn finish(_staged: Self::Staged, _input: Self::Input<'_>) {}
}

// SAFETY: the contract of `Type`.
unsafe impl<T: Type> Param for T {
    type Arg<'call> = T::Arg<'call>;
    type Input<'a> = T::Arg<'a>;
    type Staged = Abi<T>;
    const IS_TRACED: bool = T::HOLDS_REFERENCES;
    const IS_ENTRY: bool = T::IS_ADDRESS;

    #[inline(always)]
    unsafe fn convert_argument(place: *mut u8) {
        // SAFETY: the same contract.
        unsafe { T::convert(place, Way::ToRust) }
    }

    fn stage(input: &T::Arg<'_>) -> Abi<T> {
        Abi::export(*input)
    }

    fn entry(staged: &mut Abi<T>) -> *mut c_void {
        staged.entry()
    }
}

// SAFETY: a by-reference parameter is an address. It is traced because it may point into an object
// that nothing else keeps alive.
unsafe impl<T: Type> Param for Ref<'static, T> {
    type Arg<'call> = Ref<'call, T>;
    type Input<'a> = &'a mut T::Owned;
    type Staged = Abi<T>;
    const IS_TRACED: bool = true;
    const IS_ENTRY: bool = true;

    fn stage(input: &Self::Input<'_>) -> Abi<T> {
        Abi::export(T::lend(input))
    }

    fn entry(staged: &mut Abi<T>) -> *mut c_void {
        staged.address()
    }

    unsafe fn finish(staged: Abi<T>, input: Self::Input<'_>) {
        // SAFETY: the caller's contract.
        *input = unsafe { staged.own() };
    }
}

// SAFETY: as for `Ref`.
unsafe impl<T: Type> Param for In<'static, T> {
    type Arg<'call> = In<'call, T>;
    type Input<'a> = T::Arg<'a>;
    type Staged = Abi<T>;
    const IS_TRACED: bool = true;
    const IS_ENTRY: bool = true;

    fn stage(input: &T::Arg<'_>) -> Abi<T> {
        Abi::export(*input)
    }

    fn entry(staged: &mut Abi<T>) -> *mut c_void {
        staged.address()
    }
}

// SAFETY: as for `Ref`.
unsafe impl<T> Param for OpaqueRef<'static, T> {
    type Arg<'call> = OpaqueRef<'call, T>;
    type Input<'a> = OpaqueRef<'a, T>;
    type Staged = *mut c_void;
    const IS_TRACED: bool = true;
    const IS_ENTRY: bool = true;

    fn stage(input: &OpaqueRef<'_, T>) -> *mut c_void {
        input.as_ptr()
    }

    fn entry(staged: &mut *mut c_void) -> *mut c_void {
        *staged
    }
}

/// Reads an argument from an invoker's array of arguments. The host does this for a test's methods.
///
/// # Safety
///
/// `entry` is the entry for a parameter `P`, and what it refers to stays alive for `'call`.
pub unsafe fn read_entry<'call, P: Param>(entry: *mut *mut c_void) -> P::Arg<'call> {
    // SAFETY: the caller's contract.
    unsafe { Abi::<P>::from_entry(entry).import() }
}

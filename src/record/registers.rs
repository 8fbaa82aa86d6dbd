//! Checks that the game passes a delegate's structs in the registers where we expect them.
//!
//! A small struct of floats travels in floating-point registers, unless C# gives it a `Size`, which
//! IL2CPP implements as a union with an array of bytes. If that size is the natural one, nothing in
//! the runtime's API tells the two apart. So the check has a [`probe`] called twice, by the game's
//! `Invoke` and by our own invoker, and compares what it sees:
//!
//! - A parameter that changes sides takes more or fewer integer registers, which moves the last
//!   argument, the record.
//! - A result that changes sides gains or loses the mark that the probe leaves in the
//!   floating-point registers.

use std::cell::Cell;
use std::ffi::c_void;
use std::fmt::Write;
use std::ptr::{self, NonNull};

use super::probe::{Trial, probe};
use super::{DelegateClass, DelegateType, convention};
use crate::Result;
use crate::error::bail;
use crate::runtime::{
    Invoker, Method, MethodBytes, OBJECT_HEADER, RawMethod, RawObject, RawType, Vm,
};
use crate::signature::{Declaration, Signature};

/// No larger struct travels in floating-point registers.
const LARGEST: usize = 32;

/// Call this before a record of `D` is first given to the game. For most types it compiles to
/// nothing.
#[inline(always)]
pub(crate) fn check_registers<D: Declaration>() -> Result<()> {
    if D::PASSES_FLOAT_STRUCTS && D::records().registers_agree.get().is_none() {
        let invokers = (D::Signature::STATIC_INVOKER, D::Signature::INSTANCE_INVOKER);
        // SAFETY: they have the declaration's signature.
        unsafe { check(DelegateType::of::<D>(), invokers.0, invokers.1) }?;
    }
    Ok(())
}

/// # Safety
///
/// The invokers have the signature that `ty` describes.
#[cold]
unsafe fn check(ty: DelegateType, of_static: Invoker, of_instance: Invoker) -> Result<()> {
    let vm = Vm::enter()?;
    convention::check(&vm)?;
    let class = ty.resolve(&vm)?;
    // SAFETY: the caller's contract, with the type checked by `resolve`.
    let agree = unsafe {
        agrees(&vm, class, of_static, None)?
            && agrees(&vm, class, of_instance, Some(vm.new_words(0)))?
    };
    if !agree {
        let mut structs = String::new();
        for name in ty.description.float_structs() {
            let _ = write!(structs, " `{name}`");
        }
        bail!(
            Mismatch,
            "the game passes the values of `{}` in other registers than its declaration implies: \
             declare `size` for exactly those structs that have `[StructLayout(Size = ...)]` in \
             C#\n  check:{structs}",
            ty.description.name()
        );
    }
    ty.records.registers_agree.set_with(|| ());
    Ok(())
}

/// # Safety
///
/// `invoker` has the signature of `class`, and is the instance one if there is a target.
unsafe fn agrees(
    vm: &Vm,
    class: &DelegateClass,
    invoker: Invoker,
    target: Option<RawObject>,
) -> Result<bool> {
    /// An address that ends in 8 cannot be mistaken for an argument, whose first byte is zero.
    #[repr(C, align(16))]
    struct Offset(u64, MethodBytes);

    let method = Method {
        name: c"probe".as_ptr(),
        entry: probe as *const (),
        invoker,
        is_static: target.is_none(),
        like: class.invoke,
        definition: class.invoke_definition,
    };
    // Only this function sees the delegate, so nothing keeps the record's address.
    let bytes = Offset(0, vm.layout.encode(&method, vm.object_class));
    let record = RawMethod(NonNull::from(&bytes.1).cast());

    let sizes = vm.parameters(class.invoke).map(|ty| size_of_value(vm, ty));
    let sizes = sizes.collect::<Result<Vec<_>>>()?;
    let mut zeros = vec![0u64; sizes.iter().max().map_or(0, |size| size.div_ceil(8))];
    let zeros = zeros.as_mut_ptr().cast::<c_void>();
    let result_size = size_of_value(vm, (vm.api.method_get_return_type)(class.invoke))?;

    let observe = |method, this| {
        let trial = Trial {
            record,
            target,
            returns_value: result_size > 0,
            seen: Cell::new(None),
        };
        let entry = |&size| if size > 0 { zeros } else { ptr::null_mut() };
        let mut entries: Vec<_> = sizes.iter().map(entry).collect();
        // SAFETY: each entry is a zeroed value or a null address, which only the probe receives.
        let call = || unsafe { vm.call(method, this, &mut entries) };
        let Some(result) = trial.during(call) else {
            bail!(
                Other,
                "a delegate type cannot be checked on a thread that is ending"
            );
        };
        Ok(trial.seen.get().map(|seen| {
            // Only an instance call shows the probe what to return in the integer registers.
            let is_comparable = target.is_some() && (1..=LARGEST).contains(&result_size);
            let boxed = result.ok().filter(|_| is_comparable);
            // SAFETY: a value comes back in a box, or as null.
            let marked = boxed.map(|boxed| unsafe { marked_words(vm, boxed, seen.mark) });
            (seen.position, marked)
        }))
    };
    // SAFETY: the record was made for this class and this target.
    let delegate = unsafe { class.construct(vm, target, record) }?;
    let (Some((game, game_marked)), Some((ours, ours_marked))) = (
        observe(class.invoke, Some(delegate))?,
        observe(record, target)?,
    ) else {
        // `Invoke` has no code, so the game cannot call the record with a convention of its own.
        return Ok(true);
    };
    // ARM64 leaves its last register unused if a struct does not fit, and a copy of the record may
    // linger there. The call of the other shape has one argument more or less, and decides.
    let is_unsure = cfg!(target_arch = "aarch64") && game.min(ours) == 7;
    let results = game_marked.zip(ours_marked);
    Ok((game == ours || is_unsure) && results.is_none_or(|(game, ours)| game == ours))
}

/// The size of a value that is passed by value, and zero for an address or `void`.
fn size_of_value(vm: &Vm, ty: RawType) -> Result<usize> {
    const VOID: i32 = 0x01;
    let is_value = !(vm.api.type_is_byref)(ty) && (vm.api.type_get_type)(ty) != VOID;
    match vm.class_of(ty)? {
        // SAFETY: the class is a value type.
        Some(class) if is_value && (vm.api.class_is_valuetype)(class) => unsafe {
            vm.value_size(class)
        },
        _ => Ok(0),
    }
}

/// A bit for each eight bytes of a boxed value that hold `mark`.
///
/// # Safety
///
/// `boxed` is a box of at most [`LARGEST`] bytes, or null.
unsafe fn marked_words(vm: &Vm, boxed: *mut c_void, mark: u32) -> u8 {
    let Some(boxed) = RawObject::from_ptr(boxed) else {
        return 0;
    };
    // SAFETY: the class of a box is a value type.
    let size = unsafe { vm.value_size(boxed.class()) }.unwrap_or(0);
    // SAFETY: these bytes are within the box. The read is volatile because they may be padding.
    let is_marked = |&offset: &usize| unsafe {
        boxed.at::<u32>(OBJECT_HEADER + offset).read_volatile() == mark
    };
    let offsets = (0..size / 4).map(|index| 4 * index).filter(is_marked);
    offsets.fold(0, |bits, offset| bits | 1 << (offset / 8))
}

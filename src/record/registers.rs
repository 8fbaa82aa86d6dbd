//! Checking that the game passes a delegate's structs in the registers where the mod expects them.
//!
//! A small struct of floats travels in floating-point registers, unless C# gives it a `Size`.
//! IL2CPP implements `Size` as a union with an array of bytes, which moves the struct to integer
//! registers. If the declared size equals the natural one, nothing in the runtime's API tells the
//! two cases apart. So the check has the [`probe`] called twice, once by the game's `Invoke` and
//! once by our own invoker, and compares what the probe observes:
//!
//! - A parameter that travels in the other kind of register changes how many integer registers are
//!   used. That moves the record, which is the last argument.
//! - A result that travels in the other kind of register gains or loses the mark that the probe
//!   leaves in the floating-point registers.

use std::cell::Cell;
use std::ffi::c_void;
use std::fmt::Write;
use std::ptr::{self, NonNull};

use il2cpp_delegates_abi::convention::{LARGEST_FLOAT_STRUCT, Platform};
use il2cpp_delegates_abi::description::{Part, ValueType};

use super::delegate_class::DelegateClass;
use super::delegate_type::DelegateType;
use super::probe::ProbeCall;
use super::trial_call;
use crate::runtime::os::probe;
use crate::runtime::{
    Invoker, MethodBytes, MethodRef, MethodSpec, OBJECT_HEADER, RawObject, Result, TypeRef, Vm,
    bail,
};

impl DelegateType {
    /// Fails if the game passes this type's values in other registers than the invokers do.
    ///
    /// # Safety
    ///
    /// The invokers have this type's signature.
    #[cold]
    pub(crate) unsafe fn check_registers(
        self,
        static_invoker: Invoker,
        instance_invoker: Invoker,
    ) -> Result<()> {
        let vm = Vm::enter()?;
        trial_call::check(&vm)?;
        let class = self.resolve(&vm)?;
        // SAFETY: the caller's contract, and `resolve` has checked the type against the class.
        let agree = unsafe {
            agrees(&vm, class, static_invoker, None)?
                && agrees(&vm, class, instance_invoker, Some(vm.new_words(0)))?
        };
        if agree {
            self.records.registers_agree.set_with(|| ());
            return Ok(());
        }
        let mut structs = String::new();
        for part in self.described.parse()?.parts() {
            if let Part::Value { name, declared } = part
                && let ValueType::Struct(layout, _) = declared
                && layout.decides_registers
            {
                let _ = write!(structs, " `{}`", name.as_str());
            }
        }
        bail!(
            Mismatch,
            "the game passes the values of `{}` in other registers than its declaration implies: \
             declare `size` for exactly those structs that have `[StructLayout(Size = ...)]` in \
             C#\n  check:{structs}",
            self.described.name()
        )
    }
}

/// Whether the game's `Invoke` and `invoker` call a record in the same way.
///
/// # Safety
///
/// `invoker` has the signature of `class`. It is the instance invoker if there is a target, and
/// otherwise the static one.
unsafe fn agrees(
    vm: &Vm,
    class: &DelegateClass,
    invoker: Invoker,
    target: Option<RawObject>,
) -> Result<bool> {
    /// Puts the record at an address whose last hexadecimal digit is 8. The first byte of every
    /// other argument is zero, so the probe cannot mistake one of those for the record.
    #[repr(C, align(16))]
    struct Offset(u64, MethodBytes);

    let method = MethodSpec {
        name: c"probe".as_ptr(),
        code: probe::<ProbeCall> as *const (),
        invoker,
        is_static: target.is_none(),
        like: class.invoke,
        definition: class.invoke_definition,
    };
    let bytes = Offset(0, vm.method_info(&method));
    // SAFETY: only this function sees the record's delegate, so the record is not used after
    // `bytes` has gone.
    let record = unsafe { MethodRef::of_info(NonNull::from(&bytes.1)) };

    let sizes = class.invoke.parameters().map(|ty| size_of_value(vm, ty));
    let sizes = sizes.collect::<Result<Vec<_>>>()?;
    let mut zeros = vec![0u64; sizes.iter().max().map_or(0, |size| size.div_ceil(8))];
    let zeros = zeros.as_mut_ptr().cast::<c_void>();
    let result_size = size_of_value(vm, class.invoke.return_type())?;

    let observe = |method: MethodRef, this| {
        let probe_call = ProbeCall {
            record,
            target,
            returns_value: result_size > 0,
            seen: Cell::new(None),
        };
        let entry = |&size| if size > 0 { zeros } else { ptr::null_mut() };
        let mut entries: Vec<_> = sizes.iter().map(entry).collect();
        // SAFETY: each entry is a zeroed value or a null address, which only the probe receives.
        let call = || unsafe { method.call(vm, this, &mut entries) };
        let Some(result) = probe_call.during(call) else {
            bail!(
                Other,
                "a delegate type cannot be checked on a thread that is ending"
            );
        };
        Ok(probe_call.seen.get().map(|seen| {
            // Only in an instance call can the probe tell, from the position of the target, what it
            // must return in the integer registers. So only those results are compared.
            let is_comparable =
                target.is_some() && (1..=LARGEST_FLOAT_STRUCT).contains(&result_size);
            let boxed = result.ok().filter(|_| is_comparable);
            // SAFETY: a value comes back in a box, or as null.
            let marked = boxed.map(|boxed| unsafe { marked_words(vm, boxed, seen.mark) });
            (seen.position, marked)
        }))
    };
    // SAFETY: the record was made for this class and this target.
    let delegate = unsafe { class.construct(vm, target, record) }?;
    let game = observe(class.invoke, Some(delegate))?;
    let ours = observe(record, target)?;
    let Some(((game, game_marked), (ours, ours_marked))) = game.zip(ours) else {
        // `Invoke` has no code of its own, so the game calls the record only through our invoker.
        return Ok(true);
    };
    // A register that the call skipped may hold a stale copy of the record's address. Static and
    // instance calls differ by one argument, so the other of the two checks then gives the answer.
    let is_skippable = |platform: Platform| platform.may_skip_register(game.min(ours));
    let is_unsure = Platform::CURRENT.is_some_and(is_skippable);
    let results = game_marked.zip(ours_marked);
    Ok((game == ours || is_unsure) && results.is_none_or(|(game, ours)| game == ours))
}

/// Returns the size of a value that is passed by value, and zero for an address or `void`.
fn size_of_value(vm: &Vm, ty: TypeRef) -> Result<usize> {
    match ty.class_by_value(vm)? {
        Some(class) if !ty.is_void() => Ok(class.value_size(vm)?.unwrap_or(0)),
        _ => Ok(0),
    }
}

/// Returns a bit for each eight bytes of a boxed value, which is set if those bytes hold `mark`.
///
/// # Safety
///
/// `boxed` is a box of at most [`LARGEST_FLOAT_STRUCT`] bytes, or null.
unsafe fn marked_words(vm: &Vm, boxed: *mut c_void, mark: u32) -> u8 {
    let Some(boxed) = RawObject::from_ptr(boxed) else {
        return 0;
    };
    let size = boxed.class().value_size(vm).ok().flatten().unwrap_or(0);
    // SAFETY: these bytes are within the box. The read is volatile because they may be padding.
    let is_marked = |&offset: &usize| unsafe {
        boxed.at::<u32>(OBJECT_HEADER + offset).read_volatile() == mark
    };
    let offsets = (0..size / 4).map(|index| 4 * index).filter(is_marked);
    offsets.fold(0, |bits, offset| bits | 1 << (offset / 8))
}

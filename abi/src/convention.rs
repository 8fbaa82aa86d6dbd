//! The calling-convention rules that decide whether a C# type and a Rust type are passed alike.
//!
//! The Rust compiler implements the calling conventions. These rules only say when two types with
//! the same fields at the same offsets could still travel in different registers. That happens in
//! four ways:
//!
//! - IL2CPP implements explicit offsets and a declared `Size` with arrays of bytes, which a
//!   convention takes for integers. They can move a struct of floats to the integer registers.
//! - Up to Unity 2021.1, `Nullable<T>` has its value before its flag. Later eras have the flag first.
//! - An integer of one or two bytes may be widened in its register, while a struct is not.
//! - Windows passes a float in a floating-point register, but not a struct of that one float.
//!
//! Generated code is the same for every platform, so the generator uses the free functions and
//! [`Scalars`], which answer for all platforms at once. The runtime crate asks [`Platform::CURRENT`].
//! To add a platform, add it to [`Platform`] and its two constants, and give it an arm in each rule.

/// The bytes in an integer register.
const REGISTER: usize = 8;

/// The size in bytes of the largest struct that any platform passes in floating-point registers.
pub const LARGEST_FLOAT_STRUCT: usize = {
    let mut largest = 0;
    let mut platforms = Platform::ALL;
    while let [platform, others @ ..] = platforms {
        if platform.largest_float_struct() > largest {
            largest = platform.largest_float_struct();
        }
        platforms = others;
    }
    largest
};

/// A platform with a calling convention of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    /// x86-64 on Linux and Android, which follows the System V ABI.
    ///
    /// A struct of up to 16 bytes is cut into 8-byte words. A word that holds only floats goes in a
    /// floating-point register, and any other word in an integer register. A larger struct goes on
    /// the stack, and so does one with a misaligned field.
    SystemV,
    /// ARM64 on Linux and Android, which follows AAPCS64.
    ///
    /// A struct of one to four floats of the same size, and nothing else, takes one floating-point
    /// register for each. Any other struct of up to 16 bytes goes in integer registers, and a
    /// larger one is passed by address.
    Arm64,
    /// x86-64 on Windows.
    ///
    /// A struct of 1, 2, 4 or 8 bytes goes in an integer register, whatever it holds. Any other struct
    /// is passed by address.
    Win64,
}

impl Platform {
    /// Every supported platform.
    pub const ALL: &[Self] = &[Self::SystemV, Self::Arm64, Self::Win64];

    /// The platform that this code is compiled for, if its convention is known.
    pub const CURRENT: Option<Self> = if cfg!(all(unix, target_arch = "x86_64")) {
        Some(Self::SystemV)
    } else if cfg!(all(unix, target_arch = "aarch64")) {
        Some(Self::Arm64)
    } else if cfg!(all(windows, target_arch = "x86_64")) {
        Some(Self::Win64)
    } else {
        None
    };

    /// Whether the older order of a `Nullable`'s fields can change how a value is passed. If so, a
    /// `Nullable` that its description marks with `!` cannot be passed in a game with that order.
    pub const fn depends_on_nullable_order(self) -> bool {
        match self {
            // Each word is classified by the fields that lie in it.
            Self::SystemV => true,
            // The flag is an integer, so the value never takes floating-point registers, and then
            // only its size matters.
            Self::Arm64 | Self::Win64 => false,
        }
    }

    /// Whether a call may leave the integer argument register with this index unused, and still
    /// pass later arguments on the stack. Such a register keeps whatever it held before the call.
    pub const fn may_skip_register(self, index: usize) -> bool {
        match self {
            // A later argument takes a register that a struct did not fit in.
            Self::SystemV => false,
            // If a struct needs two registers and only `x7` is left, the struct and all later
            // integer arguments go on the stack.
            Self::Arm64 => index == 7,
            // Each argument has the register of its position, so a float leaves an integer one unused.
            Self::Win64 => index < 4,
        }
    }

    /// Whether a struct can travel in floating-point registers. If not, its layout never matters.
    pub const fn passes_structs_as_floats(self) -> bool {
        self.largest_float_struct() > 0
    }

    /// Whether a function's fifth argument is on the stack, even if all are integers.
    pub const fn has_four_argument_registers(self) -> bool {
        match self {
            Self::SystemV | Self::Arm64 => false,
            Self::Win64 => true,
        }
    }

    const fn largest_float_struct(self) -> usize {
        match self {
            Self::SystemV => 2 * REGISTER,
            Self::Arm64 => 4 * size_of::<f64>(),
            Self::Win64 => 0,
        }
    }

    /// Whether any of a struct can travel in a floating-point register.
    const fn may_use_float_registers(self, value: Scalars) -> bool {
        match self {
            Self::SystemV => (value.has_singles || value.has_doubles) && value.size <= 2 * REGISTER,
            Self::Arm64 => match (value.has_integers, value.has_singles, value.has_doubles) {
                (false, true, false) => value.size <= 4 * size_of::<f32>(),
                (false, false, true) => value.size <= 4 * size_of::<f64>(),
                _ => false,
            },
            Self::Win64 => false,
        }
    }

    fn nullable_order_matters(self, value: ByValue, is_packed: bool) -> bool {
        match self {
            // The order can move a float to the other word, if there are two. It can also misalign
            // a packed field, which sends the whole value to the stack.
            Self::SystemV => {
                let floats_can_move = value.has_floats && value.size > REGISTER;
                value.size <= 2 * REGISTER && (floats_can_move || is_packed)
            }
            Self::Arm64 | Self::Win64 => false,
        }
    }
}

/// A parameter or a result that is passed by value.
#[derive(Clone, Copy, Debug)]
pub struct ByValue {
    /// Its size in bytes.
    pub size: usize,
    /// Whether it holds a `float` or a `double`, at any depth.
    pub has_floats: bool,
}

/// Whether explicit offsets or a declared `Size`, on any struct within `value`, could move `value`
/// to other registers on some platform.
pub const fn struct_layout_matters(value: ByValue) -> bool {
    value.has_floats && value.size <= LARGEST_FLOAT_STRUCT
}

/// What a wrapper holds, for [`wrapper_is_passed_alike`].
#[derive(Clone, Copy, Debug)]
pub struct Wrapped {
    /// Its size in bytes.
    pub size: usize,
    /// Whether it is a number, an enum or a struct, rather than a reference or a pointer.
    pub is_value_type: bool,
    /// Whether it is a `float` or a `double` itself.
    pub is_float: bool,
    /// Whether it is a `Nullable`.
    pub is_nullable: bool,
}

/// Whether a by-value parameter or result travels in the same way with and without a wrapper, which
/// is a struct that consists of this one field.
///
/// Within a struct a wrapper never matters, because the conventions look only at the scalars. As a
/// whole parameter it matters in these cases:
///
/// - An integer of one or two bytes is widened, while a struct is not.
/// - An invoker receives the address of a struct, but a reference or a pointer itself.
/// - A `Nullable` is boxed as its value, or as null.
/// - On Windows a wrapper of a float takes an integer register.
/// - A wrapper of a float may have a `Size`, which the runtime does not show. The check of registers
///   finds that in a struct, but does not run for a delegate that is declared with a bare float.
pub const fn wrapper_is_passed_alike(wrapped: Wrapped) -> bool {
    wrapped.size >= 4 && wrapped.is_value_type && !wrapped.is_float && !wrapped.is_nullable
}

/// Whether the order of the fields of a `Nullable` within `value` changes how `value` is passed on
/// some platform. `is_packed` says that the `Nullable` holds a field that `Pack` may misalign.
pub fn nullable_order_matters(value: ByValue, is_packed: bool) -> bool {
    let mut platforms = Platform::ALL.iter();
    platforms.any(|platform| platform.nullable_order_matters(value, is_packed))
}

/// The integers and floats in a value, which decide how it is passed.
///
/// A C# type and a Rust type with the same fields are passed alike on every platform if their
/// [`passing_code`](Self::passing_code)s are equal. For `f32` and `f64` themselves, the code to compare
/// is [`float_code`](Self::float_code).
#[derive(Clone, Copy, Debug, Default)]
pub struct Scalars {
    size: usize,
    /// One bit for each of the first 64 bytes, set if a convention takes that byte for an integer.
    integer_bytes: u64,
    has_integers: bool,
    has_singles: bool,
    has_doubles: bool,
    extension: Option<Extension>,
}

/// How an integer of one or two bytes is widened when it is not in a struct. On x86-64 the caller
/// extends such an argument to 32 bits, and the callee relies on that.
#[derive(Clone, Copy, Debug)]
enum Extension {
    Zero = 0x100,
    Sign = 0x200,
}

impl Scalars {
    /// A struct of `size` bytes, before its fields are [added](Self::add_field).
    pub const fn structure(size: usize) -> Self {
        Self {
            size,
            integer_bytes: 0,
            has_integers: false,
            has_singles: false,
            has_doubles: false,
            extension: None,
        }
    }

    /// An integer, a `bool` or a pointer of `size` bytes.
    pub const fn integer(size: usize, is_signed: bool) -> Self {
        let mut value = Self::structure(size);
        value.add_byte_array(size);
        value.extension = match (size, is_signed) {
            (4.., _) => None,
            (_, true) => Some(Extension::Sign),
            (_, false) => Some(Extension::Zero),
        };
        value
    }

    /// A `float` or a `double`, by its size in bytes.
    pub const fn float(size: usize) -> Self {
        Self {
            has_singles: size == size_of::<f32>(),
            has_doubles: size == size_of::<f64>(),
            ..Self::structure(size)
        }
    }

    /// The size of the value in bytes.
    pub const fn size(self) -> usize {
        self.size
    }

    /// Adds a field that starts `offset` bytes into this struct.
    pub const fn add_field(&mut self, field: Self, offset: usize) {
        self.integer_bytes |= field.integer_bytes.unbounded_shl(offset as u32);
        self.has_integers |= field.has_integers;
        self.has_singles |= field.has_singles;
        self.has_doubles |= field.has_doubles;
    }

    /// Lays an array of `length` bytes over the start of this struct, as IL2CPP does to give it a
    /// declared size or to put a field at an explicit offset.
    pub const fn add_byte_array(&mut self, length: usize) {
        self.integer_bytes |= !u64::MAX.unbounded_shl(length as u32);
        self.has_integers |= length > 0;
    }

    /// A code for how the value is passed as a parameter of its own. It is the
    /// [`register_code`](Self::register_code), except for an integer that is widened.
    pub const fn passing_code(self) -> u16 {
        match self.extension {
            Some(extension) => extension as u16,
            None => self.register_code(),
        }
    }

    /// The [`passing_code`](Self::passing_code) of a float of `size` bytes that is not in a struct. It
    /// equals that of a struct of this one float only if `platform` passes the two alike.
    pub const fn float_code(size: usize, platform: Option<Platform>) -> u16 {
        const ALONE: u16 = 0x400;
        let code = Self::float(size).passing_code();
        match platform {
            Some(platform) if !platform.passes_structs_as_floats() => code | ALONE,
            _ => code,
        }
    }

    /// A code for which registers carry the value, alone or as a field of another struct.
    ///
    /// It is 0 if no platform uses a floating-point register. Otherwise bits 0 to 3 say which of the
    /// first four 4-byte groups hold an integer, bit 4 that there is a `float`, and bit 5 a `double`.
    /// The groups have four bytes, not eight, because an outer struct may shift the value by four.
    pub const fn register_code(self) -> u16 {
        if !self.may_use_float_registers() {
            return 0;
        }
        let mut code = (self.has_singles as u16) << 4 | (self.has_doubles as u16) << 5;
        let mut group = 0;
        while group < 4 {
            let has_integer = self.integer_bytes >> (4 * group) & 0xF != 0;
            code |= (has_integer as u16) << group;
            group += 1;
        }
        code
    }

    const fn may_use_float_registers(self) -> bool {
        let mut platforms = Platform::ALL;
        while let [platform, others @ ..] = platforms {
            if platform.may_use_float_registers(self) {
                return true;
            }
            platforms = others;
        }
        false
    }
}

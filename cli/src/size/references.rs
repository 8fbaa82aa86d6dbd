//! Scans machine code for the addresses that a function takes or calls.
//!
//! Some code and data do not have their owner's name in a symbol. These references tie a
//! description and an invoker to their delegate type, and a panic guard to its handler.

use object::Architecture;

/// Whether this module can read this architecture's code.
pub fn can_read(architecture: Architecture) -> bool {
    matches!(architecture, Architecture::Aarch64 | Architecture::X86_64)
}

/// Returns the addresses that `code` computes relative to itself. `address` is where it starts.
pub fn taken_by(architecture: Architecture, address: u64, code: &[u8]) -> Vec<u64> {
    match architecture {
        Architecture::Aarch64 => aarch64(address, code),
        Architecture::X86_64 => x86_64(address, code),
        _ => Vec::new(),
    }
}

/// Returns the destinations of the direct calls and jumps in `code`. On x86-64 the scan does not
/// know where instructions start, so some of the results are false.
pub fn called_by(architecture: Architecture, address: u64, code: &[u8]) -> Vec<u64> {
    let branch = |(&word, at): (&[u8; 4], u64)| {
        let word = u32::from_le_bytes(word);
        let offset = (word << 6).cast_signed() >> 4;
        (word & 0x7c00_0000 == 0x1400_0000).then(|| at.wrapping_add_signed(offset.into()))
    };
    let call = |(bytes, at): (&[u8], u64)| match *bytes {
        [0xe8 | 0xe9, a, b, c, d] => {
            Some((at + 5).wrapping_add_signed(i32::from_le_bytes([a, b, c, d]).into()))
        }
        _ => None,
    };
    match architecture {
        Architecture::Aarch64 => {
            let words = code.as_chunks().0.iter().zip((address..).step_by(4));
            words.filter_map(branch).collect()
        }
        Architecture::X86_64 => code.windows(5).zip(address..).filter_map(call).collect(),
        _ => Vec::new(),
    }
}

/// Finds the addresses from `adr`, and from `adrp` followed by `add`.
fn aarch64(address: u64, code: &[u8]) -> Vec<u64> {
    const ADR: u32 = 0x1000_0000;
    const ADRP: u32 = 0x9000_0000;
    const ADR_MASK: u32 = 0x9f00_0000;
    const ADD: u32 = 0x9100_0000;
    const ADD_MASK: u32 = 0xffc0_0000;

    let mut pages = [None; 32];
    let mut taken = Vec::new();
    for (&word, at) in code.as_chunks().0.iter().zip((address..).step_by(4)) {
        let word = u32::from_le_bytes(word);
        let field = |low: u32, bits: u32| (word >> low) & ((1 << bits) - 1);
        let offset = i64::from((field(5, 19) << 13 | field(29, 2) << 11).cast_signed() >> 11);
        if word & ADR_MASK == ADR {
            taken.push(at.wrapping_add_signed(offset));
        } else if word & ADR_MASK == ADRP {
            pages[field(0, 5) as usize] = Some((at & !0xfff).wrapping_add_signed(offset << 12));
        } else if word & ADD_MASK == ADD {
            let page = pages[field(5, 5) as usize].take();
            taken.extend(page.map(|page| page | u64::from(field(10, 12))));
        }
    }
    taken
}

/// Finds the addresses from `lea` with an operand that is relative to `rip`.
fn x86_64(address: u64, code: &[u8]) -> Vec<u64> {
    let lea = |(bytes, at): (&[u8], u64)| match *bytes {
        [0x48 | 0x4c, 0x8d, operands, a, b, c, d] if operands & 0xc7 == 0x05 => {
            Some((at + 7).wrapping_add_signed(i32::from_le_bytes([a, b, c, d]).into()))
        }
        _ => None,
    };
    code.windows(7).zip(address..).filter_map(lea).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn aarch64_addresses_in_one_instruction_or_two() {
        // adrp x3, -0x1000; adr x4, +8; add x3, x3, #0x123; add sp, sp, #16
        let code = [0xf0ff_ffe3, 0x1000_0044, 0x9104_8c63, 0x9100_43ff_u32];
        let taken = aarch64(0x5010, &code.map(u32::to_le_bytes).concat());
        assert_eq!(taken, [0x501c, 0x4123]);
    }

    #[test]
    fn calls_and_jumps_go_both_ways() {
        // bl -8; ret; b +12
        let code = [0x97ff_fffe, 0xd65f_03c0, 0x1400_0003_u32].map(u32::to_le_bytes);
        let called = called_by(Architecture::Aarch64, 0x100, &code.concat());
        assert_eq!(called, [0xf8, 0x114]);
        // call -16; jmp +2
        let code = b"\xe8\xf0\xff\xff\xff\xe9\x02\0\0\0";
        assert_eq!(called_by(Architecture::X86_64, 0x100, code), [0xf5, 0x10c]);
    }

    #[test]
    fn x86_64_addresses_are_relative_to_the_next_instruction() {
        // push rax; lea r8, [rip - 16]; lea rax, [rdi + 1]
        let code = b"\x50\x4c\x8d\x05\xf0\xff\xff\xff\x48\x8d\x87\x01\0\0\0";
        assert_eq!(x86_64(0x100, code), [0xf8]);
    }
}

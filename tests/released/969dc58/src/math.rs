//! The author's own types, which `rust = "..."` names.

use il2cpp_delegates::Plain;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Vec2(pub f32, pub f32);

/// It is neither `Debug`, `Default` nor `PartialEq`, which generated code must not need.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Square {
    pub column: i32,
    pub row: i32,
}

#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Mode(pub u16);

// SAFETY: it has the two floats of `UnityEngine.Vector2`.
unsafe impl Plain for Vec2 {}
// SAFETY: it has the two integers of `Grid`.
unsafe impl Plain for Square {}
// SAFETY: it is the enum's underlying integer.
unsafe impl Plain for Mode {}

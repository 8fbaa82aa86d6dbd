//! A mod that uses every kind of generated item. `tests/compile.rs` builds it.

#![deny(
    missing_docs,
    unsafe_op_in_unsafe_fn,
    clippy::undocumented_unsafe_blocks
)]

/// Generated code in a public module.
pub mod wide {
    include!(concat!(env!("OUT_DIR"), "/wide.rs"));
}

/// Generated code in a private module, where it is unused outside the tests.
mod dumped {
    include!(concat!(env!("OUT_DIR"), "/dumped.rs"));
}

mod empty {
    include!(concat!(env!("OUT_DIR"), "/empty.rs"));
}

#[cfg(feature = "unfit")]
mod unfit {
    include!(concat!(env!("OUT_DIR"), "/unfit.rs"));
}

#[cfg(feature = "aliases")]
mod aliases {
    include!(concat!(env!("OUT_DIR"), "/aliases.rs"));
}

/// Members of every kind.
pub mod members {
    include!(concat!(env!("OUT_DIR"), "/members.rs"));
}

mod targets {
    include!(concat!(env!("OUT_DIR"), "/targets.rs"));
}

/// Generated code beside a module of the author's that is named like a namespace.
pub mod neighbours {
    include!(concat!(env!("OUT_DIR"), "/neighbours.rs"));

    mod unity_engine {
        pub fn click() {}
    }
}

/// The author's own types, which implement only the traits that the library requires.
pub mod own {
    /// Two floats.
    #[derive(Clone, Copy)]
    #[repr(C)]
    pub struct Point(pub f32, pub f32);

    /// An enum's value.
    #[derive(Clone, Copy)]
    #[repr(transparent)]
    pub struct Mode(pub u16);

    /// A pointer that safe code cannot set.
    #[derive(Clone, Copy)]
    #[repr(C)]
    pub struct Handle(usize);

    // SAFETY: the `Handle` entries declare one pointer, and safe code cannot set the private field.
    unsafe impl il2cpp_delegates::Plain for Handle {}
    // SAFETY: the `Point` entries declare two floats, in this order.
    unsafe impl il2cpp_delegates::Plain for Point {}
    // SAFETY: the `Mode` entry declares an enum that is based on `ushort`.
    unsafe impl il2cpp_delegates::Plain for Mode {}
}

mod handlers {
    use il2cpp_delegates::{In, Local, Nullable, OpaqueRef, Ref, Result, Str};

    use crate::wide::{self, Dialog, Hit, Variant, VariantOwned};

    pub fn click() {}
    pub fn r#fn() {}
    pub fn on_dialog(_: Local<'_, Dialog>) {}
    pub fn on_text(_: Local<'_, Str>) {}
    pub fn on_hit(_: Ref<'_, Hit<'static>>) {}
    pub fn on_number(_: Ref<'_, i32>) {}
    pub fn on_point(_: Ref<'_, crate::own::Point>) {}

    pub fn text() -> Result<String> {
        Ok("text".to_owned())
    }

    pub fn tuple(pair: wide::ValueTuple_int_string<'_>) -> wide::ValueTuple_float_float {
        wide::ValueTuple_float_float {
            item1: pair.item1 as f32,
            item2: 0.0,
        }
    }

    pub fn optional(
        count: Nullable<i32>,
        _: Nullable<wide::Vector3>,
        _: Nullable<Hit<'_>>,
    ) -> Option<wide::Difficulty> {
        count.get().map(|_| wide::Difficulty::Hard)
    }

    pub fn cells(
        count: Ref<'_, i32>,
        _: Ref<'_, Str>,
        hit: In<'_, Hit<'static>>,
        _: OpaqueRef<'_, wide::Native>,
        _: OpaqueRef<'_, wide::Wrapper>,
        _: Ref<'_, Nullable<f32>>,
        flag: Ref<'_, bool>,
    ) -> bool {
        count.set(hit.get().combo.unwrap_or(0));
        flag.get()
    }

    pub fn overlays(
        variant: Variant<'_>,
        _: wide::Empty,
        _: wide::Packed,
        _: wide::Header,
        _: wide::Padded,
        _: wide::Raw,
    ) -> VariantOwned {
        variant.into()
    }

    #[expect(clippy::too_many_arguments)]
    pub fn locals(
        _: Local<'_, Dialog>,
        _: wide::f_2,
        _: wide::other_2,
        _: wide::value_2,
        _: wide::this,
        _: wide::arg_2,
        _: i32,
        _: i32,
        _: i32,
        _: i32,
        _: i32,
        _: i32,
        _: i32,
        _: i32,
    ) {
    }
}

#[cfg(test)]
mod tests;

/// Generated code with names that are not ASCII.
pub mod unicode {
    include!(concat!(env!("OUT_DIR"), "/unicode.rs"));

    // A name is kept unless rustc objects to the name itself.
    const _: [Mix; 2] = [Mix::Mixα, Mix::Modeո];
    const _: fn(Odd) -> f32 = |odd| odd._u00B5s;
    const _: fn(Twins<'_>) -> i32 = |twins| twins.pace + twins._u0440_u0430_u0441_u0435;
}

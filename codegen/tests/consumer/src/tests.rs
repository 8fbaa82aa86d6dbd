use std::any::TypeId;
use std::mem::{offset_of, transmute};

use crate::wide::{self, *};
use crate::{dumped, neighbours};

fn layout<T>() -> (usize, usize) {
    (size_of::<T>(), align_of::<T>())
}

#[test]
fn layouts_are_those_of_csharp() {
    assert_eq!(layout::<Hit>(), (40, 8));
    assert_eq!(
        [
            offset_of!(Hit, speed_ok),
            offset_of!(Hit, point),
            offset_of!(Hit, combo),
            offset_of!(Hit, tags)
        ],
        [8, 12, 24, 32]
    );
    assert_eq!(layout::<Color32>(), (4, 4));
    assert_eq!(layout::<Empty>(), (1, 1));
    assert_eq!(layout::<Packed>(), (5, 1));
    assert_eq!(layout::<Header>(), (8, 2));
    assert_eq!(layout::<Padded>(), (32, 8));
    assert_eq!(layout::<Variant>(), (64, 8));
    assert_eq!(layout::<Wide>(), (8, 8));
    assert_eq!(layout::<dumped::Packet>(), (24, 4));
    assert_eq!(layout::<dumped::Wire>(), (5, 1));
}

#[test]
fn overlapping_fields_share_their_bytes() {
    let mut color = Color32::default();
    color.set_g(0x12);
    color.set_a(0x34);
    assert_eq!(color.rgba().to_le_bytes(), [0, 0x12, 0, 0x34]);
    assert_eq!(
        format!("{color:?}"),
        "Color32 { rgba: 872419840, r: 0, g: 18, b: 0, a: 52 }"
    );
    assert_ne!(color, Color32::default());

    let mut variant = Variant::default();
    variant.set_number(f64::from_bits(2));
    variant.set_count(Some(7).into());
    assert!(variant.flag());
    assert_eq!(variant.count().get(), Some(7));
    assert_eq!(variant.text(), None);
}

#[test]
fn a_packed_field_is_read_unaligned() {
    // SAFETY: any five bytes are a valid `Packed`.
    let packed = unsafe { transmute::<[u8; 5], Packed>([9, 1, 2, 0, 0]) };
    assert_eq!((packed.tag(), packed.value()), (9, 0x201));
}

#[test]
fn a_fixed_buffer_gives_all_its_elements() {
    let mut header = Header::default();
    header.name.set_elements([1, -2, 3]);
    assert_eq!(header.name.elements(), [1, -2, 3]);
    assert_eq!(dumped::Packet::default().data.elements(), [0_u8; 17]);
}

#[test]
fn enum_constants_keep_their_names_and_values() {
    assert_eq!(Wide::Top.0, u64::MAX);
    assert_eq!(
        [
            Signed::Least.0,
            Signed::Self_.0,
            Signed::r#type.0,
            Signed::Not_Rust.0
        ],
        [i64::MIN, 1, 2, 3]
    );
    assert_eq!(dumped::Side::Left.0, -1_i8);
}

#[test]
fn names_follow_the_rules() {
    let keywords = Keywords {
        r#type: 1,
        self_: 2,
        r#gen: 3,
        crate_: 4,
        foo_bar: 5,
        foo_bar_2: 6,
        _2d: 7,
        __: 8,
        x: 9,
    };
    // SAFETY: `Keywords` is a `repr(C)` struct of nine `i32` fields.
    let in_order = unsafe { transmute::<Keywords, [i32; 9]>(keywords) };
    assert_eq!(in_order, [1, 2, 3, 4, 5, 6, 7, 8, 9]);

    type Exist = (
        UnityEngine_Object,
        Game_Object,
        Game_Click,
        Log_2,
        Game_Result,
        Game_String,
        Self_,
        HitOwned,
        HitOwned_2,
        List_Dictionary_string_List_int_Array,
        Message_string,
        ReadOnly_int,
        wide::r#type,
    );
    assert_eq!(
        size_of::<Exist>(),
        size_of::<HitOwned_2>() + size_of::<ReadOnly_int>() + size_of::<wide::r#type>()
    );
}

#[test]
fn owned_forms_can_cross_threads() {
    fn assert_shared<T: Send + Sync + Default + PartialEq + std::fmt::Debug + Clone>() {
        assert_eq!(T::default().clone(), T::default());
    }
    assert_shared::<HitOwned_2>();
    assert_shared::<VariantOwned>();
}

#[track_caller]
fn assert_same<A: 'static, B: 'static>() {
    assert_eq!(TypeId::of::<A>(), TypeId::of::<B>());
}

#[test]
fn a_path_leads_to_the_same_type_as_the_flat_name() {
    use wide::by_namespace::{self as root, game, system, unity_engine};

    assert_same::<unity_engine::Object, UnityEngine_Object>();
    assert_same::<game::Object, Game_Object>();
    assert_same::<game::Result, Game_Result>();
    assert_same::<root::_UI::Dialog, Dialog>();
    assert_same::<root::Log, Log_2>();
    assert_same::<root::Point, crate::own::Point>();
    assert_same::<root::Hit<'static>, Hit<'static>>();
    assert_same::<root::Hit__owned, HitOwned_2>();
    assert_same::<root::HitOwned, HitOwned>();
    assert_same::<root::match_, r#match>();
    assert_same::<root::Self_, Self_>();
    assert_same::<root::interop::ErrorInfo__in__System__Core, ErrorInfo>();
    assert_same::<game::buffer::ReadOnly__of__int, ReadOnly_int>();
    assert_same::<system::ValueTuple__of__float__and__float, ValueTuple_float_float>();
    assert_same::<dumped::by_namespace::painting::Color, dumped::Painting_Color>();

    let point = unity_engine::Vector2 { x: 1.0, y: 2.0 };
    assert_eq!(point, Vector2 { x: 1.0, y: 2.0 });
    assert_eq!(root::Difficulty(255), Difficulty::Hard);
}

#[test]
fn keywords_and_other_scripts_have_paths() {
    use neighbours::by_namespace::{self as root, game};

    assert_same::<game::_Self::r#type::Gr_u00F6_u00DFe, neighbours::Größe>();
    assert_same::<game::_Crate::_Super::self_, neighbours::self_>();
    assert_same::<root::__u0418_u0433_u0440_u0430::Note, neighbours::Note>();
    assert_same::<root::core::std::bool::Str, neighbours::Core_Std_Bool_Str>();
}

#[test]
fn a_glob_import_brings_in_no_module_of_a_namespace() {
    mod own {
        pub mod unity_engine {
            pub struct Vector3;
        }
    }
    use own::*;
    use wide::*;

    assert_same::<unity_engine::Vector3, own::unity_engine::Vector3>();
    assert_same::<by_namespace::unity_engine::Vector3, Vector3>();
}

//! Tests built-in and listed types against a dump that differs from them in wrappers, or in integers
//! that overlap.

mod support;

use std::fs;

use il2cpp_delegates_build::{__descriptions, __import, Builder, Diagnostics};
use support::{code, fixture};
use tempfile::TempDir;

const SOLD: &str = "delegates.Sold = 'Shop.Sold'\n";
const SCENE: &str = "types.'UnityEngine.SceneManagement.Scene' = { struct = ['int m_Handle'] }\n";

/// A folder with a dump.
struct Game(TempDir);

impl Game {
    fn unity_6000_3() -> Self {
        Self::edited(|dump| dump)
    }

    /// The handles have 8 bytes.
    fn unity_6000_5() -> Self {
        Self::edited(|dump| dump.replace("int m_Data", "ulong m_rawData"))
    }

    fn edited(edit: fn(String) -> String) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let dump = fs::read_to_string(fixture("unity-6000.3.cs")).unwrap();
        fs::write(folder.path().join("dump.cs"), edit(dump)).unwrap();
        Self(folder)
    }

    fn code(&self, declarations: &str) -> Result<String, Diagnostics> {
        let text = format!("dump = 'dump.cs'\n{declarations}");
        let builder = Builder::from_text(self.0.path().join("delegates.toml"), text);
        Ok(builder.generate()?.code().to_owned())
    }

    /// Returns the descriptions of a file that may or may not name the dump.
    fn descriptions(&self, text: &str) -> Vec<String> {
        let path = self.0.path().join("delegates.toml");
        fs::write(&path, text).unwrap();
        __descriptions(&path).unwrap()
    }

    fn import(&self, ty: &str) -> String {
        let imported = __import(&self.0.path().join("dump.cs"), &[ty.to_owned()]);
        imported.unwrap().0
    }
}

/// Returns the Rust fields of every generated struct.
fn fields(code: &str) -> Vec<&str> {
    let lines = code.lines().map(str::trim);
    let is_field = |line: &&str| line.starts_with("pub ") && line.ends_with(',');
    lines.filter(is_field).collect()
}

#[test]
fn a_dump_replaces_the_built_in_structs() {
    let game = Game::unity_6000_3();
    let generated = game.code(SOLD).unwrap();
    for field in ["pub handle: SceneHandle,", "pub collider: EntityId,"] {
        assert!(fields(&generated).contains(&field), "{generated}");
    }
    assert!(generated.contains("pub fn ulomid_le("), "{generated}");
    assert_eq!(fields(&code(&game.import("Shop.Sold"))), fields(&generated));
}

#[test]
fn a_listed_decimal_has_the_alignment_that_the_dump_gives_it() {
    let game = Game::unity_6000_3();
    let price = "types.'Shop.Price' = {}\n\
        types.Decimal = { struct = ['int flags', 'int hi', 'int lo', 'int mid'] }";
    let generated = game.code(price).unwrap();
    assert!(generated.contains("#[repr(C, align(8))]"), "{generated}");
    assert!(fields(&generated).contains(&"pub amount: Decimal,"));

    let dumped = game.descriptions(&format!("dump = 'dump.cs'\n{price}"));
    let part = "struct|Shop.Price|24|System.Int32|currency|0|System.Decimal|amount|8;";
    assert!(dumped[0].contains(part), "{dumped:?}");
}

#[test]
fn a_listed_struct_may_differ_in_wrappers_and_in_integers_that_overlap() {
    let game = Game::unity_6000_3();
    for entries in [
        "Scene = { struct = ['int m_Handle'] }",
        "Scene = { struct = ['EntityId m_Handle'] }",
        "Decimal = { struct = ['int flags', 'int hi', 'int lo', 'int mid'] }",
        "Order = { struct = ['int buyer', 'float weight'] }",
        "Order = { struct = ['int buyer', 'Grams weight'] }\nGrams = { struct = ['float g'] }",
        "Pair = { struct = ['float real @ 0', 'int whole @ 4'] }",
        "EntityId = { struct = ['int m_Data @ 0', 'short low @ 0'] }",
    ] {
        if let Err(errors) = game.code(&format!("[types]\n{entries}")) {
            panic!("{errors}");
        }
    }
}

#[test]
fn a_real_difference_is_refused_with_an_entry_that_passes() {
    let game = Game::unity_6000_3();
    let others = "Padded = { struct = ['float g'], size = 4 }\nSide = { enum = 'int' }";
    for entry in [
        "Scene = { struct = ['uint m_Handle'] }",
        "Scene = { struct = ['Side m_Handle'] }",
        "Scene = { struct = ['int other'] }",
        "Scene = { class = true }",
        "Decimal = { struct = ['int flags', 'int hi', 'int lo'] }",
        "Order = { struct = ['float buyer', 'float weight'] }",
        "Order = { struct = ['int buyer', 'Padded weight'] }",
        "Pair = { struct = ['float real', 'int whole'] }",
        "Pair = { struct = ['float real @ 0', 'int whole @ 4', 'short bits @ 4'] }",
        "EntityId = { struct = ['int m_Data @ 0', 'float real @ 0'] }",
    ] {
        let errors = game.code(&format!("[types]\n{others}\n{entry}"));
        let offered = offered_entry(&errors.expect_err(entry));
        game.code(&format!("[types]\n{offered}")).unwrap();
    }
}

#[test]
fn a_fixed_buffer_of_another_element_type_is_refused() {
    let game = Game::edited(|dump| dump.replace("int m_Data", "fixed int m_Data[1]"));
    let listed = "types.EntityId = { struct = ['fixed byte m_Data[4]'] }";
    let errors = game.code(listed).unwrap_err().to_string();
    assert!(errors.contains("differs from the game's"), "{errors}");
}

#[test]
fn a_wide_handle_is_refused_with_an_entry_that_passes() {
    let game = Game::unity_6000_5();
    let offered = offered_entry(&game.code(SCENE).unwrap_err());
    let field = "UnityEngine.SceneManagement.SceneHandle m_Handle";
    let expected = format!(r#""UnityEngine.SceneManagement.Scene" = {{ struct = ["{field}"] }}"#);
    assert_eq!(offered, expected);
    let generated = game.code(&format!("[types]\n{offered}")).unwrap();
    assert!(fields(&generated).contains(&"pub raw_data: u64,"));
}

#[track_caller]
fn offered_entry(errors: &Diagnostics) -> String {
    let text = errors.to_string();
    let Some((_, after)) = text.split_once("this entry agrees with the dump: ") else {
        panic!("no entry in: {text}");
    };
    after.lines().next().unwrap().trim().to_owned()
}

#[test]
fn a_written_signature_may_leave_out_a_wrapper_that_is_passed_alike() {
    let types = "[types]\nGrams = { struct = ['float g'] }\nTag = { struct = ['int id'] }";
    for (known, written, agrees) in [
        ("Scene", "int", true),
        ("int", "Tag", true),
        ("Scene", "uint", false),
        ("Scene", "Tag", false),
        ("Grams", "float", false),
    ] {
        let signature = format!("signature = 'void ({written})'");
        let text = format!("delegates.D = {{ type = 'Action<{known}>', {signature} }}\n{types}");
        let checked = Builder::from_text("delegates.toml", text).check();
        assert_eq!(checked.is_ok(), agrees, "{known} as {written}");
    }
}

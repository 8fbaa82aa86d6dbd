//! The checkout and the Cargo that this program was built with.

use std::path::Path;

pub fn cargo() -> &'static str {
    env!("CARGO")
}

pub fn repository() -> &'static Path {
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR"));
    manifest.parent().expect("a member of the workspace")
}

//! The fields, properties, methods and events that `members.toml` declares.

pub mod events;
pub mod fields;
pub mod methods;
pub mod refusals;
pub mod values;

/// What every case about members uses.
mod prelude {
    pub use il2cpp_delegates::members::{Null, type_of};
    pub use il2cpp_delegates::{Array, ErrorKind, Object, Result, SafePtr, Str};
    pub use il2cpp_delegates_fixtures::members::*;
    pub use il2cpp_delegates_fixtures::stand_ins::{declare, fail_static_constructor};

    pub(crate) use crate::support::cases;
    pub use crate::support::{
        Case, Drops, Outcome, Setup, assert_fails, churn, collect, elsewhere, game, harness,
        journal, note, object, on_fresh_thread, skip, string, word,
    };

    /// Returns the text of a member's result.
    pub fn read(result: Result<SafePtr<Str>>) -> String {
        result.unwrap().get().unwrap().to_string()
    }

    /// Calls `store` with each index and its text, and allocates enough between the calls to start
    /// incremental collections. Unless `store` uses the write barrier, those free some of the strings.
    pub fn store_during_collections(store: impl Fn(usize, String) -> Result<()>) -> Result<()> {
        let bytes = game::class("System.Byte");
        collect();
        for index in 0..STORES {
            store(index, index.to_string())?;
            game::api::array_new(bytes, 4096);
        }
        churn();
        Ok(())
    }

    pub const STORES: usize = 4_000;

    pub fn minutes(count: i64) -> TimeSpan {
        TimeSpan {
            ticks: count * 60 * 10_000_000,
        }
    }
}

//! Finds the generated classes that a mod can await.

use std::collections::BTreeMap;
use std::iter;

use super::checker::Checker;
use super::hierarchy::{TASK, argument_of};
use crate::model::{Awaitable, Class, ItemId, ItemTable, Kind};

const ASYNC_OPERATION: &str = "UnityEngine.AsyncOperation";

impl Checker<'_> {
    /// Returns the classes among `generated` that are a `Task`, a `Task<T>` or an `AsyncOperation`, or
    /// derive from one. `classes` is sorted by item, and has the supertypes that are known.
    ///
    /// A `Task<T>` is left out if its `T` has no Rust type.
    pub(super) fn awaitables(
        &mut self,
        classes: &[Class],
        generated: &[ItemId],
    ) -> BTreeMap<ItemId, Awaitable> {
        let by_name = self.by_name(generated);
        let mut awaitables = BTreeMap::new();
        for &id in generated {
            if !matches!(self.drafts.kind(id), Some(Kind::Class)) {
                continue;
            }
            let class = classes.binary_search_by_key(&id, |class| class.item).ok();
            let supertypes = class.iter().flat_map(|&index| &classes[index].supertypes);
            let mut lineage =
                iter::once(&self.drafts[id].name).chain(supertypes.map(|it| &it.name));
            let Some(nearest) = lineage.find(|it| [TASK, ASYNC_OPERATION].contains(&&*it.path))
            else {
                continue;
            };
            let awaitable = match argument_of(nearest, TASK) {
                Some(result) => match self.readable(&result, &by_name) {
                    Some(result) => Awaitable::Task(Some(result)),
                    None => continue,
                },
                None if nearest.path == TASK => Awaitable::Task(None),
                None => Awaitable::AsyncOperation,
            };
            awaitables.insert(id, awaitable);
        }
        awaitables
    }
}

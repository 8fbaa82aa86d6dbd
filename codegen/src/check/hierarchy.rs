//! Relates the generated classes to each other, once it is known which types are generated.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::checker::Checker;
use crate::model::{Class, Derivation, ItemId, ItemTable, Kind, Ty};
use crate::primitive;
use crate::syntax::{Name, Type};

const LIST: &str = "System.Collections.Generic.List";
pub(super) const TASK: &str = "System.Threading.Tasks.Task";

/// Returns the `T` of `name`, if that is `generic<T>`.
pub(super) fn argument_of(name: &Name, generic: &str) -> Option<Type> {
    match &name.arguments[..] {
        [argument] if name.path == generic => Some(argument.clone()),
        _ => None,
    }
}

impl Checker<'_> {
    /// Adds the `T` of each `List<T>` and `Task<T>` among `items`, so that a member's lists can be read
    /// and its tasks awaited.
    pub(super) fn add_contents(&mut self, items: &mut Vec<ItemId>) {
        let mut index = 0;
        while let Some(&id) = items.get(index) {
            let name = &self.drafts[id].name;
            let content = argument_of(name, LIST).or_else(|| argument_of(name, TASK));
            if let Some(Ok(content)) = content.map(|it| self.lower(&it)) {
                self.define_new_items();
                items.extend(content.named_item());
            }
            index += 1;
        }
    }

    /// Returns the `declared` classes, and every other generated class that is a readable list, has a
    /// generated base or is one.
    ///
    /// No type is generated only for this, because a new type can change the flat name of another.
    pub(super) fn relate(&mut self, declared: Vec<Class>, generated: &[ItemId]) -> Vec<Class> {
        let by_name = self.by_name(generated);
        // A file that declares no members is spared the search of the dump.
        let wants_bases = !declared.is_empty();
        let mut classes: BTreeMap<_, _> = declared.into_iter().map(|it| (it.item, it)).collect();
        for &id in generated {
            if !matches!(self.drafts.kind(id), Some(Kind::Class)) {
                continue;
            }
            let element = argument_of(&self.drafts[id].name, LIST);
            if let Some(element) = element.and_then(|it| self.readable(&it, &by_name)) {
                classes.entry(id).or_insert_with(|| Class::new(id)).element = Some(element);
            }
            if !wants_bases {
                continue;
            }
            let supertypes = self.ancestry(&self.drafts[id].name, true).supertypes;
            let items = supertypes
                .iter()
                .filter_map(|it| by_name.get(&it.name.canonical()));
            let extends: Vec<_> = items.copied().collect();
            for &base in &extends {
                classes.entry(base).or_insert_with(|| Class::new(base));
            }
            if !extends.is_empty() || classes.contains_key(&id) {
                let class = classes.entry(id).or_insert_with(|| Class::new(id));
                class.extends = extends;
                class.supertypes = supertypes;
            }
        }
        classes.into_values().collect()
    }

    pub(super) fn by_name(&self, items: &[ItemId]) -> HashMap<String, ItemId> {
        let entry = |&id: &ItemId| (self.drafts[id].canonical.clone(), id);
        items.iter().map(entry).collect()
    }

    /// Lowers the element of a list or the result of a task, if it has a Rust type that can be copied
    /// out of the object.
    pub(super) fn readable(
        &mut self,
        element: &Type,
        generated: &HashMap<String, ItemId>,
    ) -> Option<Ty> {
        let mut core = element.core();
        if let (primitive::NULLABLE, [value]) = (core.path.as_str(), &core.arguments[..]) {
            core = value.core();
        }
        let is_simple = primitive::is_intrinsic(&core.path) && core.arguments.is_empty();
        if !is_simple && !generated.contains_key(&core.canonical()) {
            return None;
        }
        let element = self.lower(element).ok()?;
        (element != Ty::Void && !self.drafts.is_opaque(&element)).then_some(element)
    }

    /// Returns the direct bases of `classes` and of all their supertypes, for the host.
    pub(super) fn derivations(&self, classes: &[Class]) -> Vec<Derivation> {
        let own = classes.iter().map(|class| &self.drafts[class.item].name);
        let inherited = classes.iter().flat_map(|class| &class.supertypes);
        let mut seen = HashSet::new();
        let names = own.chain(inherited.map(|it| &it.name));
        let derivation = |name: &Name| {
            let bases = self.direct_bases(name, true, &mut None);
            let parent = bases.iter().find(|it| !it.is_interface);
            let interfaces = bases.iter().filter(|it| it.is_interface);
            Derivation {
                class: name.canonical(),
                parent: parent.map(|it| it.name.canonical()),
                interfaces: interfaces.map(|it| it.name.canonical()).collect(),
            }
        };
        names
            .filter(|it| seen.insert(it.canonical()))
            .map(derivation)
            .collect()
    }
}

//! Finds the symbols of each member, and ties them to the member's description.
//!
//! A member's cache and functions have its Rust name, and its description has its C# name. They are
//! tied by those names if only one pair fits, and otherwise by the code that refers to both.

use std::collections::{BTreeMap, BTreeSet};

use super::descriptions::Found;
use super::elf::Library;
use super::member_name::{MemberName, Spelling};
use super::paths::{GENERATED_MODULE, MEMBER_CACHE};
use super::references;

/// The path of a member's constant, such as `my_mod::delegates::Saber::LENGTH`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Constant<'a> {
    module: &'a str,
    class: &'a str,
    name: String,
}

/// The caches and the descriptions of members that are not tied yet, by address.
struct Loose<'a> {
    caches: BTreeMap<u64, Constant<'a>>,
    descriptions: BTreeMap<u64, &'a MemberName>,
}

/// The addresses of a cache and of a description that may belong together.
type Pair = (u64, u64);

/// Returns the name of a member's row for each symbol that belongs to one, by the symbol's index. A
/// member whose description was not found has its Rust name.
pub fn symbols(library: &Library<'_>, descriptions: &[Found<'_>]) -> BTreeMap<usize, String> {
    let caches = library.symbols.iter().filter_map(|symbol| {
        let constant = Constant::of(&symbol.name)?;
        let is_cache = symbol.name.rsplit("::").next() == Some(MEMBER_CACHE);
        is_cache.then_some((symbol.addresses.start, constant))
    });
    let described = descriptions.iter();
    let mut loose = Loose {
        caches: caches.collect(),
        descriptions: (described.filter_map(|it| Some((it.address, it.member.as_ref()?))))
            .collect(),
    };
    if loose.caches.is_empty() {
        return BTreeMap::new();
    }
    let mut names = BTreeMap::new();
    names.extend(loose.tie(&loose.pairs_by_name()));
    names.extend(loose.tie(&loose.pairs_by_code(library)));
    names.extend(loose.tie(&loose.last_pair()));
    names.extend(loose.caches.into_values().map(|constant| {
        let name = format!("{}::{}::{}", constant.module, constant.class, constant.name);
        (constant, name)
    }));

    let symbols = library.symbols.iter().enumerate();
    let named = symbols.filter_map(|(index, symbol)| {
        let mut constant = Constant::of(&symbol.name)?;
        // A field's setter has no constant of its own.
        if !names.contains_key(&constant) {
            constant.name = constant.name.strip_prefix("SET_")?.to_owned();
        }
        Some((index, names.get(&constant)?.clone()))
    });
    named.collect()
}

impl<'a> Constant<'a> {
    /// Returns the constant that `symbol` is the cache of. For a function of a generated type, it
    /// returns the constant that would exist if the function were a member's.
    fn of(symbol: &'a str) -> Option<Self> {
        let (module, path) = symbol.split_once(GENERATED_MODULE)?;
        let module = module.strip_prefix('<').unwrap_or(module);
        // Legacy mangling puts no brackets around the class. A list's constants are those of a trait.
        let (class, item) = path
            .split_once(">::")
            .filter(|_| symbol.starts_with('<'))
            .or_else(|| path.split_once("::"))?;
        let class = class.split(' ').next()?;
        let (name, rest) = item.split_once("::").unwrap_or((item, ""));
        let name = name.trim_start_matches("r#").to_uppercase();
        let is_own = rest == MEMBER_CACHE || rest.is_empty() || rest.starts_with('<');
        (is_own && !module.contains('<')).then_some(Self {
            module,
            class,
            name,
        })
    }
}

impl<'a> Loose<'a> {
    /// Ties each of `pairs` whose two ends are in no other pair, and returns the names of their rows.
    fn tie(&mut self, pairs: &BTreeSet<Pair>) -> Vec<(Constant<'a>, String)> {
        let mut uses = BTreeMap::<u64, usize>::new();
        for address in pairs.iter().flat_map(|&pair| <[u64; 2]>::from(pair)) {
            *uses.entry(address).or_default() += 1;
        }
        let certain = pairs.iter().filter(|(a, b)| uses[a] == 1 && uses[b] == 1);
        let take = |(cache, description): &Pair| {
            let name = self.descriptions.remove(description)?.readable.clone();
            Some((self.caches.remove(cache)?, name))
        };
        certain.filter_map(take).collect()
    }

    fn pairs_by_name(&self) -> BTreeSet<Pair> {
        let mut spelt = BTreeMap::<&Spelling, Vec<u64>>::new();
        for (&address, member) in &self.descriptions {
            spelt.entry(&member.likely).or_default().push(address);
        }
        let pair = |(&cache, constant): (&u64, &Constant<'_>)| match spelt
            .get(&Spelling::new(constant.class, &constant.name))?[..]
        {
            [description] => Some((cache, description)),
            _ => None,
        };
        self.caches.iter().filter_map(pair).collect()
    }

    /// A use of a member passes both addresses to one call, so a function takes them one after the
    /// other. This ignores a function in which that does not hold for every address.
    fn pairs_by_code(&self, library: &Library<'_>) -> BTreeSet<Pair> {
        let is_cache = |address: &u64| self.caches.contains_key(address);
        let pair = |addresses: &[u64]| match *addresses {
            [a, b] if is_cache(&a) && !is_cache(&b) => Some((a, b)),
            [a, b] if is_cache(&b) && !is_cache(&a) => Some((b, a)),
            _ => None,
        };
        let mut pairs = BTreeSet::new();
        let mut scanned = 0;
        for function in library.symbols.iter().filter(|it| it.is_code) {
            // Any number of symbols can cover the same code.
            let start = function.addresses.start;
            if start < scanned {
                continue;
            }
            scanned = function.addresses.end;
            let mut taken = references::taken_by(library.architecture, start, function.data);
            taken.retain(|it| is_cache(it) || self.descriptions.contains_key(it));
            let found: Option<Vec<_>> = taken.chunks(2).map(pair).collect();
            pairs.extend(found.into_iter().flatten());
        }
        pairs
    }

    /// If a mod has one member of a kind, the optimiser may move its two addresses into different
    /// functions of the runtime crate.
    fn last_pair(&self) -> BTreeSet<Pair> {
        let is_last = self.caches.len() == 1 && self.descriptions.len() == 1;
        let pairs = self.caches.keys().zip(self.descriptions.keys());
        (pairs.map(|(&a, &b)| (a, b)).filter(|_| is_last)).collect()
    }
}

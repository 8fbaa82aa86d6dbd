//! Divides a library's loaded bytes among their owners. Each byte is counted once.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::ops::Range;

use anyhow::Result;

use super::cost::Cost;
use super::elf::{Library, Symbol};
use super::owner::{Kind, Owner, is_handler_guard, member_call};
use super::{descriptions, members, paths, references, unwind};

/// The runtime crate describes this delegate type for its own trial call.
const TRIAL_TYPE: &str = "System.Action";

/// A function, a static or a description.
struct Piece<'data> {
    owner: Owner,
    addresses: Range<u64>,
    is_code: bool,
    is_handler_guard: bool,
    /// Whether this is the code that members of one signature share.
    is_member_call: bool,
    data: &'data [u8],
}

/// The pieces of a library. They are sorted by address and do not overlap.
struct Pieces<'data>(Vec<Piece<'data>>);

/// Returns the cost of every owner except [`Kind::Unattributed`].
pub fn divide(library: &Library<'_>) -> Result<BTreeMap<Owner, Cost>> {
    let pieces = Pieces::of(library)?;
    let mut costs = vec![Cost::default(); pieces.0.len()];
    for (piece, cost) in pieces.0.iter().zip(&mut costs) {
        let bytes = piece.data.len() as u64;
        match piece.is_code {
            true => cost.code_bytes = bytes,
            false => cost.data_bytes = bytes,
        }
        cost.zeroed_bytes = piece.addresses.end - piece.addresses.start - bytes;
    }
    for (function, bytes) in unwind::by_function(library)? {
        if let Some(piece) = pieces.at(function) {
            costs[piece].unwind_bytes += bytes;
        }
    }
    for relocation in &library.relocations {
        if let Some(piece) = pieces.at(relocation.address) {
            costs[piece].relocations += 1;
            costs[piece].relocation_bytes += relocation.file_bytes;
        }
    }

    let mut adoptions = pieces.adoptions(library);
    adoptions.extend(pieces.guards(library));
    for (&orphan, &adopter) in &adoptions {
        let cost = mem::take(&mut costs[orphan]);
        costs[adopter] += cost;
    }

    let mut shares = BTreeMap::<_, Cost>::new();
    for (index, (piece, cost)) in pieces.0.into_iter().zip(costs).enumerate() {
        if !adoptions.contains_key(&index) {
            *shares.entry(piece.owner).or_default() += cost;
        }
    }
    Ok(shares)
}

/// Returns a note on what [`divide`] could not attribute in this library, and what would help.
///
/// Do not reword these notes. A saved report holds its note, and a baseline with a different note
/// is taken to have been attributed differently.
pub fn caveat(library: &Library<'_>, shares: &BTreeMap<Owner, Cost>) -> Option<String> {
    let has = |kind| shares.keys().any(|owner| owner.kind == kind);
    let is_legacy = |symbol: &Symbol<'_>| symbol.is_legacy && symbol.name.contains(paths::RUNTIME);
    let caveat = if library.sections.is_empty() {
        "The library has no section headers, so only its file, loaded and memory bytes are known."
    } else if library.symbols.is_empty() {
        "The library is stripped, so the runtime, delegates, handlers and closures cannot be \
         attributed: only descriptions can. Build with `strip = false`, which loads the same bytes."
    } else if !has(Kind::Runtime) {
        "No symbol of il2cpp-delegates was found: the library uses no delegate, or lost its local \
         symbols."
    } else if library.symbols.iter().any(is_legacy) {
        "The symbols have legacy mangling, which omits generic arguments, so the code of each \
         delegate type and closure cannot be attributed, and counts as the runtime's. Build with \
         RUSTFLAGS=-Csymbol-mangling-version=v0."
    } else if !references::can_read(library.architecture) {
        "On this architecture, signatures and descriptions cannot be tied to their delegate types, \
         and have rows of their own."
    } else {
        return None;
    };
    Some(caveat.to_owned())
}

impl Piece<'_> {
    /// Whether this piece is an *orphan*: it serves a delegate type, but its name does not say
    /// which.
    fn is_orphan(&self) -> bool {
        matches!(self.owner.kind, Kind::Signature | Kind::Description) && !self.is_member_call
    }
}

impl<'data> Pieces<'data> {
    fn of(library: &Library<'data>) -> Result<Self> {
        let descriptions = descriptions::find(library)?;
        let members = members::symbols(library, &descriptions);
        let symbols = library
            .symbols
            .iter()
            .enumerate()
            .map(|(index, symbol)| Piece {
                owner: match members.get(&index) {
                    Some(name) => Owner::new(Kind::Member, name),
                    None => Owner::of(&symbol.name),
                },
                addresses: symbol.addresses.clone(),
                is_code: symbol.is_code,
                is_handler_guard: is_handler_guard(&symbol.name),
                is_member_call: member_call(&symbol.name).is_some(),
                data: symbol.data,
            });
        let descriptions = descriptions.iter().map(|found| Piece {
            owner: match (&found.member, &*found.name()) {
                (Some(member), _) => Owner::new(Kind::Member, &member.readable),
                (None, TRIAL_TYPE) => Owner::new(Kind::Runtime, ""),
                (None, name) => Owner::new(Kind::Description, name),
            },
            addresses: found.address..found.address + found.data.len() as u64,
            is_code: false,
            is_handler_guard: false,
            is_member_call: false,
            data: found.data,
        });
        let mut pieces = Vec::from_iter(descriptions);
        pieces.extend(symbols);
        // The compiler or the linker may fold identical functions into one, which leaves several
        // symbols at one address. The owner that sorts first gets the bytes.
        pieces.sort_by(|a, b| (a.addresses.start, &a.owner).cmp(&(b.addresses.start, &b.owner)));
        pieces.dedup_by(|next, kept| next.addresses.start < kept.addresses.end);
        Ok(Self(pieces))
    }

    fn at(&self, address: u64) -> Option<usize> {
        let index = (self.0).partition_point(|piece| piece.addresses.end <= address);
        let piece = self.0.get(index)?;
        piece.addresses.contains(&address).then_some(index)
    }

    /// Maps each orphan to the delegate type that refers to it, if exactly one does.
    ///
    /// Both are given as indices of pieces. A delegate type is represented by its first piece, so
    /// that its name need not be copied or compared for every orphan.
    fn adoptions(&self, library: &Library<'_>) -> BTreeMap<usize, usize> {
        let mut delegates = BTreeMap::new();
        let mut users = BTreeMap::<usize, BTreeSet<usize>>::new();
        for (index, user) in self.0.iter().enumerate() {
            if user.owner.kind != Kind::Delegate || user.is_handler_guard {
                continue;
            }
            let delegate = *delegates.entry(&user.owner).or_insert(index);
            let code = if user.is_code { user.data } else { &[] };
            let taken = references::taken_by(library.architecture, user.addresses.start, code);
            for used in taken.into_iter().filter_map(|address| self.at(address)) {
                users.entry(used).or_default().insert(delegate);
            }
        }
        // If a library has only one delegate type, the optimiser moves that type's references into
        // the runtime crate's code. Every orphan then belongs to that type.
        let only = sole(delegates.into_values().collect());
        (0..self.0.len())
            .filter(|&index| self.0[index].is_orphan())
            .filter_map(|orphan| Some((orphan, only.or_else(|| sole(users.remove(&orphan)?))?)))
            .collect()
    }

    /// Maps each panic guard to the handler's trampoline that calls it, if exactly one does.
    fn guards(&self, library: &Library<'_>) -> impl Iterator<Item = (usize, usize)> {
        let mut callers = BTreeMap::<usize, BTreeSet<usize>>::new();
        for (index, caller) in self.0.iter().enumerate() {
            if caller.owner.kind != Kind::Handler || !caller.is_code {
                continue;
            }
            let architecture = library.architecture;
            let start = caller.addresses.start;
            for address in references::called_by(architecture, start, caller.data) {
                let is_guard = |&piece: &usize| {
                    self.0[piece].is_handler_guard && self.0[piece].addresses.start == address
                };
                if let Some(guard) = self.at(address).filter(is_guard) {
                    callers.entry(guard).or_default().insert(index);
                }
            }
        }
        (callers.into_iter()).filter_map(|(guard, callers)| Some((guard, sole(callers)?)))
    }
}

fn sole(mut users: BTreeSet<usize>) -> Option<usize> {
    users.pop_first().filter(|_| users.is_empty())
}

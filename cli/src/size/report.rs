//! The report on a library, and the JSON format in which it is saved.
//!
//! Authors keep reports as baselines, so every later release must read this format. A new field
//! needs `#[serde(default)]`; any other change needs a new version, and a reader for the old one.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use object::Architecture;
use serde::{Deserialize, Serialize};

use super::cost::Cost;
use super::elf::Library;
use super::owner::{Kind, Owner};
use super::{relocations, section, shares, unwind};

const FORMAT_VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Report {
    format_version: u64,
    pub library: String,
    pub architecture: String,
    pub totals: Totals,
    pub sections: Vec<Section>,
    pub shares: Vec<Share>,
    /// What could not be attributed, and why.
    pub notes: Vec<String>,
}

/// The totals of a library. `Totals<i128>` holds the change in each total since a baseline.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Totals<N = u64> {
    pub file_bytes: N,
    pub loaded_bytes: N,
    pub memory_bytes: N,
    pub relocations: N,
    pub relocation_bytes: N,
    pub unwind_bytes: N,
}

#[derive(Serialize, Deserialize)]
pub struct Section {
    pub name: String,
    pub file_bytes: u64,
    pub memory_bytes: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Share {
    #[serde(flatten)]
    pub owner: Owner,
    pub loaded_bytes: u64,
    pub memory_bytes: u64,
    #[serde(flatten)]
    pub cost: Cost,
}

impl Report {
    pub fn new(name: String, library: &Library<'_>) -> Result<Self> {
        let bytes_of = |is_wanted: fn(&section::Section<'_>) -> bool| {
            let wanted = library.sections.iter().filter(|it| is_wanted(it));
            wanted.map(|section| section.data.len() as u64).sum()
        };
        let totals = Totals {
            file_bytes: library.file_bytes,
            loaded_bytes: library.loaded_bytes,
            memory_bytes: library.memory_bytes,
            relocations: library.relocations.len() as u64,
            relocation_bytes: bytes_of(relocations::is_table),
            unwind_bytes: bytes_of(|section| section.is_loaded() && unwind::is_table(section)),
        };
        let mut shares = shares::divide(library)?;
        let notes = Vec::from_iter(shares::caveat(library, &shares));
        let rest = remainder(&totals, bytes_of(|it| it.is_code()), &shares);
        shares.insert(Owner::new(Kind::Unattributed, ""), rest);
        Ok(Self {
            format_version: FORMAT_VERSION,
            library: name,
            architecture: match library.architecture {
                Architecture::Unknown => format!("ELF machine {}", library.machine.0),
                known => format!("{known:?}").to_lowercase(),
            },
            totals,
            sections: library.sections.iter().filter_map(Section::new).collect(),
            shares: shares.into_iter().map(Share::new).collect(),
            notes,
        })
    }

    pub fn from_json(json: &str) -> Result<Self> {
        const NO_REPORT: &str = "it is not a report of `size --format json`";
        #[derive(Deserialize)]
        struct Header {
            format_version: u64,
        }
        let Header { format_version } = serde_json::from_str(json).context(NO_REPORT)?;
        ensure!(
            format_version == FORMAT_VERSION,
            "it has format version {format_version}, and this release reads version {FORMAT_VERSION}"
        );
        serde_json::from_str(json).context(NO_REPORT)
    }

    pub fn to_json(&self, baseline: Option<&Self>) -> Result<String> {
        #[derive(Serialize)]
        struct Output<'a> {
            #[serde(flatten)]
            report: &'a Report,
            #[serde(skip_serializing_if = "Option::is_none")]
            change: Option<Totals<i128>>,
        }
        let output = Output {
            report: self,
            change: baseline.map(|old| self.totals.since(&old.totals)),
        };
        Ok(serde_json::to_string_pretty(&output)? + "\n")
    }
}

/// Returns the part of the totals that no owner accounts for. Headers, padding and the loader's
/// other tables count as data.
fn remainder(totals: &Totals, code_bytes: u64, shares: &BTreeMap<Owner, Cost>) -> Cost {
    let left =
        |total: u64, part: fn(&Cost) -> u64| total.saturating_sub(shares.values().map(part).sum());
    let not_data = code_bytes + totals.unwind_bytes + totals.relocation_bytes;
    let zeroed_bytes = totals.memory_bytes.saturating_sub(totals.loaded_bytes);
    Cost {
        code_bytes: left(code_bytes, |it| it.code_bytes),
        data_bytes: left(totals.loaded_bytes.saturating_sub(not_data), |it| {
            it.data_bytes
        }),
        unwind_bytes: left(totals.unwind_bytes, |it| it.unwind_bytes),
        relocation_bytes: left(totals.relocation_bytes, |it| it.relocation_bytes),
        relocations: left(totals.relocations, |it| it.relocations),
        zeroed_bytes: left(zeroed_bytes, |it| it.zeroed_bytes),
    }
}

pub fn change(new: u64, old: u64) -> i128 {
    i128::from(new) - i128::from(old)
}

impl Totals {
    fn since(&self, old: &Self) -> Totals<i128> {
        Totals {
            file_bytes: change(self.file_bytes, old.file_bytes),
            loaded_bytes: change(self.loaded_bytes, old.loaded_bytes),
            memory_bytes: change(self.memory_bytes, old.memory_bytes),
            relocations: change(self.relocations, old.relocations),
            relocation_bytes: change(self.relocation_bytes, old.relocation_bytes),
            unwind_bytes: change(self.unwind_bytes, old.unwind_bytes),
        }
    }
}

impl Section {
    fn new(section: &section::Section<'_>) -> Option<Self> {
        (!section.data.is_empty() || section.memory_bytes > 0).then(|| Self {
            name: section.name.clone(),
            file_bytes: section.data.len() as u64,
            memory_bytes: section.memory_bytes,
        })
    }
}

impl Share {
    fn new((owner, cost): (Owner, Cost)) -> Self {
        let loaded_bytes =
            cost.code_bytes + cost.data_bytes + cost.unwind_bytes + cost.relocation_bytes;
        Self {
            owner,
            loaded_bytes,
            memory_bytes: loaded_bytes + cost.zeroed_bytes,
            cost,
        }
    }
}

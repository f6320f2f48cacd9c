//! Results: the preferences that a firing in a substate connects to a higher state.

use rustc_hash::FxHashSet;

use crate::memory::{Memory, PrefId};
use crate::rule::VALUE;
use crate::symbols::{Id, Value};

pub struct Found {
    pub pref: PrefId,
    /// The result that leads to its identifier, and by which field (3 is the referent).
    pub via: Option<(PrefId, usize)>,
}

/// `made` are the preferences of one firing at `level`. Those on a higher state's identifiers are
/// results, and so is all the local structure that they lead to. As in Soar, that takes in the state's
/// deep `copies` even if they have been returned before.
pub fn find(made: &[PrefId], level: u16, copies: &FxHashSet<Id>, memory: &Memory) -> Vec<Found> {
    let is_local = |value: Value| value.id().is_some_and(|id| memory.levels.level(id) >= level);
    let direct = made.iter().filter(|&&pref| !is_local(memory.prefs[pref].fields[0]));
    let mut open: Vec<Found> = direct.rev().map(|&pref| Found { pref, via: None }).collect();
    let mut results = Vec::new();
    let mut walked = FxHashSet::default();
    let mut seen = FxHashSet::with_capacity_and_hasher(14, Default::default());
    while let Some(Found { pref, via }) = open.pop() {
        let record = &memory.prefs[pref];
        // A deeper state's preference counts only through its clone at this level.
        let here = memory.at_level(pref, level);
        if let Some(pref) =
            here.filter(|_| seen.insert((record.fields, record.kind, record.referent)))
        {
            results.push(Found { pref, via });
        }
        for (field, value) in [(VALUE, record.fields[VALUE]), (3, record.referent)] {
            let id = value.id().filter(|id| is_local(value) || copies.contains(id));
            let Some(id) = id.filter(|&id| walked.insert(id)) else { continue };
            let old = memory.facts_of(id).flat_map(|fact| memory.prefs_of(fact));
            let new = made.iter().copied().filter(|&pref| memory.prefs[pref].id() == id);
            let start = open.len();
            open.extend(
                old.chain(new).map(|pref| Found { pref, via: here.map(|here| (here, field)) }),
            );
            open[start..].reverse();
        }
    }
    results
}

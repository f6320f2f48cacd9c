//! What the elements on a state's `^smem.command` ask for.

use super::index::Feature;
use super::query::Cue;
use super::store::Item;
use crate::memory::{Memory, WmeId};
use crate::rule::Relation;
use crate::symbols::{Id, Meaning, Symbols, Value};

#[derive(Default)]
pub struct Request {
    pub retrieve: Option<Id>,
    pub query: Option<Id>,
    pub negative: Option<Id>,
    math: Option<Id>,
    pub prohibit: Vec<Id>,
    pub store: Vec<Id>,
    pub store_new: Vec<Id>,
    pub depth: u64,
    /// `store-new` moves each identifier's link to its new object.
    pub relinks: bool,
    /// What is retrieved keeps no link to its object.
    pub unlinked: bool,
}

pub fn augmentations(id: Id, memory: &Memory) -> impl Iterator<Item = (WmeId, Value, Value)> {
    let elements = memory.elements(id).map(|wme| (wme, memory.wmes[wme].element));
    elements.filter(|(_, e)| !e.acceptable).map(|(wme, e)| (wme, e.fields[1], e.fields[2]))
}

impl Request {
    /// `None` for a bad command.
    pub fn read(command: Id, memory: &Memory, symbols: &Symbols) -> Option<Self> {
        let mut request = Self { depth: 1, ..Self::default() };
        let once = |slot: &mut Option<Id>, id| slot.replace(id).is_none().then_some(());
        for (_, attr, value) in augmentations(command, memory) {
            let Meaning::Text(attr) = symbols.meaning(attr) else { return None };
            match (attr, symbols.meaning(value)) {
                ("retrieve", Meaning::Id(id)) => once(&mut request.retrieve, id)?,
                ("query", Meaning::Id(id)) => once(&mut request.query, id)?,
                ("neg-query", Meaning::Id(id)) => once(&mut request.negative, id)?,
                ("math-query", Meaning::Id(id)) => once(&mut request.math, id)?,
                ("prohibit", Meaning::Id(id)) if symbols.long_term(value) != 0 => {
                    request.prohibit.push(id)
                }
                ("store", Meaning::Id(id)) => request.store.insert(0, id),
                ("store-new", Meaning::Id(id)) => request.store_new.insert(0, id),
                ("depth", Meaning::Int(depth)) => request.depth = depth.max(1) as u64,
                ("link-to-new-ltm", Meaning::Text(answer @ ("yes" | "no"))) => {
                    request.relinks = answer == "yes"
                }
                ("link-to-ltm", Meaning::Text(answer @ ("yes" | "no"))) => {
                    request.unlinked = answer == "no"
                }
                _ => return None,
            }
        }
        let asks = request.query.is_some() || !request.prohibit.is_empty();
        let kinds = [
            request.retrieve.is_some(),
            asks,
            !request.store.is_empty(),
            !request.store_new.is_empty(),
        ];
        let orphaned = request.query.is_none() && request.negative.or(request.math).is_some();
        (kinds.into_iter().filter(|&kind| kind).count() == 1 && !orphaned).then_some(request)
    }

    /// `None` if nothing can match it.
    pub fn cue(&self, memory: &Memory, symbols: &Symbols) -> Option<Cue> {
        self.query?;
        let features = |id: Option<Id>| -> Vec<Feature> {
            let item = |value: Value| match symbols.long_term(value) {
                0 => (!value.is_id()).then_some(Item::Const(value)),
                lti => Some(Item::Object(lti)),
            };
            id.into_iter()
                .flat_map(|id| augmentations(id, memory))
                .map(|(_, attr, value)| (attr, item(value)))
                .collect()
        };
        let prohibited = self.prohibit.iter().map(|&id| symbols.long_term(id.into())).collect();
        let mut cue = Cue {
            wanted: features(self.query),
            unwanted: features(self.negative),
            prohibited,
            ..Cue::default()
        };
        for (_, attr, tests) in self.math.into_iter().flat_map(|math| augmentations(math, memory)) {
            augmentations(tests.id()?, memory).next()?;
            for (_, test, bound) in augmentations(tests.id()?, memory) {
                let relation = match symbols.meaning(test) {
                    Meaning::Text("less") => Relation::Less,
                    Meaning::Text("greater") => Relation::Greater,
                    Meaning::Text("less-or-equal") => Relation::AtMost,
                    Meaning::Text("greater-or-equal") => Relation::AtLeast,
                    Meaning::Text(end @ ("max" | "min")) => {
                        let sign = if end == "max" { 1.0 } else { -1.0 };
                        cue.extreme.replace((attr, sign)).is_none().then_some(())?;
                        continue;
                    }
                    _ => continue,
                };
                cue.bounds.push((attr, relation, symbols.as_float(bound).map(|_| bound)?));
            }
        }
        Some(cue)
    }
}

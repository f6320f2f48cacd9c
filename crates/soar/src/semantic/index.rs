//! For each feature, the objects that have it, most active first.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::store::{Fact, Item, Lti};
use crate::symbols::Value;

/// An attribute with a given value, or with any.
pub type Feature = (Value, Option<Item>);

/// One fact of one object. Of equally active objects, the one with the newer fact comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    /// The bits of the activation, changed so that they sort as it does.
    rank: i64,
    stamp: u64,
    lti: Lti,
}

/// Most features have one holder, and a tree's smallest node is large.
const FEW: usize = 32;

/// Sorted.
pub struct Holders(Set);

enum Set {
    Few(Vec<Entry>),
    Many(BTreeSet<Entry>),
}

impl Holders {
    /// An object counts once for each value that it has of the attribute.
    pub fn len(&self) -> usize {
        match &self.0 {
            Set::Few(entries) => entries.len(),
            Set::Many(entries) => entries.len(),
        }
    }

    pub fn most_active_first(&self) -> impl Iterator<Item = Lti> {
        let (few, many) = match &self.0 {
            Set::Few(entries) => (&entries[..], None),
            Set::Many(entries) => (&[][..], Some(entries)),
        };
        few.iter().chain(many.into_iter().flatten()).rev().map(|entry| entry.lti)
    }

    fn insert(&mut self, entry: Entry) {
        match &mut self.0 {
            Set::Few(entries) if entries.len() < FEW => {
                entries.insert(entries.partition_point(|other| *other < entry), entry)
            }
            Set::Few(entries) => self.0 = Set::Many(entries.drain(..).chain([entry]).collect()),
            Set::Many(entries) => drop(entries.insert(entry)),
        }
    }

    fn remove(&mut self, entry: Entry) {
        match &mut self.0 {
            Set::Few(entries) => entries.retain(|other| *other != entry),
            Set::Many(entries) => drop(entries.remove(&entry)),
        }
    }
}

#[derive(Default)]
pub struct Index(FxHashMap<Feature, Holders>);

fn entry(lti: Lti, fact: &Fact, activation: f64) -> Entry {
    let bits = activation.to_bits() as i64;
    Entry { rank: if bits < 0 { bits ^ i64::MAX } else { bits }, stamp: fact.stamp, lti }
}

fn features(fact: &Fact) -> [Feature; 2] {
    [(fact.attr, None), (fact.attr, Some(fact.item))]
}

impl Index {
    pub fn holders(&self, feature: Feature) -> Option<&Holders> {
        self.0.get(&feature)
    }

    pub fn insert(&mut self, lti: Lti, fact: &Fact, activation: f64) {
        for feature in features(fact) {
            let none = || Holders(Set::Few(Vec::with_capacity(1)));
            self.0.entry(feature).or_insert_with(none).insert(entry(lti, fact, activation));
        }
    }

    pub fn remove(&mut self, lti: Lti, fact: &Fact, activation: f64) {
        for feature in features(fact) {
            let Some(holders) = self.0.get_mut(&feature) else { continue };
            holders.remove(entry(lti, fact, activation));
            if holders.len() == 0 {
                self.0.remove(&feature);
            }
        }
    }

    pub fn rerank(&mut self, lti: Lti, fact: &Fact, old: f64, new: f64) {
        for feature in features(fact) {
            let Some(holders) = self.0.get_mut(&feature) else { continue };
            holders.remove(entry(lti, fact, old));
            holders.insert(entry(lti, fact, new));
        }
    }
}

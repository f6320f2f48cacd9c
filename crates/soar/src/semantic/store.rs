//! The long-term objects, and the search for the most active one that fits a cue.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::activation::{Activation, History};
use crate::rule::Relation;
use crate::symbols::{Symbols, Value};

/// The number of a long-term identifier, from 1.
pub type Lti = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Item {
    /// Pinned.
    Const(Value),
    Object(Lti),
}

#[derive(Default)]
pub struct Object {
    /// Sorted, and without repeats.
    pub facts: Vec<(Value, Item)>,
    pub history: History,
    /// When it was last written, counting writes.
    written: u64,
}

impl Object {
    fn items(&self, attr: Value) -> impl Iterator<Item = Item> {
        let first = self.facts.partition_point(|fact| fact.0 < attr);
        self.facts[first..].iter().take_while(move |fact| fact.0 == attr).map(|fact| fact.1)
    }

    fn has(&self, (attr, item): Feature) -> bool {
        match item {
            Some(item) => self.facts.binary_search(&(attr, item)).is_ok(),
            None => self.items(attr).next().is_some(),
        }
    }

    fn numbers<'a>(&'a self, attr: Value, symbols: &'a Symbols) -> impl Iterator<Item = Value> {
        self.items(attr).filter_map(|item| match item {
            Item::Const(value) => symbols.as_float(value).map(|_| value),
            Item::Object(_) => None,
        })
    }
}

/// An attribute with a given value, or with any.
pub type Feature = (Value, Option<Item>);

#[derive(Default)]
pub struct Cue {
    pub wanted: Vec<Feature>,
    pub unwanted: Vec<Feature>,
    pub prohibited: Vec<Lti>,
    /// Some number under the attribute must stand so to the value.
    pub bounds: Vec<(Value, Relation, Value)>,
    /// The attribute to maximise (1) or minimise (-1), before activation counts.
    pub extreme: Option<(Value, f64)>,
}

#[derive(Default)]
pub struct Store {
    pub objects: BTreeMap<Lti, Object>,
    index: FxHashMap<Feature, FxHashSet<Lti>>,
    /// Names such as `@home`.
    pub aliases: FxHashMap<String, Lti>,
    /// No new object gets a lower number.
    pub next: Lti,
    pub activation: Activation,
    writes: u64,
}

impl Store {
    pub fn create(&mut self) -> Lti {
        self.next = self.next.max(1);
        while self.objects.contains_key(&self.next) {
            self.next += 1;
        }
        self.objects.insert(self.next, Object::default());
        self.next
    }

    pub fn clear(&mut self) {
        let settings = std::mem::take(&mut self.activation.settings);
        *self = Self::default();
        self.activation.settings = settings;
    }

    pub fn add(&mut self, lti: Lti, facts: impl IntoIterator<Item = (Value, Item)>) {
        let object = self.objects.entry(lti).or_default();
        self.writes += 1;
        object.written = self.writes;
        for (attr, item) in facts {
            object.facts.push((attr, item));
            for item in [None, Some(item)] {
                self.index.entry((attr, item)).or_default().insert(lti);
            }
        }
        object.facts.sort();
        object.facts.dedup();
    }

    pub fn empty(&mut self, lti: Lti) {
        for (attr, item) in std::mem::take(&mut self.objects.entry(lti).or_default().facts) {
            for feature in [(attr, None), (attr, Some(item))] {
                if self
                    .index
                    .get_mut(&feature)
                    .is_some_and(|holders| holders.remove(&lti) && holders.is_empty())
                {
                    self.index.remove(&feature);
                }
            }
        }
    }

    /// Looks only at the objects that have the cue's rarest feature. Of equals, the last written wins.
    pub fn best(&mut self, cue: &Cue, symbols: &Symbols) -> Option<Lti> {
        let holders: Option<Vec<_>> =
            cue.wanted.iter().map(|feature| self.index.get(feature)).collect();
        let mut best = None;
        for &lti in holders?.into_iter().min_by_key(|holders| holders.len())? {
            let object = self.objects.get_mut(&lti)?;
            self.activation.before_query(&mut object.history);
            let extreme = cue.extreme.map_or(Some(0.0), |(attr, sign)| {
                object
                    .numbers(attr, symbols)
                    .filter_map(|n| Some(sign * symbols.as_float(n)?))
                    .reduce(f64::max)
            });
            let rank = extreme.map(|extreme| {
                (extreme, self.activation.rank(&object.history), object.written, lti)
            });
            let within = |&(attr, relation, bound): &(Value, Relation, Value)| {
                object.numbers(attr, symbols).any(|number| relation.holds(number, bound, symbols))
            };
            if rank > best
                && cue.wanted.iter().all(|&feature| object.has(feature))
                && !cue.unwanted.iter().any(|&feature| object.has(feature))
                && !cue.prohibited.contains(&lti)
                && cue.bounds.iter().all(within)
            {
                best = rank;
            }
        }
        best.map(|(.., lti)| lti)
    }
}

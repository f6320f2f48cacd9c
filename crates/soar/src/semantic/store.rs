//! The long-term objects.

use rustc_hash::FxHashMap;

use super::activation::{History, Settings};
use super::index::{Feature, Index};
use crate::symbols::Value;

/// The number of a long-term identifier, from 1.
pub type Lti = u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Item {
    /// Pinned.
    Const(Value),
    Object(Lti),
}

#[derive(Clone, Copy)]
pub struct Fact {
    /// Pinned.
    pub attr: Value,
    pub item: Item,
    /// When it was written, counting facts.
    pub stamp: u64,
    /// The share of spreading activation that goes this way; 0 for an even one.
    pub weight: f64,
}

#[derive(Default)]
pub struct Object {
    /// Sorted by attribute and item, and without repeats.
    pub facts: Vec<Fact>,
    /// Some fact has a weight.
    pub weighted: bool,
    pub history: History,
}

impl Object {
    pub fn items(&self, attr: Value) -> impl Iterator<Item = Item> {
        let first = self.facts.partition_point(|fact| fact.attr < attr);
        self.facts[first..].iter().take_while(move |fact| fact.attr == attr).map(|fact| fact.item)
    }

    fn find(&self, attr: Value, item: Item) -> Result<usize, usize> {
        self.facts.binary_search_by_key(&(attr, item), |fact| (fact.attr, fact.item))
    }

    pub fn has(&self, (attr, item): Feature) -> bool {
        match item {
            Some(item) => self.find(attr, item).is_ok(),
            None => self.items(attr).next().is_some(),
        }
    }

    /// The objects that it leads to, each with its weight.
    pub fn children(&self) -> impl Iterator<Item = (Lti, f64)> {
        let links = self.facts.iter().filter_map(|fact| match fact.item {
            Item::Object(child) => Some((child, fact.weight)),
            Item::Const(_) => None,
        });
        let even = 1.0 / links.clone().count() as f64;
        links.map(move |(child, weight)| (child, if weight == 0.0 { even } else { weight }))
    }
}

/// What a file lacks.
#[derive(Default)]
pub struct Unsaved {
    /// True if the object's facts have changed, and not only its history.
    pub objects: FxHashMap<Lti, bool>,
    pub aliases: Vec<String>,
}

#[derive(Default)]
pub struct Store {
    pub objects: FxHashMap<Lti, Object>,
    /// Names such as `@home`.
    pub aliases: FxHashMap<String, Lti>,
    pub settings: Settings,
    pub facts: usize,
    /// No new object gets a lower number than this, or than `settings.first_number`.
    pub next: Lti,
    /// How often a base level has been worked out.
    pub ratings: u64,
    pub(super) index: Index,
    /// How many accesses there have been: the time of this memory.
    pub(super) clock: u64,
    /// The object whose last access was at each time.
    pub(super) accessed: FxHashMap<u64, Lti>,
    pub(super) stamps: u64,
    /// How often facts have changed.
    pub(super) revision: u64,
    /// None if a file lacks everything.
    pub(super) unsaved: Option<Unsaved>,
}

impl Store {
    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        200 * self.facts + 100 * self.objects.capacity()
    }

    pub fn numbers(&self) -> Vec<Lti> {
        let mut numbers: Vec<Lti> = self.objects.keys().copied().collect();
        numbers.sort_unstable();
        numbers
    }

    pub fn create(&mut self) -> Lti {
        self.next = self.next.max(self.settings.first_number);
        // The highest number that can be written may be in use.
        while self.objects.contains_key(&self.next) || self.next > i64::MAX as Lti {
            self.next = self.next % i64::MAX as Lti + 1;
        }
        self.add(self.next, []);
        self.next
    }

    /// The object of that name, which is made if there is none.
    pub fn alias(&mut self, name: &str) -> Lti {
        self.aliases.get(name).copied().unwrap_or_else(|| {
            let lti = self.create();
            self.aliases.insert(name.into(), lti);
            self.unsaved.iter_mut().for_each(|unsaved| unsaved.aliases.push(name.into()));
            lti
        })
    }

    pub(super) fn note_change(&mut self, lti: Lti, facts: bool) {
        self.revision += u64::from(facts);
        if let Some(unsaved) = &mut self.unsaved {
            *unsaved.objects.entry(lti).or_default() |= facts;
        }
    }

    /// Makes the object if there is none. As in Soar, new links that have no weights make all even.
    pub fn add(&mut self, lti: Lti, facts: impl IntoIterator<Item = (Value, Item, f64)>) {
        let mut facts: Vec<_> = facts.into_iter().collect();
        facts.sort_by_key(|&(attr, item, _)| (attr, item));
        if facts.is_empty() && self.objects.contains_key(&lti) {
            return;
        }
        let object = self.objects.entry(lti).or_default();
        if facts.iter().any(|fact| fact.2 != 0.0) {
            object.weighted = true;
        } else if object.weighted && facts.iter().any(|fact| matches!(fact.1, Item::Object(_))) {
            object.facts.iter_mut().for_each(|fact| fact.weight = 0.0);
            object.weighted = false;
        }
        if object.facts.is_empty() {
            object.facts.reserve_exact(facts.len());
        }
        for (attr, item, weight) in facts {
            match object.find(attr, item) {
                Ok(at) if weight != 0.0 => object.facts[at].weight = weight,
                Ok(_) => {}
                Err(at) => {
                    (self.stamps, self.facts) = (self.stamps + 1, self.facts + 1);
                    object.facts.insert(at, Fact { attr, item, stamp: self.stamps, weight });
                    self.index.insert(lti, &object.facts[at], object.history.rank());
                }
            }
        }
        self.note_change(lti, true);
    }

    /// The object itself stays, since others may lead to it.
    pub fn remove(&mut self, lti: Lti, goes: impl Fn(&Fact) -> bool) {
        let Some(object) = self.objects.get_mut(&lti) else { return };
        for fact in object.facts.extract_if(.., |fact| goes(fact)) {
            self.index.remove(lti, &fact, object.history.rank());
            self.facts -= 1;
        }
        object.weighted &= !object.facts.is_empty();
        self.note_change(lti, true);
    }
}

//! Spreading activation: objects that have instances in working memory raise those that they lead to.

use std::collections::{BTreeMap, BinaryHeap};

use rustc_hash::FxHashMap;

use super::activation::probability;
use super::store::{Item, Lti, Store};
use crate::agent::Agent;
use crate::memory::WmeId;
use crate::rule::ID;

#[derive(Clone, Copy, PartialEq)]
pub struct Settings {
    /// Less than this goes no further.
    pub baseline: f64,
    /// The part that goes on at each link.
    pub continuation: f64,
    /// The most links to follow from one source, in all and in a row.
    pub limit: usize,
    pub depth: usize,
    pub avoids_loops: bool,
    /// A source is as strong as its elements are active in working memory.
    pub weighs_sources: bool,
    /// A link that rules use in working memory gains weight; the lower the factor, the faster.
    pub learns: bool,
    pub learning_factor: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            baseline: 0.0001,
            continuation: 0.9,
            limit: 300,
            depth: 10,
            avoids_loops: false,
            weighs_sources: false,
            learns: false,
            learning_factor: 0.99,
        }
    }
}

#[derive(Default)]
pub struct Spreading {
    pub on: bool,
    pub settings: Settings,
    /// What each source gives to each object, in shares of 1, as of a revision of the store.
    shares: FxHashMap<Lti, Vec<(Lti, f64)>>,
    as_of: Option<(u64, Settings)>,
    /// This cycle's uses of links, by parent: the child, or 0 for a constant.
    crossings: BTreeMap<Lti, Vec<Lti>>,
}

impl Spreading {
    pub fn reset(&mut self) {
        *self = Self { on: self.on, settings: self.settings, ..Self::default() };
    }

    /// Moves weight to the links that were used, from the others of the same object. As in Soar, its
    /// constants count as one more link, which leads nowhere and has whatever weight is left over.
    pub fn learn(&mut self, store: &mut Store) {
        let factor = self.settings.learning_factor;
        while let Some((parent, uses)) = self.crossings.pop_first() {
            let Some(object) = store.objects.get_mut(&parent) else { continue };
            let nowhere = (0, 1.0 - object.children().map(|(_, weight)| weight).sum::<f64>());
            let weights = object.children().chain([nowhere]).map(|(child, weight)| {
                match uses.iter().filter(|&&used| used == child).count() {
                    0 => weight * factor.powf(uses.len() as f64),
                    count => weight + count as f64 * (1.0 - factor) * (1.0 - weight),
                }
                .max(f64::MIN_POSITIVE)
            });
            let weights: Vec<f64> = weights.collect();
            let sum: f64 = weights.iter().sum();
            let links = object.facts.iter_mut().filter(|it| matches!(it.item, Item::Object(_)));
            links.zip(weights).for_each(|(fact, weight)| fact.weight = weight / sum);
            object.weighted = true;
            store.note_change(parent, true);
        }
    }
}

/// The end of a path from a source.
struct Step {
    lti: Lti,
    amount: f64,
    depth: usize,
    previous: Option<usize>,
}

/// Follows the paths that carry most first.
fn shares(source: Lti, store: &Store, settings: &Settings) -> Vec<(Lti, f64)> {
    let mut steps = vec![Step { lti: source, amount: 1.0, depth: 0, previous: None }];
    // The bits of positive floats sort as they do.
    let mut open = BinaryHeap::from([(1_f64.to_bits(), 0)]);
    let mut received = BTreeMap::<Lti, f64>::new();
    while let Some((_, at)) = open.pop().filter(|_| steps.len() <= settings.limit) {
        let (onward, depth) = (steps[at].amount * settings.continuation, steps[at].depth + 1);
        let object = store.objects.get(&steps[at].lti).filter(|_| onward > settings.baseline);
        let mut children: Vec<_> = object.into_iter().flat_map(|it| it.children()).collect();
        children.sort_by_key(|&(child, _)| child);
        for (lti, weight) in children {
            let mut path = std::iter::successors(Some(at), |&step| steps[step].previous);
            if steps.len() > settings.limit
                || weight < settings.baseline && !settings.avoids_loops
                || settings.avoids_loops && path.any(|step| steps[step].lti == lti)
            {
                continue;
            }
            let amount = onward * weight;
            *received.entry(lti).or_default() += amount;
            open.extend((depth < settings.depth).then_some((amount.to_bits(), steps.len())));
            steps.push(Step { lti, amount, depth, previous: Some(at) });
        }
    }
    let total: f64 = received.values().sum();
    received.into_iter().map(|(lti, amount)| (lti, amount / total)).collect()
}

impl Agent {
    /// An o-supported element has been used.
    pub(crate) fn note_crossing(&mut self, wme: WmeId) {
        let spreading = &mut self.semantic.spreading;
        let [owner, _, value] = self.memory.wmes[wme].element.fields;
        let [parent, child] = [owner, value].map(|value| self.symbols.long_term(value));
        if spreading.settings.learns && parent != 0 && (child != 0 || !value.is_id()) {
            spreading.crossings.entry(parent).or_default().push(child);
        }
    }

    /// How much each object's activation is raised.
    pub(crate) fn spread(&mut self) -> FxHashMap<Lti, f64> {
        let mut spread = FxHashMap::default();
        if !self.semantic.spreading.on {
            return spread;
        }
        let sources = self.sources();
        let (store, spreading) = (&self.semantic.store, &mut self.semantic.spreading);
        let settings = spreading.settings;
        let is_current = spreading.as_of.replace((store.revision, settings)) == spreading.as_of;
        spreading.shares.retain(|source, _| is_current && sources.contains_key(source));
        // The least that counts, and the unit of the gain.
        let most =
            settings.continuation * (1.0 + settings.continuation).powf(settings.depth as f64);
        let least = (settings.baseline / most).max(f64::MIN_POSITIVE);
        for (source, odds) in sources {
            let odds = if odds > 0.0 { odds } else { store.settings.unused_odds(store.now()) };
            let shares =
                spreading.shares.entry(source).or_insert_with(|| shares(source, store, &settings));
            for &mut (lti, share) in shares {
                *spread.entry(lti).or_default() += least.max(probability(odds) * share);
            }
        }
        spread.values_mut().for_each(|amount| *amount = amount.ln() - least.ln());
        spread
    }

    /// Each object that has an instance with elements; and their strength, if that counts.
    fn sources(&self) -> BTreeMap<Lti, f64> {
        let mut sources = BTreeMap::new();
        let (now, decay) = (self.present_cycle(), self.activation.settings.decay);
        for (id, wme) in self.memory.wmes.places() {
            if self.memory.is_present(id, wme.element.timetag)
                && let lti @ 1.. = self.symbols.long_term(wme.element.fields[ID])
            {
                let weighs = self.semantic.spreading.settings.weighs_sources;
                let trace = self.trace_of(id).filter(|_| weighs);
                *sources.entry(lti).or_default() +=
                    trace.map_or(0.0, |trace| trace.history.strength(now, decay));
            }
        }
        sources
    }
}

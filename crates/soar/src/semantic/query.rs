//! The search for the most active objects that fit a cue.

use rustc_hash::{FxHashMap, FxHashSet};

use super::activation::{Mode, Refresh, probability};
use super::index::Feature;
use super::store::{Item, Lti, Object, Store};
use crate::rule::Relation;
use crate::symbols::{Symbols, Value};

#[derive(Default)]
pub struct Cue {
    pub wanted: Vec<Feature>,
    pub unwanted: Vec<Feature>,
    pub prohibited: FxHashSet<Lti>,
    /// Some number under the attribute must stand so to the value.
    pub bounds: Vec<(Value, Relation, Value)>,
    /// The attribute to maximise (1) or minimise (-1), before activation counts.
    pub extreme: Option<(Value, f64)>,
}

fn numbers(object: &Object, attr: Value, symbols: &Symbols) -> impl Iterator<Item = Value> {
    object.items(attr).filter_map(|item| match item {
        Item::Const(value) => symbols.as_float(value).map(|_| value),
        Item::Object(_) => None,
    })
}

impl Cue {
    fn fits(&self, object: &Object, symbols: &Symbols) -> bool {
        let within = |&(attr, relation, bound): &(Value, Relation, Value)| {
            numbers(object, attr, symbols).any(|number| relation.holds(number, bound, symbols))
        };
        self.wanted.iter().all(|&feature| object.has(feature))
            && !self.unwanted.iter().any(|&feature| object.has(feature))
            && self.bounds.iter().all(within)
    }
}

impl Store {
    /// Up to `most` objects, best first. `spread` is added to the activations. It goes through the
    /// holders of the cue's rarest feature, and stops once it has enough, unless it needs an extreme.
    pub fn search(
        &mut self,
        cue: &Cue,
        spread: &FxHashMap<Lti, f64>,
        most: usize,
        symbols: &Symbols,
    ) -> Vec<Lti> {
        let Some(rarest) = self.rarest(cue) else { return Vec::new() };
        if self.settings.mode == Mode::BaseLevel && self.settings.refresh == Refresh::AtEachQuery {
            let stale: FxHashSet<Lti> = self.holders(rarest).collect();
            stale.into_iter().for_each(|lti| self.rate(lti));
        }
        let fitting = self
            .ranked(rarest, spread)
            .filter(|lti| !cue.prohibited.contains(lti) && cue.fits(&self.objects[lti], symbols));
        let Some((attr, sign)) = cue.extreme else {
            let mut seen = FxHashSet::default();
            return fitting.filter(|&lti| seen.insert(lti)).take(most).collect();
        };
        let scored = fitting.flat_map(|lti| {
            let numbers = numbers(&self.objects[&lti], attr, symbols);
            numbers.filter_map(move |number| Some((sign * symbols.as_float(number)?, lti)))
        });
        let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best });
        best.map(|(_, lti)| lti).into_iter().collect()
    }

    /// None if nothing can fit.
    fn rarest(&self, cue: &Cue) -> Option<Feature> {
        cue.wanted.first()?;
        let numeric = cue.bounds.iter().map(|bound| bound.0).chain(cue.extreme.map(|it| it.0));
        let features = cue.wanted.iter().copied().chain(numeric.map(|attr| (attr, None)));
        features.min_by_key(|&feature| self.index.holders(feature).map(|holders| holders.len()))
    }

    fn holders(&self, feature: Feature) -> impl Iterator<Item = Lti> {
        self.index.holders(feature).into_iter().flat_map(|holders| holders.most_active_first())
    }

    /// The holders of a feature: those that activation has spread to, merged with the others.
    fn ranked(&self, feature: Feature, spread: &FxHashMap<Lti, f64>) -> impl Iterator<Item = Lti> {
        let unused = probability(self.settings.unused_odds(self.now())).ln();
        let raised = spread.iter().filter_map(|(&lti, gain)| {
            let history = &self.objects.get(&lti).filter(|object| object.has(feature))?.history;
            Some((gain + if history.latest.is_empty() { unused } else { history.rank() }, lti))
        });
        let mut raised: Vec<(f64, Lti)> = raised.collect();
        raised.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let mut others = self.holders(feature).filter(|lti| !spread.contains_key(lti)).peekable();
        std::iter::from_fn(move || {
            let is_ahead = |lti: &Lti| {
                raised.last().is_none_or(|&(level, _)| self.objects[lti].history.rank() > level)
            };
            others.next_if(is_ahead).or_else(|| raised.pop().map(|(_, lti)| lti))
        })
    }
}

//! How active each long-term object is. Time here counts accesses, not decisions.

use std::collections::BTreeSet;

use super::store::{Lti, Store};
use crate::activation::LOWEST;
use crate::activation::history::{REMEMBERED, mean_strength};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Recency,
    Frequency,
    BaseLevel,
}

/// When a base level is worked out again, besides at each access.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refresh {
    Never,
    AtEachQuery,
    AtAges,
}

pub struct Settings {
    pub mode: Mode,
    pub refresh: Refresh,
    pub ages: BTreeSet<u64>,
    pub decay: f64,
    /// What has never been accessed counts as accessed once, this long before the start.
    pub unused_age: u64,
    /// What has just been accessed is held back for a while.
    pub inhibition: bool,
    pub on_query: bool,
    pub on_add: bool,
    /// `initial-variable-id`.
    pub first_number: Lti,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            mode: Mode::Recency,
            refresh: Refresh::Never,
            ages: BTreeSet::from([10]),
            decay: 0.5,
            unused_age: 0,
            inhibition: false,
            on_query: true,
            on_add: false,
            first_number: 1,
        }
    }
}

/// To prohibit an object says that its last retrieval was a mistake, which is then not counted.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Prohibition {
    #[default]
    None,
    Pending,
    /// No further access is taken back before there is a new one.
    Applied,
}

#[derive(Default)]
pub struct History {
    /// None until it has been worked out.
    pub level: Option<f64>,
    pub count: u64,
    pub first: u64,
    /// The times of the latest accesses, oldest first.
    pub latest: Vec<u64>,
    pub prohibition: Prohibition,
}

impl History {
    pub fn rank(&self) -> f64 {
        self.level.unwrap_or(LOWEST)
    }
}

pub fn probability(odds: f64) -> f64 {
    odds / (1.0 + odds)
}

impl Settings {
    /// The strength of something that has never been accessed.
    pub fn unused_odds(&self, now: u64) -> f64 {
        (now as f64 + self.unused_age as f64).powf(-self.decay)
    }

    /// The logarithm of a probability.
    fn base_level(&self, history: &History, now: u64) -> Option<f64> {
        let age = |time: &u64| (now - time) as f64;
        let (oldest, newest) = (age(history.latest.first()?), age(history.latest.last()?));
        let mut odds = history.latest.iter().rev().map(|time| age(time).powf(-self.decay)).sum();
        if history.latest.len() == REMEMBERED && history.count > REMEMBERED as u64 {
            let older = (history.count - REMEMBERED as u64) as f64;
            odds += older * mean_strength(age(&history.first), oldest, self.decay);
        }
        let inhibition =
            if self.inhibition { probability(probability(newest / 10.0)) } else { 1.0 };
        Some((probability(odds) * inhibition).ln())
    }
}

impl Store {
    pub fn now(&self) -> u64 {
        self.clock + 1
    }

    pub fn access(&mut self, lti: Lti) {
        self.clock += 1;
        if self.settings.mode == Mode::BaseLevel && self.settings.refresh == Refresh::AtAges {
            let times = self.settings.ages.iter().filter_map(|&age| self.clock.checked_sub(age));
            let aged: Vec<Lti> = times.filter_map(|it| self.accessed.get(&it).copied()).collect();
            aged.into_iter().for_each(|aged| self.rate(aged));
        }
        self.discount(lti);
        let Some(object) = self.objects.get_mut(&lti) else { return };
        let history = &mut object.history;
        self.accessed.remove(history.latest.last().unwrap_or(&0));
        self.accessed.insert(self.clock, lti);
        if history.count == 0 {
            history.first = self.clock;
        }
        (history.count, history.prohibition) = (history.count + 1, Prohibition::None);
        history.latest.push(self.clock);
        history.latest.drain(..history.latest.len().saturating_sub(REMEMBERED));
        self.rate_at(lti, self.clock);
    }

    /// Works the level out for now, with no new access.
    pub fn rate(&mut self, lti: Lti) {
        self.discount(lti);
        self.rate_at(lti, self.now());
    }

    pub fn prohibit(&mut self, lti: Lti) {
        if let Some(object) = self.objects.get_mut(&lti)
            && self.settings.mode == Mode::BaseLevel
            && object.history.prohibition == Prohibition::None
        {
            object.history.prohibition = Prohibition::Pending;
            self.note_change(lti, false);
        }
    }

    fn discount(&mut self, lti: Lti) {
        let history = self.objects.get_mut(&lti).map(|object| &mut object.history);
        let Some(history) = history.filter(|it| it.prohibition == Prohibition::Pending) else {
            return;
        };
        history.prohibition = Prohibition::Applied;
        if let Some(time) = history.latest.pop() {
            history.count -= 1;
            self.accessed.remove(&time);
        }
    }

    fn rate_at(&mut self, lti: Lti, recency: u64) {
        let (now, settings) = (self.now(), &self.settings);
        let Some(object) = self.objects.get_mut(&lti) else { return };
        let level = match settings.mode {
            Mode::Recency => Some(recency as f64),
            Mode::Frequency => Some(object.history.count as f64).filter(|&count| count > 0.0),
            Mode::BaseLevel => settings.base_level(&object.history, now),
        };
        let level = level.unwrap_or_else(|| probability(settings.unused_odds(now)).ln());
        let old = object.history.rank();
        object.history.level = Some(level);
        if level != old {
            object.facts.iter().for_each(|fact| self.index.rerank(lti, fact, old, level));
        }
        self.ratings += 1;
        self.note_change(lti, false);
    }
}

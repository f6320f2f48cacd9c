//! How active each long-term object is. Time here counts accesses, not decisions.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::store::{Lti, Object};

/// Older accesses are approximated, after Petrov (2006).
const REMEMBERED: usize = 10;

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
    pub ages: Vec<u64>,
    pub decay: f64,
    pub on_query: bool,
    pub on_add: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            mode: Mode::Recency,
            refresh: Refresh::Never,
            ages: vec![10],
            decay: 0.5,
            on_query: true,
            on_add: false,
        }
    }
}

#[derive(Default)]
pub struct History {
    pub level: f64,
    count: u64,
    first: u64,
    /// Oldest first.
    latest: Vec<u64>,
}

#[derive(Default)]
pub struct Activation {
    pub settings: Settings,
    accesses: u64,
    /// The object whose last access was at each time.
    last: FxHashMap<u64, Lti>,
}

impl Activation {
    pub fn access(&mut self, lti: Lti, objects: &mut BTreeMap<Lti, Object>) {
        self.accesses += 1;
        if self.settings.mode == Mode::BaseLevel && self.settings.refresh == Refresh::AtAges {
            for aged in self
                .settings
                .ages
                .iter()
                .filter_map(|&age| self.last.get(&self.accesses.checked_sub(age)?))
            {
                objects.entry(*aged).and_modify(|object| self.refresh(&mut object.history));
            }
        }
        let history = &mut objects.entry(lti).or_default().history;
        self.last.remove(history.latest.last().unwrap_or(&0));
        self.last.insert(self.accesses, lti);
        if history.count == 0 {
            history.first = self.accesses;
        }
        history.count += 1;
        history.latest.push(self.accesses);
        history.latest.drain(..history.latest.len().saturating_sub(REMEMBERED));
        self.refresh(history);
        if self.settings.mode == Mode::Recency {
            history.level = self.accesses as f64;
        }
    }

    /// Base levels are negative, so an object that has none, and shows 0, must not outrank them.
    pub fn rank(&self, history: &History) -> f64 {
        if self.settings.mode == Mode::BaseLevel && history.count == 0 {
            f64::NEG_INFINITY
        } else {
            history.level
        }
    }

    pub fn before_query(&self, history: &mut History) {
        if self.settings.mode == Mode::BaseLevel && self.settings.refresh == Refresh::AtEachQuery {
            self.refresh(history);
        }
    }

    /// Works the level out for now, with no new access.
    pub fn refresh(&self, history: &mut History) {
        let (now, decay) = (self.accesses + 1, self.settings.decay);
        let age = |time: u64| (now - time) as f64;
        history.level = match (self.settings.mode, history.latest.first()) {
            (Mode::Recency, _) => now as f64,
            (Mode::Frequency, _) | (Mode::BaseLevel, None) => history.count as f64,
            (Mode::BaseLevel, Some(&oldest)) => {
                let mut sum: f64 = history.latest.iter().map(|&time| age(time).powf(-decay)).sum();
                if history.count > REMEMBERED as u64 {
                    let (far, near, power) = (age(history.first), age(oldest), 1.0 - decay);
                    let area = if power == 0.0 {
                        (far / near).ln()
                    } else {
                        (far.powf(power) - near.powf(power)) / power
                    };
                    sum += (history.count - REMEMBERED as u64) as f64 * area / (far - near);
                }
                (sum / (1.0 + sum)).ln()
            }
        };
    }
}

//! Working-memory activation: how much and how lately rules have used each o-supported element, and
//! the forgetting of those that they have not.
//!
//! Only an o-supported element has a [`Trace`]. A use of an i-supported one counts for the
//! o-supported elements that it was derived from.

pub mod history;
mod references;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::agent::Agent;
use crate::arena::Handle;
use crate::cycle::Phase;
use crate::memory::{PrefId, WmeId};
use crate::observe::Topic;
use crate::rule::ID;
use history::{Decay, History};
use references::References;

/// What Soar gives as the activation of an element that has none, and of one not yet used.
const UNTRACKED: f64 = 1.0;
pub const LOWEST: f64 = -1e9;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Forgetting {
    #[default]
    Off,
    /// `naive`: with `forget-wme lti` too, each element goes by itself.
    Singly,
    /// `bsearch` and `on` are two ways for Soar to find the same cycle.
    Search,
    On,
}

#[derive(Clone, Copy, Default)]
pub struct Settings {
    pub decay: Decay,
    pub forgetting: Forgetting,
    /// Only instances of long-term objects are forgotten, once all their elements have faded.
    pub only_long_term: bool,
    /// Nothing is removed after all.
    pub pretends: bool,
}

#[derive(Default)]
pub struct Trace {
    wme: WmeId,
    pub history: History,
    /// References in this cycle.
    pending: u64,
    /// The cycle in which to see whether it has faded; 0 once it has.
    due: u64,
}

#[derive(Default)]
pub struct Activation {
    pub on: bool,
    pub settings: Settings,
    pub forgotten: u64,
    /// By timetag. A trace outlasts its element until the next sweep.
    traces: FxHashMap<u64, Trace>,
    sweep_at: usize,
    touched: Vec<u64>,
    /// When each trace is due, and its timetag.
    schedule: BTreeSet<(u64, u64)>,
    references: References,
}

impl Activation {
    /// Keeps only the settings.
    pub fn reset(&mut self) {
        *self = Self { on: self.on, settings: self.settings, ..Self::default() };
    }

    fn reschedule(&mut self, timetag: u64, due: u64) {
        let Some(trace) = self.traces.get_mut(&timetag) else { return };
        self.schedule.remove(&(std::mem::replace(&mut trace.due, due), timetag));
        self.schedule.extend((due != 0).then_some((due, timetag)));
    }
}

impl Agent {
    /// The number of the decision cycle that is under way, or about to be.
    pub(crate) fn present_cycle(&self) -> u64 {
        self.cycle.decisions + u64::from(!matches!(self.cycle.phase, Phase::Apply | Phase::Output))
    }

    pub(crate) fn trace_of(&self, wme: WmeId) -> Option<&Trace> {
        self.activation.traces.get(&self.memory.wmes[wme].element.timetag)
    }

    /// What follows an element's value in print: its activation to two digits, as C's `%.2g` has it.
    pub(crate) fn activation_note(&self, timetag: u64) -> String {
        if !self.activation.on {
            return String::new();
        }
        let rounded = format!("{:.1e}", self.activation_of(timetag, self.present_cycle()));
        let (digits, exponent) = rounded.split_once('e').unwrap_or_default();
        match exponent.parse().unwrap_or(0) {
            -4..2 => format!(" [{}]", rounded.parse().unwrap_or(f64::NAN)),
            exponent => format!(" [{}e{exponent:+03}]", digits.trim_end_matches(".0")),
        }
    }

    pub(crate) fn activation_of(&self, timetag: u64, now: u64) -> f64 {
        let decay = self.activation.settings.decay;
        self.activation
            .traces
            .get(&timetag)
            .map_or(UNTRACKED, |it| it.history.strength(now, decay).ln().max(LOWEST))
    }

    /// Moves this cycle's references into the histories.
    pub(crate) fn consolidate_references(&mut self) {
        let (now, settings) = (self.present_cycle(), self.activation.settings);
        while let Some(timetag) = self.activation.touched.pop() {
            let Some(trace) = self.activation.traces.get_mut(&timetag) else { continue };
            let references = std::mem::take(&mut trace.pending);
            self.observer
                .say(Topic::Wma, || format!("WMA @{now}: activate {timetag} {references}"));
            trace.history.record(now, references);
            if settings.forgetting != Forgetting::Off {
                let due = trace.history.lasts_until(settings.decay);
                self.activation.reschedule(timetag, due);
            }
        }
        if self.activation.traces.len() > self.activation.sweep_at {
            self.sweep_traces();
        }
    }

    pub(crate) fn forget_faded(&mut self) {
        let (now, decay) = (self.present_cycle(), self.activation.settings.decay);
        let removals = self.memory.removals;
        while let Some(&(_, timetag)) = self.activation.schedule.first().filter(|it| it.0 <= now) {
            let Trace { wme, ref history, .. } = self.activation.traces[&timetag];
            let is_present = self.memory.is_present(wme, timetag);
            let has_faded = is_present && history.has_faded(now, decay);
            let due = if is_present && !has_faded { history.fades_at(now, decay) } else { 0 };
            self.activation.reschedule(timetag, due);
            if has_faded && !self.activation.settings.pretends {
                self.forget(wme);
            }
        }
        self.commit();
        self.activation.forgotten += self.memory.removals - removals;
    }

    fn forget(&mut self, wme: WmeId) {
        let Settings { only_long_term, forgetting, .. } = self.activation.settings;
        let owner = self.memory.wmes[wme].element.fields[ID];
        if only_long_term && self.symbols.long_term(owner) == 0 {
            return;
        }
        let mut doomed = vec![wme];
        if only_long_term && forgetting != Forgetting::Singly {
            let elements = self.memory.elements(owner.id().unwrap_or_default());
            doomed = elements.filter(|&wme| self.is_persistent(wme)).collect();
            if !doomed.iter().all(|&wme| self.trace_of(wme).is_some_and(|trace| trace.due == 0)) {
                return;
            }
        }
        for timetag in doomed.iter().map(|&wme| self.memory.wmes[wme].element.timetag) {
            self.observer.say(Topic::Wma, || format!("WMA: forget {timetag}"));
        }
        let facts = doomed.into_iter().filter_map(|wme| self.memory.wmes[wme].fact.some());
        let prefs = facts.flat_map(|fact| self.memory.prefs_of(fact));
        let lasting: Vec<PrefId> =
            prefs.filter(|&pref| self.memory.prefs[pref].persistent).collect();
        lasting.into_iter().for_each(|pref| self.memory.withdraw(pref));
    }

    fn is_persistent(&self, wme: WmeId) -> bool {
        self.memory.wmes[wme].pref.some().is_some_and(|pref| self.memory.prefs[pref].persistent)
    }
}

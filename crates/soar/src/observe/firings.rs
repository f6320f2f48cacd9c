//! The trace of firings, retractions, preferences and changes to working memory.

use super::{Detail, Topic};
use crate::agent::Agent;
use crate::arena::Handle;
use crate::host::Host;
use crate::memory::{InstId, WmeId};
use crate::rule::{Kind, RuleId, RuleRef, show_symbol};
use crate::symbols::Id;

impl Agent {
    fn traces_rule(&self, rule: RuleRef) -> bool {
        let topic = match self.rules[rule.id].flags.kind {
            _ if rule.id.is_none() => Topic::Justifications,
            Kind::User => Topic::UserRules,
            Kind::Default => Topic::DefaultRules,
            Kind::Chunk => Topic::Chunks,
            Kind::Template => Topic::Templates,
        };
        self.observer.traces(topic) || self.observer.wanted.rules.contains(&rule)
    }

    /// Before the actions. The match's elements are in the inbox.
    #[cold]
    pub(crate) fn observe_firing(
        &mut self,
        rule: RuleId,
        inst: InstId,
        persistent: bool,
        host: &mut dyn Host,
    ) {
        let (level, name) = (self.memory.insts[inst].level, &self.rules[rule].name);
        self.observer.say(Topic::Assertions, || {
            let state = self.symbols.name(self.stack[level].id);
            format!("New match of {name} in state {state} (level {level})")
        });
        let source = self.rules.reference(rule);
        if self.traces_rule(source) {
            if self.observer.seen.wave.replace((level, persistent)) != Some((level, persistent)) {
                let support = if persistent { "PE" } else { "IE" };
                self.observer.say(Topic::Phases, || {
                    format!("\t--- Firing Productions ({support}) For State At Depth {level} ---")
                });
            }
            let matched = self.show_match(&self.inbox.wmes, self.observer.wanted.detail, 1);
            self.observer.seen.lines.push(format!("Firing {name}{matched}"));
            if self.observer.wanted.detail != Detail::None {
                self.observer.seen.matched.insert(inst, (source, matched));
            }
        }
        // What the rule writes must come after this.
        self.observer.flush(host);
    }

    #[inline]
    pub(crate) fn observe_postponed(&mut self, rule: RuleId) {
        self.observer.say(Topic::Waterfall, || {
            format!("Postponing {}: it would change a state that has fired", self.rules[rule].name)
        });
    }

    /// Before the fresh preferences enter memory.
    #[cold]
    pub(crate) fn observe_preferences(&mut self) {
        if self.observer.traces(Topic::Preferences) {
            for &pref in &self.firer.fresh {
                let pref = &self.memory.prefs[pref];
                let line =
                    format!("+ {} ({})", self.show_preference(pref), self.show_source(pref.inst));
                self.observer.seen.lines.push(line);
            }
        }
    }

    /// Before its preferences are withdrawn.
    #[cold]
    pub(crate) fn observe_retraction(&mut self, inst: InstId) {
        let (rule, name) = (self.memory.insts[inst].rule, self.show_source(inst).to_owned());
        let matched = self.observer.seen.matched.remove(&inst).filter(|(old, _)| *old == rule);
        let mut pref = self.memory.insts[inst].prefs;
        let mut withdrawn = Vec::new();
        while pref.is_some() {
            let record = &self.memory.prefs[pref];
            if !record.persistent && record.fact.is_some() {
                withdrawn.push(format!("- {} ({name})", self.show_preference(record)));
            }
            pref = record.next_of_inst;
        }
        // As in Soar, a retraction that takes nothing back is not shown.
        if !withdrawn.is_empty() && self.traces_rule(rule) {
            let matched = matched.unwrap_or_default().1;
            self.observer.seen.lines.push(format!("Retracting {name}{matched}"));
        }
        if self.observer.traces(Topic::Preferences) {
            self.observer.seen.lines.extend(withdrawn.into_iter().rev());
        }
    }

    /// Before the matcher hears of the changes.
    #[cold]
    pub(crate) fn observe_changes(&mut self) {
        if !self.observer.traces(Topic::Elements) {
            return;
        }
        let filters = &self.observer.wanted.filters;
        let mut lines = Vec::new();
        for (wme, added) in self.memory.changes() {
            let element = &self.memory.wmes[wme].element;
            let fits = |filter: &super::Filter| {
                (if added { filter.adds } else { filter.removes })
                    && filter.fields.iter().zip(element.fields).all(|(wanted, value)| {
                        wanted
                            .as_ref()
                            .is_none_or(|text| *text == show_symbol(value, &self.symbols))
                    })
            };
            if element.timetag != 0 && (filters.is_empty() || filters.iter().any(fits)) {
                let arrow = if added { "=>" } else { "<=" };
                lines.push(format!("{arrow}WM: {}", self.show_element(element)));
            }
        }
        self.observer.seen.lines.append(&mut lines);
    }

    /// Before a state goes because an element of its goal dependency set has.
    #[cold]
    pub(crate) fn observe_lost_dependency(&mut self, state: Id, wme: WmeId) {
        let element = self.show_element(&self.memory.wmes[wme].element);
        self.observer.say(Topic::Dependencies, || {
            let state = self.symbols.name(state);
            format!("Removing state {state} because element in GDS changed. WME: {element}")
        });
    }

    /// The elements in a state's goal dependency set, oldest first.
    pub(crate) fn dependency_set(&self, state: Id) -> Vec<String> {
        let mut set: Vec<_> = self.all_elements().filter(|wme| wme.dependent == state).collect();
        set.sort_by_key(|wme| wme.element.timetag);
        set.into_iter().map(|wme| self.show_element(&wme.element)).collect()
    }

    #[cold]
    pub(crate) fn observe_dependencies(&mut self, level: u16) {
        if self.observer.traces(Topic::DependencyElements) {
            let state = self.stack[level].id;
            for element in self.dependency_set(state) {
                let line = format!("In the GDS of {}: {element}", self.symbols.name(state));
                self.observer.seen.lines.push(line);
            }
        }
    }
}

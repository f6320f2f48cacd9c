//! What came of each result of a substate, and the firings that it was derived from.

use rustc_hash::FxHashMap;

use super::Topic;
use crate::agent::Agent;
use crate::limits;
use crate::memory::{Caveats, Evidence, Inst, InstId};
use crate::rule::{Action, Expr, RuleId, RuleRef};
use crate::settings::Learn;
use crate::stop::Stop;

#[derive(Clone, Copy)]
pub enum Outcome {
    /// It rests on nothing in a higher state.
    Ungrounded,
    /// Its chunk exists already.
    Duplicate,
    /// `inst` stands for it in a higher state. `tried` says whether a chunk was called for.
    Made { inst: InstId, chunk: Option<RuleId>, tried: bool },
}

/// How many results came to each end.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub chunks: u64,
    pub justifications: u64,
    pub duplicates: u64,
    pub ungrounded: u64,
    pub invalid: u64,
    pub quiescence: u64,
    pub local_negation: u64,
}

/// Where a tested element came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// It belongs to a higher state, and so becomes a condition.
    Above,
    /// The firing at this index of the derivation made it.
    Firing(usize),
    Architecture,
    /// The condition is negated.
    Absent,
}

pub struct Premise {
    pub condition: String,
    pub element: String,
    pub source: Source,
    /// It tests more than equality.
    pub constrains: bool,
}

pub struct Firing {
    pub rule: String,
    pub premises: Vec<Premise>,
    pub actions: Vec<String>,
    /// The actions whose computed values a later firing tested.
    pub computed: Vec<String>,
}

/// The reasoning behind one chunk or justification. It is text, since symbols are collected.
pub struct Derivation {
    pub number: u64,
    pub name: String,
    /// None for a justification.
    pub rule: Option<RuleRef>,
    /// When and where, in words.
    pub occasion: String,
    pub results: Vec<String>,
    /// In the order in which they could fire.
    pub firings: Vec<Firing>,
}

impl Agent {
    /// After the backtrace numbered `backtrace` of a firing of `rule` at `level`.
    #[inline]
    pub(crate) fn observe_result(
        &mut self,
        outcome: Outcome,
        rule: Option<RuleId>,
        level: u16,
        backtrace: u64,
    ) {
        let tally = &mut self.observer.seen.tally;
        match outcome {
            Outcome::Ungrounded => tally.ungrounded += 1,
            Outcome::Duplicate => tally.duplicates += 1,
            Outcome::Made { chunk: Some(_), .. } => tally.chunks += 1,
            Outcome::Made { inst, tried, .. } => {
                let caveats = self.memory.insts[inst].caveats;
                tally.justifications += 1;
                tally.invalid += u64::from(tried);
                tally.quiescence += u64::from(caveats.quiescence);
                tally.local_negation += u64::from(caveats.local_negation);
                if tried && self.observer.wanted.stops_at_failure {
                    self.request_stop(Stop::Interrupted);
                }
            }
        }
        let wanted = &self.observer.wanted;
        if self.observer.on || wanted.explains_all || !wanted.explains_rules.is_empty() {
            self.describe_result(outcome, rule, level, backtrace);
        }
    }

    #[cold]
    fn describe_result(&mut self, outcome: Outcome, rule: Option<RuleId>, level: u16, serial: u64) {
        if let Some(why) = self.why_no_chunk(outcome, level) {
            let name = rule.map_or("a justification", |rule| &self.rules[rule].name);
            self.observer.say(Topic::ChunkWarnings, || format!("No chunk from {name}: {why}"));
        }
        let Outcome::Made { inst, chunk, .. } = outcome else { return };
        if let Some(chunk) = chunk.map(|chunk| &self.rules[chunk]) {
            self.observer.say(Topic::LearnedNames, || format!("Learning new rule {}", chunk.name));
            self.observer.say(Topic::LearnedRules, || chunk.show(&self.symbols));
        } else {
            self.observer.say(Topic::Justifications, || "Firing a justification".into());
        }
        let wanted = &self.observer.wanted;
        let watched = |rule| wanted.explains_rules.contains(&self.rules.reference(rule));
        let keeps = (wanted.explains_all || rule.is_some_and(watched))
            && (chunk.is_some() || wanted.explains_justifications);
        if !keeps && !self.observer.traces(Topic::Backtracing) {
            return;
        }
        let derivation = self.derive(inst, chunk, level, serial);
        self.observer.say(Topic::Backtracing, || derivation.backtrace());
        if keeps {
            if self.observer.wanted.stops_at_derivation {
                self.request_stop(Stop::Interrupted);
            }
            self.observer.derived += 1;
            if self.observer.derivations.len() == limits::DERIVATIONS {
                self.observer.derivations.pop_front();
            }
            self.observer.derivations.push_back(derivation);
        }
    }

    /// Nothing, if there is a chunk or if none is wanted of that state.
    fn why_no_chunk(&self, outcome: Outcome, level: u16) -> Option<&'static str> {
        let chunking = &self.settings.chunking;
        let caveats = match outcome {
            Outcome::Ungrounded => return Some("its result rests on nothing in a higher state"),
            Outcome::Duplicate => return Some("it would duplicate a rule"),
            Outcome::Made { chunk: Some(_), .. } => return None,
            Outcome::Made { tried: true, .. } => {
                return Some("its conditions and actions could not all be connected to a state");
            }
            Outcome::Made { inst, .. } => self.memory.insts[inst].caveats,
        };
        match caveats {
            _ if chunking.learn == Learn::Never => None,
            Caveats { quiescence: true, .. } => Some("its reasoning tested ^quiescence t"),
            Caveats { local_negation: true, .. } if !chunking.allow_local_negations => {
                Some("its reasoning tested that something local was absent")
            }
            Caveats { opaque: true, .. } => Some("its reasoning rests on what cannot be explained"),
            _ if chunking.bottom_only && self.stack[level].has_results_below => {
                Some("`chunk bottom-only` is on, and a lower state has had results")
            }
            _ => None,
        }
    }

    fn derive(&self, made: InstId, chunk: Option<RuleId>, level: u16, serial: u64) -> Derivation {
        let traced = |inst: &Inst| inst.visit.get().backtrace == serial && inst.visit.get().traced;
        let mut insts: Vec<_> = self.memory.insts.places().filter(|(_, i)| traced(i)).collect();
        // A firing comes after all that it tested.
        insts.sort_by_key(|(_, inst)| inst.evidence.iter().map(|e| e.element.timetag).max());
        let indices: FxHashMap<InstId, usize> =
            insts.iter().enumerate().map(|(index, (id, _))| (*id, index)).collect();
        let mut computed = Vec::new();
        let mut source = |evidence: &Evidence| {
            if self.memory.levels.level(evidence.id()) < level {
                return Source::Above;
            }
            let pref = self.memory.at_level(evidence.pref, level).map(|id| &self.memory.prefs[id]);
            let maker =
                pref.and_then(|pref| Some((*indices.get(&pref.inst)?, pref.action as usize)));
            computed.extend(maker);
            maker.map_or(Source::Architecture, |(index, _)| Source::Firing(index))
        };
        let mut firings: Vec<Firing> =
            insts.iter().map(|&(id, _)| self.recount(id, &mut source)).collect();
        computed.sort_unstable();
        computed.dedup();
        for (index, action) in computed {
            let actions = insts[index].1.body.as_ref().map_or(&[][..], |body| &body.actions);
            if actions.get(action).is_some_and(computes) {
                let firing = &mut firings[index];
                firing.computed.push(firing.actions[action].clone());
            }
        }

        let (goal, number) = (&self.stack[level], self.observer.derived + 1);
        let impasse = goal.impasse.map(|impasse| format!(" ({impasse})")).unwrap_or_default();
        let (decisions, state) = (self.cycle.decisions, self.symbols.name(goal.id));
        Derivation {
            number,
            name: chunk
                .map_or_else(|| format!("justify-{number}"), |id| self.rules[id].name.to_string()),
            rule: chunk.map(|chunk| self.rules.reference(chunk)),
            occasion: format!("after decision {decisions}, in {state}{impasse}"),
            results: self.show_preferences_of(made),
            firings,
        }
    }

    fn recount(&self, id: InstId, source: &mut impl FnMut(&Evidence) -> Source) -> Firing {
        let inst = &self.memory.insts[id];
        let body = inst.body.clone().unwrap_or_default();
        let (texts, actions) = body.show_parts(&self.symbols);
        let mut evidence = inst.evidence.iter();
        let mut premise = |condition: String, constrains, evidence: Option<&Evidence>| Premise {
            condition,
            element: evidence.map(|e| self.show_element(&e.element)).unwrap_or_default(),
            source: evidence.map_or(Source::Absent, &mut *source),
            constrains,
        };
        let mut premises = Vec::new();
        for (condition, text) in body.conditions.iter().zip(texts) {
            let pattern = condition.positive();
            let constrains = pattern.is_some_and(|pattern| !pattern.tests.is_empty());
            premises.push(premise(text, constrains, pattern.and_then(|_| evidence.next())));
        }
        // A justification made with learning off keeps its elements, but no conditions for them.
        premises.extend(evidence.map(|evidence| premise(String::new(), false, Some(evidence))));
        Firing { rule: self.show_source(id).into(), premises, actions, computed: Vec::new() }
    }
}

fn computes(action: &Action) -> bool {
    let is_computed = |expr: &Expr| matches!(expr, Expr::Call(f, _) if f.fixes_arguments());
    action.make().is_some_and(|make| make.exprs().any(is_computed))
}

impl Derivation {
    /// For `trace --backtracing`: from the results back.
    fn backtrace(&self) -> String {
        let mut text = format!("For result {}", self.results.join(" "));
        for firing in self.firings.iter().rev() {
            text += &format!("\n ... BT through instantiation of {}", firing.rule);
            for premise in &firing.premises {
                text += &match premise.source {
                    Source::Above => format!("\n     Ground:  {}", premise.element),
                    Source::Absent => format!("\n     Negated: {}", premise.condition),
                    _ => format!("\n     Local:   {}", premise.element),
                };
            }
        }
        text
    }
}

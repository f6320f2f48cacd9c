//! One observed step of the decision cycle: what shows by looking before it and after it.

use rustc_hash::FxHashSet;

use super::Topic;
use crate::agent::Agent;
use crate::cycle::Phase;
use crate::decide::Ballot;
use crate::host::Host;
use crate::limits;
use crate::memory::Wme;
use crate::rule::VALUE;
use crate::stop::Stop;
use crate::symbols::{Name, Value};

/// An event that ends a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Until {
    /// This many more cycles that add to the output link; and the cycles since the last one.
    Outputs { left: u64, idle: u64 },
    /// The state at this level has gone.
    Gone(u16, Name),
}

/// The work of one decision cycle.
#[derive(Clone, Copy, Debug, Default)]
pub struct Costs {
    pub decision: u64,
    pub changes: u64,
    pub firings: u64,
}

impl Phase {
    pub fn title(self) -> &'static str {
        match self {
            Self::Input => "Input",
            Self::Propose => "Propose",
            Self::Decide => "Decision",
            Self::Apply => "Application",
            Self::Output => "Output",
        }
    }
}

impl Agent {
    #[cold]
    pub(crate) fn observed_step(&mut self, host: &mut dyn Host) {
        let (phase, before) = (self.cycle.phase, self.work());
        self.observer.seen.wave = None;
        if !self.observer.seen.in_phase {
            self.observer.say(Topic::Phases, || format!("--- {} Phase ---", phase.title()));
        }
        self.observer.flush(host);
        let selected = self.selections();
        self.note_values();
        match phase {
            Phase::Decide => self.observe_candidates(),
            Phase::Output => self.count_output(),
            _ => {}
        }

        self.step(host);

        self.observe_deselections(&selected);
        self.observe_values();
        if phase == Phase::Decide && self.observer.traces(Topic::Decisions) {
            let (state, operator) = self.stack_lines(self.stack.depth());
            let line = format!("{:6}: {}", self.cycle.decisions, operator.unwrap_or(state));
            self.observer.seen.lines.push(line);
        }
        self.observer.seen.in_phase = self.cycle.phase == phase;
        if !self.observer.seen.in_phase {
            self.observer.say(Topic::Phases, || format!("--- END {} Phase ---", phase.title()));
        }
        self.observer.flush(host);
        self.track(before);
        if phase == Phase::Input {
            self.observer.seen.last_input = (self.learner.cycles, self.memory.additions);
        }
        if self.has_arrived() {
            self.request_stop(Stop::Finished);
        }
    }

    fn work(&self) -> Costs {
        let upcoming = matches!(self.cycle.phase, Phase::Input | Phase::Propose | Phase::Decide);
        Costs {
            decision: self.cycle.decisions + u64::from(upcoming),
            changes: self.memory.additions + self.memory.removals,
            firings: self.firer.firings,
        }
    }

    fn track(&mut self, before: Costs) {
        let (now, costs) = (self.work(), &mut self.observer.seen.costs);
        if !self.observer.wanted.tracks {
            return;
        }
        if costs.last().is_none_or(|last| last.decision != before.decision) {
            if costs.len() == limits::TRACKED_CYCLES {
                return;
            }
            costs.push(Costs { decision: before.decision, ..Costs::default() });
        }
        if let Some(last) = costs.last_mut() {
            last.changes += now.changes - before.changes;
            last.firings += now.firings - before.firings;
        }
    }

    /// Every element of working memory, in no order.
    pub(crate) fn all_elements(&self) -> impl Iterator<Item = &Wme> {
        self.all_element_ids().map(|wme| &self.memory.wmes[wme])
    }

    pub(crate) fn all_element_ids(&self) -> impl Iterator<Item = crate::memory::WmeId> {
        self.memory.wmes.places().filter_map(|(id, wme)| {
            let timetag = wme.element.timetag;
            (timetag != 0 && self.memory.is_present(id, timetag)).then_some(id)
        })
    }

    /// Each selected operator, with its state's level and its element's timetag.
    fn selections(&self) -> Vec<(u16, u64, String)> {
        let levels = (1..=self.stack.depth()).filter(|_| self.observer.traces(Topic::Consistency));
        levels
            .filter_map(|level| {
                let (operator, goal) = (self.selected(level)?, &self.stack[level]);
                let state = self.symbols.name(goal.id);
                let text = format!("{} from {state}", self.show_operator(operator));
                Some((level, self.memory.wmes[goal.operator].element.timetag, text))
            })
            .collect()
    }

    /// Only the highest is news: the others went with their states.
    fn observe_deselections(&mut self, before: &[(u16, u64, String)]) {
        let gone = before.iter().find(|&&(level, timetag, _)| {
            level <= self.stack.depth()
                && !self.memory.is_present(self.stack[level].operator, timetag)
        });
        if let Some((.., operator)) = gone {
            self.observer.say(Topic::Consistency, || {
                format!("Removing operator {operator}: the preferences no longer select it")
            });
        }
    }

    /// The operators that the state at `level` would pick from, each with its value. There are none
    /// at an impasse.
    pub(crate) fn finalists(&self, level: u16) -> Vec<(Value, f64)> {
        let mut ballot = Ballot::default();
        if ballot.weigh(&self.memory, self.stack[level].id, false).is_some() {
            return Vec::new();
        }
        let valued = ballot.candidates.iter().map(|candidate| {
            let numbers = candidate.numbers(&self.memory, &self.rules, &self.symbols);
            (candidate.value, self.settings.exploration.value(numbers.map(|(number, _)| number)))
        });
        valued.collect()
    }

    /// The finalists of the state that the next decision would select an operator for.
    pub(crate) fn next_finalists(&self) -> Vec<(Value, f64)> {
        let open = (1..=self.stack.depth()).filter(|&level| self.selected(level).is_none());
        open.map(|level| self.finalists(level)).find(|all| !all.is_empty()).unwrap_or_default()
    }

    fn observe_candidates(&mut self) {
        if !self.observer.traces(Topic::Selection) {
            return;
        }
        let how = if self.settings.exploration.averages { "Avg" } else { "Sum" };
        let finalists = self.next_finalists();
        for &(operator, value) in finalists.iter().filter(|_| finalists.len() > 1) {
            let operator = self.show_operator(operator);
            let line = format!(" Candidate {operator}:  Value ({how}) = {value:.6}");
            self.observer.seen.lines.push(line);
        }
    }

    pub(crate) fn note_values(&mut self) {
        self.observer.seen.values.clear();
        if self.observer.traces(Topic::Reinforcement) {
            let rules = self.rules.ids().into_iter();
            let tuned = rules.filter_map(|id| Some((id, self.rules[id].tuning?.value())));
            self.observer.seen.values.extend(tuned);
        }
    }

    /// Traces the values that have changed since [`note_values`](Self::note_values).
    pub(crate) fn observe_values(&mut self) {
        let mut old: Vec<_> = self.observer.seen.values.drain().collect();
        old.sort_by_key(|(id, _)| *id);
        for (id, old) in old {
            let rule = &self.rules[id];
            if let Some(new) = rule.tuning.map(|tuning| tuning.value()).filter(|&new| new != old) {
                let line = format!("RL update {} {old:.6} -> {new:.6}", rule.name);
                self.observer.seen.lines.push(line);
            }
        }
    }

    /// Whether the output link leads to anything newer than the last input phase.
    fn has_new_output(&self) -> bool {
        let mut seen = FxHashSet::from_iter([self.links[1]]);
        let mut open = vec![self.links[1]];
        while let Some(id) = open.pop() {
            for wme in self.memory.elements(id) {
                let element = &self.memory.wmes[wme].element;
                if element.timetag > self.observer.seen.last_input.1 {
                    return true;
                }
                open.extend(element.fields[VALUE].id().filter(|&id| seen.insert(id)));
            }
        }
        false
    }

    /// Makes the next run end on an event.
    pub(crate) fn run_until(&mut self, until: Option<Until>) {
        if self.observer.seen.last_input.0 != self.learner.cycles {
            self.observer.seen.last_input = (self.learner.cycles, self.memory.additions);
        }
        self.observer.seen.until = until;
        self.observer.refresh();
    }

    fn count_output(&mut self) {
        let Some(Until::Outputs { left, idle }) = self.observer.seen.until else { return };
        let counts = self.has_new_output() || idle + 1 >= self.settings.max_idle_outputs;
        self.observer.seen.until = Some(match counts {
            true => Until::Outputs { left: left.saturating_sub(1), idle: 0 },
            false => Until::Outputs { left, idle: idle + 1 },
        });
    }

    fn has_arrived(&self) -> bool {
        match self.observer.seen.until {
            None => false,
            Some(Until::Outputs { left, .. }) => left == 0,
            Some(Until::Gone(level, name)) => {
                !self.observer.seen.in_phase
                    && (level > self.stack.depth()
                        || self.symbols.name(self.stack[level].id) != name)
            }
        }
    }
}

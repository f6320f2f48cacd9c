//! The decision cycle: input, propose, decide, apply, output.
//!
//! The propose and apply phases run *waves* until nothing is left to fire. A wave belongs to the
//! highest state that has work, and has one kind of support.

use polya_base::Progress;

use crate::agent::Agent;
use crate::arena::Handle;
use crate::decide::Impasse;
use crate::host::{Decision, Host};
use crate::limits;
use crate::link::Link;
use crate::memory::{Inst, Pref};
use crate::rule::VALUE;
use crate::stop::{Overrun, Stop};
use crate::symbols::known;

/// How far to run, unless the agent stops first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Length {
    Forever,
    /// The run ends just after the last decision, or where `soar stop-phase` says.
    Decisions(u64),
    Phases(u64),
    /// A phase that has no waves counts as one.
    Elaborations(u64),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Input,
    Propose,
    Decide,
    Apply,
    Output,
}

#[derive(Clone, Copy)]
struct Wave {
    /// 0 if all that is left is to retract for states that are gone.
    level: u16,
    persistent: bool,
}

#[derive(Default)]
pub struct Cycle {
    pub phase: Phase,
    pub decisions: u64,
    pub elaborations: u64,
    pub stop: Option<Stop>,
    pub running: bool,
    /// Set by `soar stop`: the run ends at the first stop phase after this cycle.
    pub finishing: Option<u64>,
    /// The next wave, while a phase is under way.
    wave: Option<Wave>,
    waves_in_phase: u64,
    steps: u64,
    follows_decisions: bool,
}

impl Agent {
    /// [`run`](Self::run), with a host that does not panic.
    pub(crate) fn advance(&mut self, length: Length, host: &mut dyn Host) -> Stop {
        if self.cycle.stop == Some(Stop::Halted) {
            return Stop::Halted;
        }
        // Each further run could add a state, and levels are 16 bits.
        if usize::from(self.stack.depth()) > limits::GOAL_DEPTH {
            return Stop::GoalDepth(limits::GOAL_DEPTH);
        }
        (self.cycle.stop, self.cycle.finishing, self.cycle.running) = (None, None, true);
        self.cycle.follows_decisions = host.follows_decisions();
        self.commit();
        let mut left = match length {
            Length::Forever => u64::MAX,
            Length::Decisions(count) | Length::Phases(count) | Length::Elaborations(count) => count,
        };
        let stop = loop {
            match self.cycle.stop {
                // An interrupt lets the phase finish.
                Some(Stop::Interrupted) if self.cycle.wave.is_some() && left > 0 => {}
                Some(stop) => break stop,
                None if left == 0 => break Stop::Finished,
                None => {}
            }
            if self.observer.on {
                self.observed_step(host);
            } else {
                self.step(host);
            }
            let between_phases = self.cycle.wave.is_none();
            let at_stop = between_phases && self.cycle.phase == self.settings.stop_phase;
            if at_stop
                && self.cycle.finishing.is_some_and(|cycle| {
                    cycle < self.learner.cycles || self.cycle.phase == Phase::Input
                })
            {
                self.request_stop(Stop::Interrupted);
            }
            left -= u64::from(match length {
                Length::Decisions(_) => at_stop,
                Length::Elaborations(_) => true,
                Length::Phases(_) | Length::Forever => between_phases,
            });
        };
        self.cycle.running = false;
        if stop == Stop::Halted && self.settings.reinforcement.on {
            self.note_values();
            self.end_episode();
            self.observe_values();
        }
        if self.commit_files(true, host) { stop } else { Stop::Overrun(Overrun::Storage) }
    }

    /// At a halt every state gets its last reward, and nothing follows.
    fn end_episode(&mut self) {
        self.stack.gather_rewards(&self.memory, &self.symbols, &self.settings.reinforcement);
        for (height, goal) in self.stack.goals.iter_mut().rev().enumerate() {
            std::mem::take(&mut goal.credit).update(
                Some(0.0),
                height > 0,
                &mut self.rules,
                &self.settings.reinforcement,
            );
        }
    }

    /// One wave, or one phase that has none.
    #[inline(always)]
    pub(crate) fn step(&mut self, host: &mut dyn Host) {
        match self.cycle.phase {
            Phase::Input => {
                self.learner.cycles += 1;
                self.learner.chunks_this_cycle = 0;
                host.input(&mut Link(self));
                self.commit();
                self.collect_if_due();
                self.cycle.phase = Phase::Propose;
            }
            Phase::Propose => self.elaborate(Phase::Decide, host),
            Phase::Decide => self.decide(host),
            Phase::Apply => self.elaborate(Phase::Output, host),
            Phase::Output => {
                host.output(&mut Link(self));
                if self.has_memories() {
                    self.memories_after_output(host);
                }
                self.cycle.phase = Phase::Input;
            }
        }
        self.cycle.steps += 1;
        let prefs = self.memory.prefs.len();
        if (self.cycle.steps.is_multiple_of(64) || prefs > 1 << 16)
            && let Err(overrun) = self.check_resources()
        {
            self.request_stop(Stop::Overrun(overrun));
        }
    }

    pub(crate) fn check_budget(&self) -> Result<(), Overrun> {
        // Facts, elements and links take about four times as much again as the preferences.
        let (prefs, insts) = (self.memory.prefs.len(), self.memory.insts.len());
        let held = 5 * prefs * size_of::<Pref>() + insts * size_of::<Inst>();
        self.rete.check(&self.budget)?;
        Ok(self.budget.afford(held + self.rete.bytes())?)
    }

    #[inline(never)]
    fn check_resources(&mut self) -> Result<(), Overrun> {
        self.budget.report(Progress {
            phase: "running",
            done: self.cycle.decisions,
            total: None,
            unit: "decisions",
        });
        self.check_budget()?;
        if self.memory.prefs.len() > limits::PREFERENCES {
            self.collect();
        }
        if self.memory.prefs.len() > limits::PREFERENCES {
            Err(Overrun::Preferences)
        } else {
            Ok(())
        }
    }

    fn elaborate(&mut self, next: Phase, host: &mut dyn Host) {
        let applying = self.cycle.phase == Phase::Apply;
        if self.cycle.wave.is_none() {
            self.cycle.waves_in_phase = 0;
            self.stack.goals.iter_mut().for_each(|goal| goal.interrupted = None);
            self.cycle.wave =
                self.next_wave(Wave { level: 0, persistent: applying }, applying, host);
        }
        if let Some(wave) = self.cycle.wave {
            if self.activation.on {
                self.refer_to_matched();
            }
            self.fire_wave(wave, applying, host);
            self.commit();
            if self.has_memories() {
                self.memories_after_wave(host);
            }
            self.cycle.elaborations += 1;
            self.cycle.waves_in_phase += 1;
            self.cycle.wave = self.next_wave(wave, applying, host);
        }
        if self.cycle.wave.is_none() {
            self.cycle.phase = next;
        }
    }

    /// The highest state from `level` down that has work.
    #[inline(always)]
    fn first_active(&mut self, mut level: u16, applying: bool) -> Option<u16> {
        while let Some(goal) = self.stack.goals.get(usize::from(level) - 1) {
            if !goal.agenda.is_empty()
                && (self.elaborates(level) || applying && self.has_matches(level, true))
            {
                return Some(level);
            }
            level += 1;
        }
        None
    }

    /// None ends the phase: all is quiet, or a decision had to be taken back.
    #[inline(always)]
    fn next_wave(&mut self, last: Wave, applying: bool, host: &mut dyn Host) -> Option<Wave> {
        let active = self.first_active(1, applying);
        if active.is_none() && self.stack.orphans.is_empty() {
            if !last.persistent {
                self.check_decisions(self.stack.depth());
            }
            return None;
        }
        if self.cycle.waves_in_phase >= self.settings.max_elaborations {
            let most = self.settings.max_elaborations;
            self.warn(host, format!("a phase was cut short after {most} waves of firing (`soar max-elaborations N` allows more)"));
            return None;
        }
        let Some(level) = active else { return Some(Wave { level: 0, persistent: false }) };
        let persistent = !self.elaborates(level);
        // Decisions are checked whenever a state's elaborations have run their course.
        let mut settled = 0;
        if level < last.level {
            if last.level <= self.stack.depth() {
                self.stack[last.level].interrupted = Some(last.persistent);
            }
            settled = level;
        } else if last.level != 0 {
            let mut resumed = Some(last.persistent);
            if level > last.level {
                settled = if last.persistent { 0 } else { last.level };
                resumed = self.stack[level].interrupted;
            }
            if persistent && resumed == Some(false) {
                settled = level;
            }
        }
        self.check_decisions(settled).then_some(Wave { level, persistent })
    }

    /// Takes back the highest decision, down to `deepest`, that no longer holds. True if all hold.
    #[inline(always)]
    fn check_decisions(&mut self, deepest: u16) -> bool {
        let mut goals = self.stack.goals.iter().take(usize::from(deepest));
        !goals.any(|goal| self.memory.objects[goal.id].unchecked) || self.recheck(deepest)
    }

    #[inline(never)]
    fn recheck(&mut self, deepest: u16) -> bool {
        let Some(level) = self.decider.inconsistent(deepest, &self.stack, &mut self.memory) else {
            return true;
        };
        self.stack.undecide(level, &mut self.memory);
        self.commit();
        false
    }

    /// Fires at the wave's state, and then at lower ones whatever cannot affect the states above.
    fn fire_wave(&mut self, wave: Wave, applying: bool, host: &mut dyn Host) {
        let mut next = Some(wave.level).filter(|level| (1..=self.stack.depth()).contains(level));
        let top = next;
        let mut barrier = 0;
        while let Some(level) = next {
            let fires = self.has_matches(level, wave.persistent);
            if fires {
                self.fire_all(level, wave.persistent, barrier, host);
            }
            if fires || barrier == 0 {
                barrier = level;
            }
            next = self.first_active(level + 1, applying);
        }
        while let Some(inst) = top.and_then(|level| self.stack[level].agenda.retractions.pop()) {
            self.retract(inst);
        }
        while let Some(inst) = self.stack.orphans.pop() {
            self.retract(inst);
        }
    }

    #[inline(never)]
    fn decide(&mut self, host: &mut dyn Host) {
        self.cycle.decisions += 1;
        let impasse = self.decider.decide(
            &mut self.stack,
            &mut self.memory,
            &mut self.symbols,
            &mut self.rules,
            &self.settings,
        );
        if self.settings.exploration.reduces {
            self.settings.exploration.reduce();
        }
        self.commit();
        self.cycle.phase = Phase::Apply;
        if let Some(impasse) = impasse {
            let no_change = matches!(impasse, Impasse::StateNoChange | Impasse::OperatorNoChange);
            let most = if no_change {
                self.settings.max_goal_depth.min(limits::GOAL_DEPTH)
            } else {
                limits::GOAL_DEPTH
            };
            if usize::from(self.stack.depth()) > most {
                self.request_stop(Stop::GoalDepth(most));
            }
        }
        if self.cycle.follows_decisions {
            self.report_decision(host);
        }
        if self.episodic.on {
            self.memories_after_decision(host);
        }
    }

    fn report_decision(&self, host: &mut dyn Host) {
        let goal = &self.stack[self.stack.depth()];
        if goal.operator.is_some() {
            let operator = self.memory.wmes[goal.operator].element.fields[VALUE];
            let name = self
                .memory
                .values(operator, known::NAME)
                .next()
                .map(|name| self.symbols.plain(name));
            host.decided(Decision::Operator(name.as_deref()));
        } else if let Some(impasse) = goal.impasse {
            host.decided(Decision::Impasse(impasse));
        }
    }
}

//! The decision procedure: select an operator or declare an impasse, and take a decision back once
//! the preferences no longer bear it out.

pub mod dependencies;
mod exploration;
mod reward;
mod semantics;
mod stack;

use fastrand::Rng;

pub use exploration::{Exploration, Policy};
pub use reward::{Credit, Decay, Reinforcement, Tuning};
pub use semantics::{Ballot, Candidate};
pub use stack::{Goal, Stack};

use crate::arena::Handle;
use crate::memory::{Memory, PrefId};
use crate::rule::{Rules, VALUE};
use crate::settings::Settings;
use crate::symbols::{Symbols, Value, known};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Impasse {
    Tie,
    Conflict,
    ConstraintFailure,
    StateNoChange,
    OperatorNoChange,
}

impl Impasse {
    /// The values of `^attribute`, `^impasse` and `^choices`.
    fn symbols(self) -> [Value; 3] {
        match self {
            Self::Tie => [known::OPERATOR, known::TIE, known::MULTIPLE],
            Self::Conflict => [known::OPERATOR, known::CONFLICT, known::MULTIPLE],
            Self::ConstraintFailure => [known::OPERATOR, known::CONSTRAINT_FAILURE, known::NONE],
            Self::StateNoChange => [known::STATE, known::NO_CHANGE, known::NONE],
            Self::OperatorNoChange => [known::OPERATOR, known::NO_CHANGE, known::NONE],
        }
    }
}

impl std::fmt::Display for Impasse {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Tie => "operator tie",
            Self::Conflict => "operator conflict",
            Self::ConstraintFailure => "operator constraint-failure",
            Self::StateNoChange => "state no-change",
            Self::OperatorNoChange => "operator no-change",
        })
    }
}

pub struct Decider {
    pub random: Rng,
    ballot: Ballot,
    /// Of each candidate; and a copy for the exploration policy to work on.
    values: Vec<f64>,
    weights: Vec<f64>,
}

impl Default for Decider {
    fn default() -> Self {
        Self {
            random: Rng::with_seed(1),
            ballot: Ballot::default(),
            values: Vec::new(),
            weights: Vec::new(),
        }
    }
}

impl Decider {
    /// Makes one change to the stack, at the highest state that calls for one. Returns the impasse,
    /// if the change is a new state.
    pub fn decide(
        &mut self,
        stack: &mut Stack,
        memory: &mut Memory,
        symbols: &mut Symbols,
        rules: &mut Rules,
        settings: &Settings,
    ) -> Option<Impasse> {
        for level in 1..=stack.depth() {
            let (state, selected) = (stack[level].id, stack[level].operator.is_some());
            let impasse = if !selected && std::mem::take(&mut memory.objects[state].undecided) {
                let explains = level > 1 && settings.chunking.add_osk;
                let impasse = self.ballot.weigh(memory, state, explains);
                stack[level].reasons.clear();
                stack[level].winner = PrefId::default();
                if impasse.is_none() && !self.ballot.candidates.is_empty() {
                    let winner = self.pick(memory, symbols, rules, settings);
                    if settings.reinforcement.on {
                        stack.gather_rewards(memory, symbols, &settings.reinforcement);
                        let has_substate = level < stack.depth();
                        self.reinforce(
                            winner,
                            &mut stack[level].credit,
                            has_substate,
                            (memory, symbols, rules),
                            &settings.reinforcement,
                        );
                    }
                    self.select(self.ballot.candidates[winner], level, stack, memory);
                    return None;
                }
                impasse.unwrap_or(Impasse::StateNoChange)
            } else if level == stack.depth() {
                self.ballot.candidates.clear();
                if selected { Impasse::OperatorNoChange } else { Impasse::StateNoChange }
            } else {
                continue;
            };
            let is_new = stack.impasse_below(level) != Some(impasse);
            if is_new {
                stack.truncate(level, memory);
                if impasse == Impasse::StateNoChange && settings.wait_on_no_change {
                    return None;
                }
                stack.push(Some(impasse), memory, symbols);
            }
            stack[level + 1].set_items(&self.ballot.candidates, memory, symbols);
            if is_new {
                return Some(impasse);
            }
        }
        None
    }

    /// The index of the winner among the candidates.
    fn pick(
        &mut self,
        memory: &Memory,
        symbols: &Symbols,
        rules: &Rules,
        settings: &Settings,
    ) -> usize {
        let alone = self.ballot.candidates.len() == 1;
        if alone && !settings.reinforcement.on {
            return 0;
        }
        self.values.clear();
        self.values.extend(self.ballot.candidates.iter().map(|candidate| {
            settings
                .exploration
                .value(candidate.numbers(memory, rules, symbols).map(|(number, _)| number))
        }));
        self.weights.clone_from(&self.values);
        if alone { 0 } else { settings.exploration.pick(&mut self.weights, &mut self.random) }
    }

    /// Updates the rules behind the state's last operator, from the value of its next one.
    fn reinforce(
        &self,
        winner: usize,
        credit: &mut Credit,
        has_substate: bool,
        (memory, symbols, rules): (&Memory, &Symbols, &mut Rules),
        settings: &Reinforcement,
    ) {
        let tunable = |index: usize| -> Vec<_> {
            self.ballot.candidates[index]
                .numbers(memory, rules, symbols)
                .filter_map(|(_, rule)| rule)
                .collect()
        };
        let best = (0..self.values.len())
            .fold(0, |best, next| if self.values[next] > self.values[best] { next } else { best });
        let target = if settings.off_policy { best } else { winner };
        let (behind_winner, is_gap) = (tunable(winner), tunable(target).is_empty());
        if !is_gap || !settings.bridges_gaps {
            credit.update(Some(self.values[target]), has_substate, rules, settings);
        }
        if self.values[winner] != self.values[target] {
            credit.cut_traces();
        }
        credit.remember(behind_winner, settings);
    }

    fn select(&mut self, winner: Candidate, level: u16, stack: &mut Stack, memory: &mut Memory) {
        self.ballot.explain_pick(memory, winner);
        stack.truncate(level, memory);
        let goal = &mut stack[level];
        goal.reasons.append(&mut self.ballot.reasons);
        goal.winner = memory.wmes[memory.facts[winner.fact].wme].pref;
        goal.operator = memory.add(goal.id, known::OPERATOR, winner.value, goal.winner);
    }

    /// The highest state, down to `deepest`, whose decision its preferences no longer bear out.
    pub fn inconsistent(
        &mut self,
        deepest: u16,
        stack: &Stack,
        memory: &mut Memory,
    ) -> Option<u16> {
        (1..deepest + 1).find(|&level| {
            let goal = &stack[level];
            let decided = goal.operator.is_some() || level < stack.depth();
            if !decided || !std::mem::take(&mut memory.objects[goal.id].unchecked) {
                return false;
            }
            let impasse = self.ballot.weigh(memory, goal.id, false);
            let Some(operator) = goal.operator.some() else {
                return memory.objects[goal.id].undecided && impasse != stack.impasse_below(level);
            };
            let operator = memory.wmes[operator].element.fields[VALUE];
            impasse.is_some()
                || self.ballot.candidates.iter().all(|candidate| candidate.value != operator)
        })
    }
}

//! Reinforcement learning: the numeric preferences of rules are tuned towards the reward that
//! follows from selecting their operators, by Sarsa or Q-learning with eligibility traces.

use crate::memory::Memory;
use crate::rule::{RuleRef, Rules};
use crate::symbols::{Id, Symbols, known};

/// How the learning rate falls as a rule is updated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decay {
    None,
    Exponential,
    Logarithmic,
}

pub struct Reinforcement {
    pub on: bool,
    pub learning_rate: f64,
    pub discount_rate: f64,
    pub trace_decay: f64,
    pub trace_tolerance: f64,
    /// Q-learning, not Sarsa.
    pub off_policy: bool,
    pub decay: Decay,
    /// Credit passes over decisions whose operator has no tunable rule.
    pub bridges_gaps: bool,
    pub discounts_gaps: bool,
    /// Decisions in a substate count as time for the operator above it.
    pub discounts_substates: bool,
}

impl Default for Reinforcement {
    fn default() -> Self {
        Self {
            on: false,
            learning_rate: 0.3,
            discount_rate: 0.9,
            trace_decay: 0.0,
            trace_tolerance: 0.001,
            off_policy: false,
            decay: Decay::None,
            bridges_gaps: true,
            discounts_gaps: true,
            discounts_substates: false,
        }
    }
}

/// A rule's value, in two parts: the reward expected at once, and that expected later.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tuning {
    pub immediate: f64,
    pub future: f64,
    pub updates: u64,
}

impl Tuning {
    pub fn value(self) -> f64 {
        self.immediate + self.future
    }
}

/// What one state owes to the rules behind its last operator.
#[derive(Default)]
pub struct Credit {
    pub reward_link: Id,
    rules: Vec<RuleRef>,
    traces: Vec<(RuleRef, f64)>,
    reward: f64,
    /// Decisions since then: in this state, and in those below it.
    gap: i32,
    below: i32,
}

impl Credit {
    pub fn new(reward_link: Id) -> Self {
        Self { reward_link, ..Self::default() }
    }

    pub fn is_owed(&self) -> bool {
        !self.rules.is_empty()
    }

    fn discount(&self, steps: i32, settings: &Reinforcement) -> f64 {
        let gap = if settings.discounts_gaps { self.gap } else { 0 };
        settings.discount_rate.powi(steps.saturating_add(self.below).saturating_add(gap))
    }

    /// Adds what is on the reward link.
    pub fn gather(
        &mut self,
        has_substate: bool,
        memory: &Memory,
        symbols: &Symbols,
        settings: &Reinforcement,
    ) {
        if self.is_owed() {
            let rewards = memory.values(self.reward_link.into(), known::REWARD);
            let values = rewards.flat_map(|reward| memory.values(reward, known::VALUE));
            self.reward += values.filter_map(|value| symbols.as_float(value)).sum::<f64>()
                * self.discount(0, settings);
            self.below =
                self.below.saturating_add(i32::from(has_substate && settings.discounts_substates));
        }
    }

    /// Pays the rules. `next` is the value of what follows, or `None` if the state has just gone.
    /// As in Soar, they earn nothing new while the state has a substate.
    pub fn update(
        &mut self,
        next: Option<f64>,
        has_substate: bool,
        rules: &mut Rules,
        settings: &Reinforcement,
    ) {
        let discount = self.discount(1, settings);
        let reward = std::mem::take(&mut self.reward);
        (self.gap, self.below) = (0, 0);
        self.rules.retain(|&rule| rules.tuning(rule).is_some());
        if !self.is_owed() {
            return;
        }
        self.traces.retain_mut(|(_, trace)| {
            *trace *= settings.trace_decay * discount;
            *trace >= settings.trace_tolerance
        });
        let share = if has_substate { 0.0 } else { 1.0 / self.rules.len() as f64 };
        let (mut immediate_error, mut future_error) = (reward, discount * next.unwrap_or(0.0));
        for &rule in &self.rules {
            let tuning = rules.tuning(rule).unwrap_or_default();
            immediate_error -= tuning.immediate;
            future_error -= tuning.future;
            match self.traces.iter_mut().find(|(traced, _)| *traced == rule) {
                Some((_, trace)) => *trace += share,
                None => self.traces.push((rule, share)),
            }
        }
        for &(rule, trace) in &self.traces {
            let Some(mut tuning) = rules.tuning(rule) else { continue };
            tuning.updates += 1;
            let rate = match settings.decay {
                Decay::None => settings.learning_rate,
                Decay::Exponential => 1.0 / tuning.updates as f64,
                Decay::Logarithmic => 1.0 / ((tuning.updates as f64).ln() + 1.0),
            };
            tuning.immediate += rate * trace * immediate_error;
            tuning.future += next.map_or(0.0, |_| rate * trace * future_error);
            rules[rule.id].tuning = Some(tuning);
        }
    }

    /// After an exploring move, Q-learning cannot credit what came before it.
    pub fn cut_traces(&mut self) {
        self.traces.clear();
    }

    /// Notes the tunable rules behind the operator that has just been selected.
    pub fn remember(&mut self, rules: Vec<RuleRef>, settings: &Reinforcement) {
        if rules.is_empty() && settings.bridges_gaps {
            self.gap = self.gap.saturating_add(i32::from(self.is_owed()));
        } else {
            self.rules = rules;
        }
    }
}

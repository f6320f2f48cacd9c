//! The additive subgoaling heuristic, and its relaxed plan with repetitions (Scala, Saetti, Serina
//! and Gerevini 2020). Every step counts as 1.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use polya_base::Limit;
use polya_task::Verdict;

use super::rules::{NO_OPERATOR, Subgoal};
use super::subgoals::Subgoals;
use crate::heuristic::{Heuristic, Node};
use crate::meter::Meter;
use crate::walk::{Move, Walker};

/// Estimates are in these parts of a step, as a step may be worth less than a whole one.
const PARTS: f64 = 8.0;
/// Sums are capped here, so that they stay finite and convert exactly.
const HUGE: f64 = 1e11;
/// The most steps in one leap.
const LONGEST_LEAP: usize = 1 << 14;
const NO_RULE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub enum Measure {
    /// The sum of the costs of the goal's parts.
    Sum,
    /// The length of the relaxed plan.
    Plan,
}

pub struct Additive<'p> {
    subgoals: Subgoals<'p>,
    measure: Measure,
    /// A leap ends after this many further relaxed plans that led to no better state.
    patience: usize,
    costs: Vec<f64>,
    /// For each subgoal, its best rule, and how often that must be repeated.
    supporters: Vec<(u32, f64)>,
    /// For each rule, the conditions that it still waits for, and the cost of the others.
    waiting: Vec<(u32, f64)>,
    open: BinaryHeap<Reverse<(u64, Subgoal)>>,
    /// The operators of the relaxed plan, each with the cost of getting to it.
    plan: Vec<(f64, u32)>,
    repeats: Vec<f64>,
    pending: Vec<Subgoal>,
    preferred: Vec<Move>,
    /// The estimate last given.
    last: i64,
}

impl<'p> Additive<'p> {
    pub fn new(subgoals: Subgoals<'p>, measure: Measure, patience: usize) -> Self {
        Additive {
            measure,
            patience,
            costs: vec![0.0; subgoals.len()],
            supporters: vec![(NO_RULE, 0.0); subgoals.len()],
            waiting: Vec::new(),
            open: BinaryHeap::new(),
            plan: Vec::new(),
            repeats: vec![0.0; subgoals.problem.form.operators.len()],
            pending: Vec::new(),
            preferred: Vec::new(),
            last: 0,
            subgoals,
        }
    }

    /// Works out costs, cheapest first, up to the goal's.
    fn explore(&mut self) -> Option<f64> {
        let Additive { subgoals, costs, supporters, waiting, open, .. } = self;
        costs.fill(f64::INFINITY);
        waiting.clear();
        waiting.extend(subgoals.counts.iter().map(|&count| (count, 0.0)));
        open.clear();
        for &subgoal in &subgoals.holding {
            (costs[subgoal as usize], supporters[subgoal as usize].0) = (0.0, NO_RULE);
        }
        let mut fire = |rule: u32, before: f64, costs: &mut [f64], open: &mut BinaryHeap<_>| {
            let price = f64::from(u8::from(subgoals.operators[rule as usize] != NO_OPERATOR));
            for &gain in &subgoals.gains[rule as usize] {
                let at = gain.subgoal as usize;
                if before + price < costs[at] {
                    let steps = subgoals.likely_steps(gain).min(HUGE);
                    let cost = (before + price * steps).min(HUGE);
                    if cost < costs[at] {
                        (costs[at], supporters[at]) = (cost, (rule, steps));
                        open.push(Reverse((cost.to_bits(), gain.subgoal)));
                    }
                }
            }
        };
        subgoals.free.iter().for_each(|&rule| fire(rule, 0.0, costs, open));
        let mut holding = subgoals.holding.iter().map(|&subgoal| Reverse((0, subgoal)));
        loop {
            let Reverse((bits, subgoal)) = holding.next().or_else(|| open.pop())?;
            let cost = f64::from_bits(bits);
            if subgoal == subgoals.goal {
                return Some(cost);
            } else if cost > costs[subgoal as usize] {
                continue;
            }
            for &rule in &subgoals.users[subgoal as usize] {
                let (unmet, sum) = &mut waiting[rule as usize];
                (*unmet, *sum) = (*unmet - 1, *sum + cost);
                if *unmet == 0 {
                    fire(rule, *sum, costs, open);
                }
            }
        }
    }

    /// Collects the relaxed plan, and gives its length.
    fn extract(&mut self) -> f64 {
        self.plan.drain(..).for_each(|(_, operator)| self.repeats[operator as usize] = 0.0);
        self.preferred.clear();
        self.pending.push(self.subgoals.goal);
        while let Some(subgoal) = self.pending.pop() {
            let (rule, steps) = self.supporters[subgoal as usize];
            self.supporters[subgoal as usize].0 = NO_RULE;
            let Some(&operator) = self.subgoals.operators.get(rule as usize) else { continue };
            self.pending.extend(&self.subgoals.conditions[rule as usize]);
            let Some(repeats) = self.repeats.get_mut(operator as usize) else { continue };
            let before = self.waiting[rule as usize].1;
            self.plan.extend((*repeats == 0.0).then_some((before, operator)));
            *repeats = repeats.max(steps);
            let step = self.subgoals.problem.move_of(operator as usize);
            self.preferred.extend((before == 0.0).then_some(step));
        }
        self.plan.iter().map(|step| self.repeats[step.1 as usize]).sum::<f64>().min(HUGE)
    }

    /// Goes through the relaxed plan, nearest operators first, for as long as any of it applies.
    fn carry_out(
        &mut self,
        walker: &mut dyn Walker,
        state: &mut Vec<u64>,
        moves: &mut Vec<Move>,
        meter: &mut Meter,
    ) -> Result<i64, Limit> {
        self.plan.sort_by(|a, b| a.0.total_cmp(&b.0));
        let step = |&(_, operator): &(f64, u32)| {
            let repeats = self.repeats[operator as usize].ceil() as usize;
            (self.subgoals.problem.move_of(operator as usize), repeats)
        };
        let mut left: Vec<(Move, usize)> = self.plan.iter().map(step).collect();
        let (mut cost, mut next) = (0i64, state.clone());
        loop {
            let made = moves.len();
            for (step, repeats) in &mut left {
                while *repeats > 0
                    && moves.len() < LONGEST_LEAP
                    && let Some(price) = walker.attempt(state, *step, &mut next)
                {
                    std::mem::swap(state, &mut next);
                    moves.push(*step);
                    (*repeats, cost) = (*repeats - 1, cost.saturating_add(price));
                }
                meter.spend(walker.effort())?;
            }
            if moves.len() == made {
                return Ok(cost);
            }
        }
    }
}

impl Heuristic for Additive<'_> {
    fn estimate(&mut self, node: Node<'_>, meter: &mut Meter) -> Option<i64> {
        meter.add(40 + self.subgoals.size);
        self.subgoals.read(node);
        let (sum, length) = (self.explore()?, self.extract());
        let estimate = if let Measure::Sum = self.measure { sum } else { length };
        self.last = (estimate * PARTS).round() as i64;
        Some(self.last)
    }

    fn preferred(&self) -> &[Move] {
        &self.preferred
    }

    /// Carries out one relaxed plan after another, and stops at the best state on the way.
    fn follow(
        &mut self,
        walker: &mut dyn Walker,
        state: &mut Vec<u64>,
        meter: &mut Meter,
    ) -> Result<(Vec<Move>, i64), Limit> {
        let (mut moves, mut lowest, mut here) = (Vec::new(), self.last, state.clone());
        let mut cost = self.carry_out(walker, &mut here, &mut moves, meter)?;
        let (mut kept, mut made, mut idle) = ((moves.len(), cost), 0, 0);
        state.clone_from(&here);
        while moves.len() > made
            && idle < self.patience
            && let Ok(verdict) = walker.visit(&here)
        {
            let estimate = match verdict {
                Verdict::Goal => Some(-1),
                _ => self.estimate(Node::alone(&here, walker.values()), meter),
            };
            let Some(estimate) = estimate else { break };
            (made, idle) = (moves.len(), idle + 1);
            if estimate < lowest {
                (lowest, kept, idle) = (estimate, (made, cost), 0);
                state.clone_from(&here);
            }
            if estimate >= 0 {
                cost = cost.saturating_add(self.carry_out(walker, &mut here, &mut moves, meter)?);
            }
        }
        moves.truncate(kept.0);
        Ok((moves, kept.1))
    }
}

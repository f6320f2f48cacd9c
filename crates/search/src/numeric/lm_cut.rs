//! LM-cut for numeric tasks (Kuroiwa, Shleyfman, Piacentini, Castro and Beck 2021).
//!
//! A cut holds operators, each with how often it alone would have to be repeated. Any plan makes a
//! mix of them that adds up to one whole, so the least price of a whole is a bound; each operator
//! is then charged its part of that.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use polya_task::Lists;

use super::rules::{Gain, Implied, Subgoal};
use super::subgoals::Subgoals;
use crate::heuristic::{Heuristic, Node};
use crate::informed::Bound;
use crate::meter::Meter;
use crate::problem::Problem;

/// The supporter of a rule without conditions.
const START: Subgoal = Subgoal::MAX;
/// Far more than the relative error that rounding can build up.
const SLACK: f64 = 1e-9;
/// The most work for one state. Stopping early only weakens the bound.
const MOST_WORK: usize = 1 << 21;

pub struct NumericCuts<'p> {
    subgoals: Subgoals<'p>,
    /// For each subgoal, the rules that move towards it.
    achievers: Lists<(u32, Gain)>,
    /// What is left of each operator's cost.
    prices: Vec<f64>,
    costs: Vec<f64>,
    unmet: Vec<u32>,
    /// For each rule, its dearest condition.
    supporters: Vec<Subgoal>,
    open: BinaryHeap<Reverse<(u64, Subgoal)>>,
    in_zone: Vec<bool>,
    zone: Vec<Subgoal>,
    /// Operators, with their repetitions.
    cut: Vec<(u32, f64)>,
}

impl<'p> NumericCuts<'p> {
    pub fn new(problem: &'p Problem) -> Self {
        let subgoals = Subgoals::new(problem, Implied::Everywhere);
        let (count, rules) = (subgoals.len(), subgoals.operators.len());
        let achievers = Lists::new(count, || {
            (0..rules).flat_map(|rule| {
                subgoals.gains[rule]
                    .iter()
                    .map(move |&gain| (gain.subgoal as usize, (rule as u32, gain)))
            })
        });
        NumericCuts {
            subgoals,
            achievers,
            prices: Vec::new(),
            costs: vec![0.0; count],
            unmet: Vec::new(),
            supporters: vec![START; rules],
            open: BinaryHeap::new(),
            in_zone: vec![false; count],
            zone: Vec::new(),
            cut: Vec::new(),
        }
    }

    fn price(&self, rule: u32) -> f64 {
        self.prices.get(self.subgoals.operators[rule as usize] as usize).copied().unwrap_or(0.0)
    }

    #[inline]
    fn fire(&mut self, rule: u32, before: f64) {
        let price = self.price(rule);
        for &gain in &self.subgoals.gains[rule as usize] {
            let known = &mut self.costs[gain.subgoal as usize];
            if before + price < *known {
                let cost = before + price * self.subgoals.least_steps(gain);
                if cost < *known {
                    *known = cost;
                    self.open.push(Reverse((cost.to_bits(), gain.subgoal)));
                }
            }
        }
    }

    /// Finds every rule's supporter, and gives the cost of the goal.
    fn explore(&mut self) -> f64 {
        self.costs.fill(f64::INFINITY);
        self.unmet.clone_from(&self.subgoals.counts);
        self.subgoals.holding.iter().for_each(|&subgoal| self.costs[subgoal as usize] = 0.0);
        (0..self.subgoals.free.len()).for_each(|at| self.fire(self.subgoals.free[at], 0.0));
        for next in 0.. {
            let holding = self.subgoals.holding.get(next).map(|&subgoal| Reverse((0, subgoal)));
            let Some(Reverse((bits, subgoal))) = holding.or_else(|| self.open.pop()) else { break };
            if f64::from_bits(bits) > self.costs[subgoal as usize] {
                continue;
            }
            for at in 0..self.subgoals.users[subgoal as usize].len() {
                let rule = self.subgoals.users[subgoal as usize][at];
                self.unmet[rule as usize] -= 1;
                if self.unmet[rule as usize] == 0 {
                    self.supporters[rule as usize] = subgoal;
                    self.fire(rule, f64::from_bits(bits));
                }
            }
        }
        self.costs[self.subgoals.goal as usize]
    }

    /// Finds the operators that lead into the zone from which the goal is free.
    fn find_cut(&mut self) {
        self.zone.drain(..).for_each(|subgoal| self.in_zone[subgoal as usize] = false);
        self.zone.push(self.subgoals.goal);
        let reached = |achiever: &&(u32, Gain)| self.unmet[achiever.0 as usize] == 0;
        for next in 0.. {
            let Some(&subgoal) = self.zone.get(next) else { break };
            for &(rule, _) in self.achievers[subgoal as usize].iter().filter(reached) {
                let supporter = self.supporters[rule as usize];
                if self.price(rule) == 0.0
                    && !std::mem::replace(&mut self.in_zone[supporter as usize], true)
                {
                    self.zone.push(supporter);
                }
            }
        }
        self.cut.clear();
        for &subgoal in &self.zone {
            for &(rule, gain) in self.achievers[subgoal as usize].iter().filter(reached) {
                if self.in_zone.get(self.supporters[rule as usize] as usize) != Some(&true) {
                    let operator = self.subgoals.operators[rule as usize];
                    self.cut.push((operator, self.subgoals.least_steps(gain)));
                }
            }
        }
        self.cut.sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        self.cut.dedup_by_key(|member| member.0);
    }
}

impl Heuristic for NumericCuts<'_> {
    fn estimate(&mut self, node: Node<'_>, meter: &mut Meter) -> Option<i64> {
        self.subgoals.read(node);
        self.prices.clear();
        self.prices.extend(self.subgoals.problem.form.operators.iter().map(|o| o.cost as f64));
        let mut bound = 0.0;
        for _ in 0..=MOST_WORK / self.subgoals.size {
            meter.add(30 + self.subgoals.size);
            match self.explore() {
                f64::INFINITY => return None,
                0.0 => break,
                _ => self.find_cut(),
            }
            let whole = |&(operator, steps): &(u32, f64)| self.prices[operator as usize] * steps;
            let least = self.cut.iter().map(whole).reduce(f64::min).unwrap_or(0.0);
            for &(operator, steps) in &self.cut {
                let price = &mut self.prices[operator as usize];
                let rest = *price - least / steps;
                *price = if rest > *price * SLACK { rest } else { 0.0 };
            }
            bound += least;
        }
        Some((bound * (1.0 - SLACK)).ceil().min(1e18) as i64)
    }
}

impl Bound for NumericCuts<'_> {}

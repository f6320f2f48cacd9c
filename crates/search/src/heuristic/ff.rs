//! The FF heuristic (Hoffmann and Nebel 2001): the size of a relaxed plan, whose steps are the
//! cheapest achievers by the additive heuristic.

use super::{Heuristic, Node, Relaxation, RuleId};
use crate::lists::Lists;
use crate::meter::Meter;
use crate::problem::{Atom, Problem};
use crate::radix_heap::RadixHeap;
use crate::walk::Move;

const UNREACHED: u32 = u32::MAX;
/// Sums stop growing here.
const DEAREST: u32 = 1 << 30;

#[derive(Clone, Copy, PartialEq)]
pub enum Weights {
    /// Every move counts 1, which finds a plan soonest.
    Steps,
    /// Its cost plus 1, so that free moves count too.
    Costs,
}

/// One atom of a rule's head.
#[derive(Clone, Copy, Default)]
struct Arc {
    head: Atom,
    rule: RuleId,
    weight: u32,
}

#[derive(Clone, Copy)]
struct Counter {
    sum: u32,
    lacking: u32,
}

pub struct Ff<'p> {
    problem: &'p Problem,
    relaxation: &'p Relaxation,
    weights: Weights,
    /// For each atom, the heads of the rules whose whole body it is: they need no counter.
    direct: Lists<Arc>,
    /// For each atom, the counters of the other rules that use it. Rules with one body share one.
    watchers: Lists<u32>,
    fresh: Vec<Counter>,
    counters: Vec<Counter>,
    fires: Lists<Arc>,
    costs: Vec<u32>,
    supporters: Vec<RuleId>,
    queue: RadixHeap<Atom>,
    subgoals: Vec<Atom>,
    is_subgoal: Vec<bool>,
    plan: Vec<Move>,
    in_plan: Vec<bool>,
}

impl Weights {
    fn of(self, relaxation: &Relaxation, rule: RuleId) -> u32 {
        relaxation.owner(rule).map_or(0, |owner| match self {
            Weights::Steps => 1,
            Weights::Costs => relaxation.costs[owner.index()].min(1 << 24) + 1,
        })
    }
}

impl<'p> Ff<'p> {
    pub fn new(problem: &'p Problem, weights: Weights) -> Self {
        let relaxation = problem.relaxation();
        let rules = || (0..relaxation.owners.len()).map(RuleId::new);
        let arcs = |rule: RuleId| {
            let weight = weights.of(relaxation, rule);
            relaxation.heads[rule.index()].iter().map(move |&head| Arc { head, rule, weight })
        };
        let direct = Lists::grouped(relaxation.atoms(), |lists| {
            for rule in rules() {
                if let [atom] = relaxation.body(rule) {
                    arcs(rule).for_each(|arc| lists.put(atom.index(), arc));
                }
            }
        });
        let mut longer: Vec<RuleId> =
            rules().filter(|&rule| relaxation.body(rule).len() > 1).collect();
        longer.sort_by_key(|&rule| relaxation.body(rule));
        let groups: Vec<&[RuleId]> =
            longer.chunk_by(|&a, &b| relaxation.body(a) == relaxation.body(b)).collect();
        let bodies = || groups.iter().map(|group| relaxation.body(group[0]));
        let watchers = Lists::grouped(relaxation.atoms(), |lists| {
            for (counter, body) in bodies().enumerate() {
                body.iter().for_each(|atom| lists.put(atom.index(), counter as u32));
            }
        });
        Ff {
            problem,
            relaxation,
            weights,
            direct,
            watchers,
            fresh: bodies().map(|body| Counter { sum: 0, lacking: body.len() as u32 }).collect(),
            counters: Vec::new(),
            fires: groups.iter().map(|group| group.iter().flat_map(|&rule| arcs(rule))).collect(),
            costs: vec![UNREACHED; relaxation.atoms()],
            supporters: vec![RuleId(0); relaxation.atoms()],
            queue: RadixHeap::default(),
            subgoals: Vec::new(),
            is_subgoal: vec![false; relaxation.atoms()],
            plan: Vec::new(),
            in_plan: vec![false; relaxation.costs.len()],
        }
    }

    /// Finds additive costs: of all atoms, or at least of those that the goal needs.
    pub fn explore(&mut self, values: &[u32], all: bool, meter: &mut Meter) {
        self.counters.clone_from(&self.fresh);
        self.costs.fill(UNREACHED);
        self.queue.clear();
        let (costs, supporters) = (&mut self.costs[..], &mut self.supporters[..]);
        let (counters, queue) = (&mut self.counters[..], &mut self.queue);
        for atom in self.relaxation.seeds(self.problem, values) {
            costs[atom.index()] = 0;
            if !self.relaxation.users[atom.index()].is_empty() {
                queue.push(0, atom);
            }
        }
        let mut ticks = 20 + values.len() + (counters.len() + costs.len()) / 16;
        while let Some((cost, atom)) = queue.pop() {
            if costs[atom.index()] < cost {
                continue;
            }
            let mut fire = |arcs: &[Arc], cost: u32| {
                for arc in arcs {
                    let cost = cost.min(DEAREST) + arc.weight;
                    if cost < costs[arc.head.index()] {
                        let cost = cost.min(DEAREST);
                        if cost < costs[arc.head.index()] {
                            (costs[arc.head.index()], supporters[arc.head.index()]) =
                                (cost, arc.rule);
                            queue.push(cost, arc.head);
                        }
                    }
                }
                arcs.len() / 2
            };
            ticks += 5 + fire(&self.direct[atom.index()], cost);
            let watchers = &self.watchers[atom.index()];
            for &at in watchers {
                let counter = &mut counters[at as usize];
                counter.sum = counter.sum.saturating_add(cost);
                counter.lacking -= 1;
                if counter.lacking == 0 {
                    ticks += 1 + fire(&self.fires[at as usize], counter.sum);
                }
            }
            ticks += watchers.len() / 2;
            if !all && costs[self.relaxation.goal.index()] != UNREACHED {
                break;
            }
        }
        meter.add(ticks);
    }

    /// The additive cost of an atom in the state last explored.
    pub fn cost(&self, atom: Atom) -> Option<u32> {
        Some(self.costs[atom.index()]).filter(|&cost| cost != UNREACHED)
    }

    /// The atoms that the last relaxed plan achieves, each with its rule.
    pub fn subgoals(&self) -> impl ExactSizeIterator<Item = (Atom, RuleId)> + '_ {
        self.subgoals.iter().map(|&atom| (atom, self.supporters[atom.index()]))
    }
}

impl Heuristic for Ff<'_> {
    fn estimate(&mut self, node: Node<'_>, meter: &mut Meter) -> Option<i64> {
        let relaxation = self.relaxation;
        self.subgoals.drain(..).for_each(|atom| self.is_subgoal[atom.index()] = false);
        self.plan.drain(..).for_each(|step| self.in_plan[step.index()] = false);
        self.explore(node.values, false, meter);
        self.cost(relaxation.goal)?;
        self.subgoals.push(relaxation.goal);
        let (mut next, mut total) = (0, 0);
        while let Some(&atom) = self.subgoals.get(next) {
            next += 1;
            let rule = self.supporters[atom.index()];
            if let Some(step) = relaxation.owner(rule)
                && !std::mem::replace(&mut self.in_plan[step.index()], true)
            {
                self.plan.push(step);
                total += i64::from(self.weights.of(relaxation, rule));
            }
            for &atom in relaxation.body(rule) {
                if self.costs[atom.index()] > 0
                    && !std::mem::replace(&mut self.is_subgoal[atom.index()], true)
                {
                    self.subgoals.push(atom);
                }
            }
        }
        meter.add(5 * next);
        Some(total)
    }

    fn preferred(&self) -> &[Move] {
        &self.plan
    }

    fn bytes(&self) -> usize {
        self.direct.bytes() + self.watchers.bytes() + self.fires.bytes() + 16 * self.fresh.len()
    }
}

//! The FF heuristic (Hoffmann and Nebel 2001): the size of a relaxed plan, whose steps are the
//! cheapest achievers by the additive heuristic.

use super::additive::Additive;
use super::{Heuristic, Node, Relaxation, RuleId};
use crate::meter::Meter;
use crate::problem::{Atom, Problem};
use crate::walk::Move;

#[derive(Clone, Copy, PartialEq)]
pub enum Weights {
    /// Every move counts 1, which finds a plan soonest.
    Steps,
    /// Its cost plus 1, so that free moves count too.
    Costs,
}

pub struct Ff<'p> {
    problem: &'p Problem,
    relaxation: &'p Relaxation,
    weights: Weights,
    additive: Additive,
    subgoals: Vec<(Atom, RuleId)>,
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
        Ff {
            problem,
            relaxation,
            weights,
            additive: Additive::new(relaxation, |rule| weights.of(relaxation, rule)),
            subgoals: Vec::new(),
            is_subgoal: vec![false; relaxation.atoms()],
            plan: Vec::new(),
            in_plan: vec![false; relaxation.costs.len()],
        }
    }

    /// Finds additive costs: of all atoms, or at least of those that `target` needs.
    pub fn explore(&mut self, values: &[u32], target: Option<Atom>, meter: &mut Meter) {
        self.additive.explore(self.relaxation.seeds(self.problem, values), target, meter);
    }

    /// The additive cost of an atom in the state last explored.
    pub fn cost(&self, atom: Atom) -> Option<u32> {
        self.additive.cost(atom)
    }

    /// The atoms that the last relaxed plan achieves, each with its rule; first the goal atom.
    pub fn subgoals(&self) -> impl ExactSizeIterator<Item = (Atom, RuleId)> + '_ {
        self.subgoals.iter().copied()
    }

    /// For an axiom that needs one atom of a state variable, that atom's cost and how many
    /// rules it obstructs. Of the ways to make `x != v` hold, this finds the most harmless.
    pub fn difficulty(&self, rule: RuleId) -> Option<(u32, usize)> {
        let (None, &[atom]) = (self.relaxation.owner(rule), self.relaxation.body(rule)) else {
            return None;
        };
        let stored = self.problem.atoms.before(self.problem.form.state_variables());
        let cost = self.cost(atom).filter(|&cost| cost > 0 && atom.index() < stored)?;
        Some((cost, self.relaxation.obstructs[atom.index()]))
    }

    fn supporter(&self, atom: Atom) -> RuleId {
        let first = self.additive.supporter(atom);
        if self.difficulty(first).is_none() {
            return first;
        }
        let rules = self.relaxation.achievers[atom.index()].iter();
        rules
            .filter_map(|&rule| Some((self.difficulty(rule)?, rule)))
            .min()
            .map_or(first, |best| best.1)
    }

    /// Makes a relaxed plan for `target`, which does not hold, and gives its size.
    pub fn plan_for(&mut self, target: Atom, values: &[u32], meter: &mut Meter) -> Option<i64> {
        let relaxation = self.relaxation;
        self.subgoals.drain(..).for_each(|(atom, _)| self.is_subgoal[atom.index()] = false);
        self.plan.drain(..).for_each(|step| self.in_plan[step.index()] = false);
        self.explore(values, Some(target), meter);
        self.cost(target)?;
        self.subgoals.push((target, self.supporter(target)));
        let (mut next, mut total) = (0, 0);
        while let Some(&(_, rule)) = self.subgoals.get(next) {
            next += 1;
            if let Some(step) = relaxation.owner(rule)
                && !std::mem::replace(&mut self.in_plan[step.index()], true)
            {
                self.plan.push(step);
                total += i64::from(self.weights.of(relaxation, rule));
            }
            for &atom in relaxation.body(rule) {
                if self.cost(atom) > Some(0)
                    && !std::mem::replace(&mut self.is_subgoal[atom.index()], true)
                {
                    self.subgoals.push((atom, self.supporter(atom)));
                }
            }
        }
        meter.add(5 * next);
        Some(total)
    }
}

impl Heuristic for Ff<'_> {
    fn estimate(&mut self, node: Node<'_>, meter: &mut Meter) -> Option<i64> {
        self.plan_for(self.relaxation.goal, node.values, meter)
    }

    fn preferred(&self) -> &[Move] {
        &self.plan
    }

    fn bytes(&self) -> usize {
        self.additive.bytes()
    }
}

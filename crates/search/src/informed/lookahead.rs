//! Carries out as much of a relaxed plan as is possible in earnest (after Vidal 2004).
//!
//! Any move that achieves a subgoal of the plan will do, which repairs the plan on the way.

use polya_base::Limit;
use polya_task::form::Fact;
use polya_task::{Lists, Verdict};

use crate::heuristic::{Ff, Relaxation, RuleId};
use crate::meter::Meter;
use crate::problem::{Atom, Problem};
use crate::walk::{Move, Walker};

pub struct Lookahead<'p> {
    problem: &'p Problem,
    relaxation: &'p Relaxation,
    rules_of: Lists<RuleId>,
    /// For each subgoal not yet achieved, the rule that the plan has for it.
    wanted: Vec<Option<RuleId>>,
    /// For each atom, how many of those rules need it.
    relied_on: Vec<u32>,
    is_goal: Vec<bool>,
}

/// Lower is better: whether it undoes what another step needs, whether it departs from the plan,
/// and how late its subgoal comes.
type Merit = (bool, bool, u32);

impl<'p> Lookahead<'p> {
    pub fn new(problem: &'p Problem) -> Self {
        let relaxation = problem.relaxation();
        let mut is_goal = vec![false; relaxation.atoms()];
        relaxation.goals().iter().for_each(|atom| is_goal[atom.index()] = true);
        Lookahead {
            problem,
            relaxation,
            rules_of: relaxation.rules_of_moves(),
            wanted: vec![None; relaxation.atoms()],
            relied_on: vec![0; relaxation.atoms()],
            is_goal,
        }
    }

    #[inline]
    fn holds(&self, atom: Atom, values: &[u32]) -> bool {
        atom == self.relaxation.truth || {
            let fact = self.problem.atoms.fact(atom);
            values[fact.var.index()] == fact.value
        }
    }

    /// Atoms that hold, and that a move is sure to make false.
    fn undone(&self, step: Move, values: &[u32]) -> impl Iterator<Item = Atom> + Clone {
        let effects = self.problem.operator_of(step).effects.iter();
        effects.filter(|effect| effect.conditions.is_empty()).flat_map(move |effect| {
            let (atoms, old) = (
                &self.problem.atoms,
                Fact { value: values[effect.fact.var.index()], ..effect.fact },
            );
            let derived = self.relaxation.rules_out[atoms.of(effect.fact).index()].iter().copied();
            derived
                .filter(move |&atom| self.holds(atom, values))
                .chain((old != effect.fact).then(|| atoms.of(old)))
        })
    }

    /// How good a move is, if it achieves a subgoal that is still needed.
    fn merit(&self, step: Move, ff: &Ff<'_>, values: &[u32]) -> Option<Merit> {
        let relaxation = self.relaxation;
        let rules = if step < relaxation.free { &self.rules_of[step.index()] } else { &[] };
        let mut best = None;
        for &rule in rules {
            let (body, heads) = (relaxation.body(rule), &relaxation.heads[rule.index()]);
            let useful = |head: &&Atom| {
                self.wanted[head.index()].is_some() && self.relied_on[head.index()] > 0
            };
            let Some(&subgoal) = heads.iter().find(useful) else { continue };
            if !body.iter().all(|&atom| self.holds(atom, values)) {
                continue;
            }
            let planned = self.wanted[subgoal.index()] == Some(rule);
            let own =
                heads.iter().filter(|head| self.wanted[head.index()] == Some(rule)).count() as u32;
            let undone = self.undone(step, values);
            if !planned && undone.clone().any(|atom| self.is_goal[atom.index()]) {
                continue;
            }
            let harms = undone.clone().any(|atom| {
                self.relied_on[atom.index()] > if body.contains(&atom) { own } else { 0 }
            });
            let merit = Some((harms, !planned, ff.cost(subgoal).unwrap_or(0)));
            best = best.min(merit).or(best).or(merit);
        }
        best
    }

    /// From `state`, which `ff` has just estimated: the moves and their cost. It leaves in `state`
    /// where they lead.
    pub fn follow(
        &mut self,
        ff: &Ff<'_>,
        walker: &mut dyn Walker,
        state: &mut Vec<u64>,
        meter: &mut Meter,
    ) -> Result<(Vec<Move>, i64), Limit> {
        let relaxation = self.relaxation;
        self.wanted.fill(None);
        self.relied_on.fill(0);
        for (subgoal, rule) in ff.subgoals() {
            self.wanted[subgoal.index()] = Some(rule);
            relaxation.body(rule).iter().for_each(|atom| self.relied_on[atom.index()] += 1);
        }
        let (mut moves, mut total) = (Vec::new(), 0i64);
        let (mut applicable, mut next) = (Vec::new(), state.clone());
        while walker.visit(state) == Ok(Verdict::Open) && walker.moves(&mut applicable).is_ok() {
            let values = walker.values();
            for atom in self.problem.atoms.holding(values) {
                if let Some(rule) = self.wanted[atom.index()].take() {
                    relaxation.body(rule).iter().for_each(|atom| self.relied_on[atom.index()] -= 1);
                }
            }
            let rated =
                applicable.iter().filter_map(|&step| Some((self.merit(step, ff, values)?, step)));
            let best = rated.min();
            meter.spend(values.len() + 4 * applicable.len() + walker.effort())?;
            // Each step settles a subgoal unless the form is not exact, hence the limit.
            let Some((_, step)) = best.filter(|_| moves.len() < ff.subgoals().len()) else { break };
            let Some(cost) = walker.attempt(state, step, &mut next) else { break };
            std::mem::swap(state, &mut next);
            moves.push(step);
            total = total.saturating_add(cost);
        }
        Ok((moves, total))
    }
}

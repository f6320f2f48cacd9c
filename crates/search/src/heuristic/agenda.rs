//! A goal agenda (Koehler and Hoffmann 2000): one goal at a time, in an order in which reaching a
//! later one seldom undoes an earlier one.
//!
//! A path keeps to its goal until that holds, whatever it undoes on the way, and then takes up the
//! first goal that does not. So it can take a tower apart to rebuild it, where an estimate for the
//! whole goal only sees itself rise.

use super::discovery::order_of_goals;
use super::landmarks::sort_goals;
use super::{Ff, Heuristic, Node, Weights};
use crate::meter::Meter;
use crate::problem::{Atom, Problem};
use crate::table::make_room;
use crate::walk::Move;

/// Shorter chains of goals are no trouble to the other searches.
const LONG_CHAIN: usize = 5;

#[derive(Clone, Copy)]
struct Pursuit {
    goal: Atom,
    /// How many goals the path has taken up before this one.
    stage: u32,
}

pub struct Agenda<'p> {
    problem: &'p Problem,
    ff: Ff<'p>,
    goals: Vec<Atom>,
    /// For each state.
    pursuits: Vec<Pursuit>,
}

impl<'p> Agenda<'p> {
    /// `None` unless there is a long chain of goals, each of which should wait for the one before.
    pub fn new(problem: &'p Problem, meter: &mut Meter) -> Option<Self> {
        let mut all = order_of_goals(problem, meter);
        let sorted = sort_goals(&mut all);
        let mut chains = vec![0; all.len()];
        for &goal in &sorted {
            chains[goal] =
                1 + all[goal].after.iter().map(|&other| chains[other]).max().unwrap_or(0);
        }
        let relaxed = problem.relaxation().goals();
        let goals = sorted.into_iter().map(|goal| all[goal].atoms[0]);
        chains.iter().any(|&length| length >= LONG_CHAIN).then(|| Agenda {
            problem,
            ff: Ff::new(problem, Weights::Steps),
            goals: goals.filter(|goal| relaxed.binary_search(goal).is_ok()).collect(),
            pursuits: Vec::new(),
        })
    }
}

impl Heuristic for Agenda<'_> {
    /// A later stage comes first, and within one the shorter relaxed plan.
    fn estimate(&mut self, node: Node<'_>, meter: &mut Meter) -> Option<i64> {
        let whole = self.problem.relaxation().goal;
        let is_unmet = |goal: Atom| {
            goal != whole && {
                let fact = self.problem.atoms.fact(goal);
                node.values[fact.var.index()] != fact.value
            }
        };
        let next = || self.goals.iter().copied().find(|&goal| is_unmet(goal)).unwrap_or(whole);
        let pursuit = match node.parent.map(|parent| self.pursuits[parent.index()]) {
            Some(before) if is_unmet(before.goal) => before,
            before => Pursuit { goal: next(), stage: before.map_or(0, |before| before.stage + 1) },
        };
        make_room(&mut self.pursuits, 1);
        self.pursuits.resize(self.pursuits.len().max(node.id.index() + 1), pursuit);
        self.pursuits[node.id.index()] = pursuit;
        Some(self.ff.plan_for(pursuit.goal, node.values, meter)? - (i64::from(pursuit.stage) << 24))
    }

    fn preferred(&self) -> &[Move] {
        self.ff.preferred()
    }

    fn bytes(&self) -> usize {
        8 * self.pursuits.capacity() + self.ff.bytes()
    }
}

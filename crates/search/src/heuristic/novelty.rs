//! Novelty (Lipovetzky and Geffner 2017): among the states with one estimate, those come first
//! that show a new atom, and then those that show a new pair of atoms.

use rustc_hash::FxHashMap;

use super::{Heuristic, Node};
use crate::meter::Meter;
use crate::problem::Problem;

/// Beyond this, atoms that are new get no table of pairs.
const MOST_WORDS: usize = 2 << 20;
const UNSEEN: u32 = u32::MAX;
const NO_ROW: u32 = u32::MAX - 1;

pub struct Novelty<'p> {
    problem: &'p Problem,
    /// Which of the earlier heuristics divides the states, and breaks ties.
    by: usize,
    /// Another that divides them further.
    within: Option<usize>,
    /// For each estimate and atom, where the bits of the atoms seen with it start. A pair needs only
    /// one bit, so a row begins at the word of its own atom.
    rows: FxHashMap<(i64, i64), Vec<u32>>,
    pairs: Vec<u64>,
    /// The state as bits; empty if pairs would cost more than the other heuristics do.
    state: Vec<u64>,
}

impl<'p> Novelty<'p> {
    pub fn new(problem: &'p Problem, by: usize) -> Self {
        let variables = problem.form.state_variables();
        let words = problem.atoms.before(variables).div_ceil(64);
        let affordable = variables * words <= (problem.size / 2).clamp(500, 20_000);
        let state = vec![0; if affordable { words } else { 0 }];
        Novelty { problem, by, within: None, rows: FxHashMap::default(), pairs: Vec::new(), state }
    }

    pub fn within(self, other: usize) -> Self {
        Novelty { within: Some(other), ..self }
    }
}

impl Heuristic for Novelty<'_> {
    fn estimate(&mut self, node: Node<'_>, meter: &mut Meter) -> Option<i64> {
        let (variables, words) = (self.problem.form.state_variables(), self.state.len());
        let atoms = self.problem.atoms.holding(&node.values[..variables]);
        let estimate = node.estimates[self.by];
        let count = self.problem.atoms.before(variables);
        let part = (estimate, self.within.map_or(0, |other| node.estimates[other]));
        let rows = self.rows.entry(part).or_insert_with(|| vec![UNSEEN; count]);
        if words > 0 {
            self.state.fill(0);
            atoms.clone().for_each(|atom| self.state[atom.index() / 64] |= 1 << (atom.0 % 64));
        }
        let (mut new_atom, mut new_pairs) = (false, 0);
        for atom in atoms {
            let row = &mut rows[atom.index()];
            let later = self.state.get(atom.index() / 64..).unwrap_or_default();
            if *row == UNSEEN {
                (new_atom, *row) = (true, NO_ROW);
                if words > 0 && self.pairs.len() + words <= MOST_WORDS {
                    *row = self.pairs.len() as u32;
                    self.pairs.extend(later);
                }
            } else if *row != NO_ROW {
                for (seen, now) in self.pairs[*row as usize..].iter_mut().zip(later) {
                    new_pairs |= now & !*seen;
                    *seen |= now;
                }
            }
        }
        meter.add(10 + variables * (4 + words) / 4);
        let width = if new_atom { 0 } else { 1 + i64::from(new_pairs == 0) };
        Some((width << 40) + estimate)
    }

    fn bytes(&self) -> usize {
        8 * self.pairs.capacity() + 4 * self.rows.len() * self.problem.atoms.len()
    }
}

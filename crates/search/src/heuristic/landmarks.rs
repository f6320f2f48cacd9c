//! The landmark-count heuristic (Richter and Westphal 2010). It depends on the path to a state.

use polya_task::Lists;

use super::discovery::{Landmark, discover};
use super::{Heuristic, Node};
use crate::meter::Meter;
use crate::problem::Problem;
use crate::table::make_room;

/// The landmarks of a problem, of which the goals come first.
pub struct Landmarks {
    all: Vec<Landmark>,
    of_atom: Lists<u32>,
    /// The goals, each after the goals that it should wait for, where that makes no cycle.
    goals: Vec<usize>,
}

pub struct LandmarkCount<'p> {
    problem: &'p Problem,
    landmarks: &'p Landmarks,
    /// For each state, a bit for each landmark that has held on the way to it.
    history: Vec<u64>,
    holding: Vec<u64>,
    passed: Vec<u64>,
    /// Which goals hold, with nothing left to do that would undo them.
    settled: Vec<bool>,
}

fn has(bits: &[u64], at: usize) -> bool {
    bits[at / 64] >> (at % 64) & 1 == 1
}

/// Sorts the goals by their orders, and drops the orders that close a cycle.
pub(super) fn sort_goals(landmarks: &mut [Landmark]) -> Vec<usize> {
    let count = landmarks.iter().take_while(|landmark| landmark.is_goal).count();
    let (mut sorted, mut entered, mut done) = (Vec::new(), vec![false; count], vec![false; count]);
    let mut stack: Vec<(usize, bool)> = (0..count).map(|goal| (goal, false)).collect();
    while let Some((goal, leaving)) = stack.pop() {
        if leaving {
            done[goal] = true;
            sorted.push(goal);
        } else if !std::mem::replace(&mut entered[goal], true) {
            stack.push((goal, true));
            let after = &mut landmarks[goal].after;
            after.retain(|&other| other >= count || done[other] || !entered[other]);
            stack.extend(after.iter().filter(|&&other| other < count).map(|&other| (other, false)));
        }
    }
    sorted
}

impl Landmarks {
    pub fn new(problem: &Problem, meter: &mut Meter) -> Self {
        let mut all = discover(problem, meter);
        let goals = sort_goals(&mut all);
        let of_atom = Lists::grouped(problem.atoms.len(), |lists| {
            for (at, landmark) in all.iter().enumerate() {
                landmark.atoms.iter().for_each(|atom| lists.put(atom.index(), at as u32));
            }
        });
        Landmarks { all, of_atom, goals }
    }
}

impl<'p> LandmarkCount<'p> {
    pub fn new(problem: &'p Problem, meter: &mut Meter) -> Self {
        let landmarks = problem.landmarks(meter);
        let none = vec![0; landmarks.all.len().div_ceil(64)];
        let settled = vec![false; landmarks.goals.len()];
        LandmarkCount {
            problem,
            landmarks,
            history: Vec::new(),
            holding: none.clone(),
            passed: none,
            settled,
        }
    }
}

impl Heuristic for LandmarkCount<'_> {
    fn estimate(&mut self, node: Node<'_>, meter: &mut Meter) -> Option<i64> {
        self.pass(node.values);
        let (words, reached) = (self.passed.len(), &mut self.passed);
        if let Some(parent) = node.parent {
            let before = &self.history[parent.index() * words..][..words];
            reached.iter_mut().zip(before).for_each(|(word, before)| *word |= before);
        }
        let Landmarks { all, goals, .. } = self.landmarks;
        let (mut count, mut ticks) = (0, 10 + node.values.len() + all.len());
        for &goal in goals {
            let after = &all[goal].after;
            let done = |&other: &usize| {
                self.settled.get(other).copied().unwrap_or_else(|| has(reached, other))
            };
            let settled = has(&self.holding, goal) && after.iter().all(done);
            self.settled[goal] = settled;
            count += i64::from(!settled);
            ticks += after.len() / 4;
        }
        for (at, landmark) in all.iter().enumerate().skip(goals.len()) {
            let done = |&other: &usize| {
                self.settled.get(other).copied().unwrap_or_else(|| has(reached, other))
            };
            let needed_again = || !landmark.enables.iter().all(done);
            count += i64::from(!has(reached, at) || !has(&self.holding, at) && needed_again());
        }
        let end = (node.id.index() + 1) * words;
        make_room(&mut self.history, words);
        self.history.resize(self.history.len().max(end), 0);
        self.history[end - words..end].copy_from_slice(reached);
        reached.fill(0);
        meter.add(ticks);
        Some(count)
    }

    fn pass(&mut self, values: &[u32]) {
        self.holding.fill(0);
        for atom in self.problem.atoms.holding(values) {
            for &at in &self.landmarks.of_atom[atom.index()] {
                self.holding[at as usize / 64] |= 1 << (at % 64);
            }
        }
        self.passed.iter_mut().zip(&self.holding).for_each(|(word, now)| *word |= now);
    }

    fn bytes(&self) -> usize {
        8 * self.history.capacity()
    }
}

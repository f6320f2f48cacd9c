//! Lists interesting patterns by size (Pommerening, Röger and Helmert 2013): each grows from a goal
//! variable by one that its variables depend on, or by a goal variable that they bear on.

use polya_task::Lists;
use polya_task::form::VarId;
use rustc_hash::FxHashSet;

use super::outline::Outline;
use crate::meter::Meter;

pub struct Systematic {
    /// The variables that each may be joined by.
    pub neighbours: Lists<VarId>,
    patterns: Vec<Vec<VarId>>,
    listed: FxHashSet<Vec<VarId>>,
    /// How many patterns have been extended in every way.
    extended: usize,
}

impl Systematic {
    pub fn new(outline: &Outline<'_>, meter: &mut Meter) -> Systematic {
        let form = &outline.problem.form;
        let is_goal = |var: &VarId| outline.goal_variables.binary_search(var).is_ok();
        let mut neighbours = vec![Vec::new(); form.state_variables()];
        let mut last_seen = vec![None; neighbours.len()];
        for var in (0..neighbours.len()).map(VarId::new) {
            let mut joined = Vec::new();
            let mut join = |other: VarId| {
                if other != var && last_seen[other.index()].replace(var) != Some(var) {
                    joined.push(other);
                }
            };
            let writers = outline.writers[var.index()].iter().map(|&operator| operator as usize);
            writers.clone().flat_map(|operator| outline.reads(operator, var)).for_each(&mut join);
            let effects = writers.flat_map(|operator| &form.operators[operator].effects);
            meter.add(3 * effects.clone().count());
            effects.map(|effect| effect.fact.var).filter(is_goal).for_each(join);
            if is_goal(&var) {
                joined.iter().for_each(|other| neighbours[other.index()].push(var));
            }
            neighbours[var.index()].extend(joined);
        }
        for others in &mut neighbours {
            others.sort_unstable();
            others.dedup();
        }
        Systematic {
            neighbours: neighbours.into_iter().collect(),
            patterns: outline.goal_variables.iter().map(|&var| vec![var]).collect(),
            listed: FxHashSet::default(),
            extended: 0,
        }
    }

    /// The pattern at this place in the list, if there are so many.
    pub fn get(&mut self, at: usize, meter: &mut Meter) -> Option<Vec<VarId>> {
        while self.patterns.len() <= at {
            let pattern = self.patterns.get(self.extended)?.clone();
            self.extended += 1;
            for &var in pattern.iter().flat_map(|var| &self.neighbours[var.index()]) {
                let Err(place) = pattern.binary_search(&var) else { continue };
                let larger = [&pattern[..place], &[var], &pattern[place..]].concat();
                meter.add(30);
                if self.listed.insert(larger.clone()) {
                    self.patterns.push(larger);
                }
            }
        }
        Some(self.patterns[at].clone())
    }

    pub fn bytes(&self) -> usize {
        128 * self.patterns.len()
    }
}

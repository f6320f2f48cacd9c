//! Grows a pattern by counterexamples (Rovner, Sievers and Helmert 2019): its cheapest plan is
//! tried in earnest, and a variable that makes it fail is added.

use polya_task::Lists;
use polya_task::form::VarId;

use super::outline::Outline;
use super::projection::{Arc, DEAD, Projection};
use super::projector::Projector;
use crate::meter::Meter;
use crate::problem::holds;
use crate::radix_heap::RadixHeap;

pub struct Cegar<'a> {
    pub costs: &'a [i32],
    pub neighbours: &'a Lists<VarId>,
    /// The state that plans start from.
    pub values: &'a [u32],
    pub most_states: usize,
    pub most_arcs: usize,
    pub random: &'a mut fastrand::Rng,
}

impl Cegar<'_> {
    pub fn grow(
        &mut self,
        goal: VarId,
        projector: &mut Projector<'_>,
        meter: &mut Meter,
    ) -> Option<Projection> {
        let mut projection = projector.project(&[goal], self.most_arcs, meter)?;
        loop {
            meter.add(projection.effort());
            let mut pattern = projection.pattern();
            let flaws = self.flaws(&projection, &pattern, &projector.outline);
            let Some(flaw) = self.random.choice(flaws) else { return Some(projection) };
            pattern.push(flaw);
            pattern.sort_unstable();
            match projector.project(&pattern, self.most_arcs, meter) {
                Some(finer) => projection = finer,
                None => return Some(projection),
            }
        }
    }

    /// Variables for which there is room, and that the pattern's plan goes wrong on.
    fn flaws(
        &mut self,
        projection: &Projection,
        pattern: &[VarId],
        outline: &Outline<'_>,
    ) -> Vec<VarId> {
        let room = self.most_states / projection.states();
        let fits = |var: &VarId| (2..=room).contains(&outline.size(*var)) && !pattern.contains(var);
        let mut steps = vec![None; projection.states()];
        let note = |state: u32, step: Arc| steps[state as usize] = Some(step);
        let distances = projection.distances(self.costs, &mut RadixHeap::default(), note);
        let (mut values, mut state) = (self.values.to_vec(), projection.rank(self.values));
        if distances[state] == DEAD {
            return Vec::new();
        }
        values.resize(outline.problem.form.sizes.len(), 0);
        while let Some(step) = steps[state] {
            let operators = projection.operators[step.label as usize].iter().map(|&at| at as usize);
            let least = operators.clone().map(|at| self.costs[at]).min();
            let mut cheapest: Vec<usize> =
                operators.filter(|&at| Some(self.costs[at]) == least).collect();
            self.random.shuffle(&mut cheapest);
            let obstacles = |at: usize| outline.obstacles(at, &values).filter(fits);
            let Some(&operator) = cheapest.iter().find(|&&at| obstacles(at).next().is_none())
            else {
                return cheapest.into_iter().flat_map(obstacles).collect();
            };
            let effects = outline.problem.form.operators[operator].effects.iter();
            let fired: Vec<_> =
                effects.filter(|effect| holds(&effect.conditions, &values)).collect();
            fired.iter().for_each(|effect| values[effect.fact.var.index()] = effect.fact.value);
            state = step.state as usize;
            let mut flaws = Vec::new();
            for &(var, stride) in &projection.digits {
                let expected = (state / stride as usize % outline.size(var)) as u32;
                if std::mem::replace(&mut values[var.index()], expected) != expected {
                    flaws.extend(outline.reads(operator, var).filter(fits));
                }
            }
            if !flaws.is_empty() {
                return flaws;
            }
        }
        let near = |var: &VarId| {
            pattern.iter().any(|at| self.neighbours[at.index()].binary_search(var).is_ok())
        };
        outline.obstacles(outline.goal, &values).filter(fits).filter(near).collect()
    }
}

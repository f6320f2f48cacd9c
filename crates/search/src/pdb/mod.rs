//! Pattern databases that grow with the search: each time it has done twice the work, more and
//! larger patterns are tried on a sample of the states that it expanded.

mod cegar;
mod outline;
mod pool;
mod projection;
mod projector;
mod systematic;

use polya_base::Limit;

use crate::heuristic::{Heuristic, Node};
use crate::informed::Bound;
use crate::meter::Meter;
use crate::problem::Problem;
use cegar::Cegar;
use outline::Outline;
use pool::Pool;
use projection::Projection;
use projector::Projector;
use systematic::Systematic;

/// The states kept from earlier samples, with the newest.
const SAMPLE: usize = 256;
const MOST_BYTES: usize = 512 << 20;

pub struct PatternDatabases<'p> {
    problem: &'p Problem,
    /// Made when the search first proves to need it.
    tools: Option<(Projector<'p>, Systematic)>,
    pool: Pool,
    unit: i64,
    sample: Vec<Vec<u32>>,
    /// The ticks that the next round of work may take, and that the search gets before it.
    allowance: u64,
    patience: u64,
    random: fastrand::Rng,
}

/// What one round may add to the pool.
struct Room {
    deadline: u64,
    effort: usize,
    bytes: usize,
}

impl<'p> PatternDatabases<'p> {
    pub fn new(problem: &'p Problem) -> Self {
        let allowance = 100_000 + 30 * problem.size as u64;
        PatternDatabases {
            problem,
            tools: None,
            pool: Pool::default(),
            unit: 1,
            sample: problem.form.starts.iter().take(1).cloned().collect(),
            allowance,
            patience: allowance / 4,
            random: fastrand::Rng::with_seed(0),
        }
    }

    fn has_room(&self, room: &Room, meter: &Meter) -> bool {
        meter.ticks < room.deadline
            && self.pool.effort < room.effort
            && self.pool.bytes < room.bytes
    }

    /// Keeps a projection if it gives some state of the sample a distance under `remaining` costs,
    /// which it then pays from (Seipp 2019).
    fn consider(
        &mut self,
        projection: Projection,
        remaining: &mut [i32],
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        meter.spend(projection.effort() + self.sample.len())?;
        let distances = projection.distances(remaining, &mut self.pool.queue, |_, _| {});
        let helps = |values: &Vec<u32>| match distances[projection.rank(values)] {
            projection::DEAD => self.pool.estimate(values).is_some(),
            distance => distance > 0,
        };
        if let Some((projector, _)) = &self.tools
            && self.sample.iter().any(helps)
        {
            meter.add(3 * projection.effort());
            projection.charge(&distances, remaining);
            self.pool.add(projection, &projector.outline.costs, &self.sample)?;
        }
        Ok(())
    }

    fn add_systematic(
        &mut self,
        mut remaining: Vec<i32>,
        room: &Room,
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        let most_arcs = (room.effort / 4).min(room.bytes / 64);
        for at in 0.. {
            let Some((projector, patterns)) = &mut self.tools else { break };
            let Some(pattern) = patterns.get(at, meter) else { break };
            meter.spend(20)?;
            if !self.pool.has(&pattern)
                && projector.outline.states(&pattern) <= most_arcs / 8
                && let Some(projection) = projector.project(&pattern, most_arcs, meter)
            {
                self.consider(projection, &mut remaining, meter)?;
            }
            if !self.has_room(room, meter) {
                break;
            }
        }
        Ok(())
    }

    fn add_refined(
        &mut self,
        mut remaining: Vec<i32>,
        room: &Room,
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        let mut goals = Vec::new();
        let most = (room.effort / 2).min(room.bytes / 32);
        while self.has_room(room, meter)
            && let Some((projector, patterns)) = &mut self.tools
        {
            let outline = &projector.outline;
            if goals.is_empty() {
                goals.clone_from(&outline.goal_variables);
                self.random.shuffle(&mut goals);
            }
            let Some(goal) = goals.pop() else { break };
            // Many small patterns suit some tasks, and a few large ones others.
            let most_arcs = most >> self.random.u32(..7);
            let costs = if self.random.bool() { &remaining } else { &outline.costs.clone() };
            let mut cegar = Cegar {
                costs,
                neighbours: &patterns.neighbours,
                values: &self.sample[self.random.usize(..self.sample.len())],
                most_states: most_arcs / 8,
                most_arcs,
                random: &mut self.random,
            };
            meter.spend(100 + costs.len() / 16)?;
            if let Some(projection) = cegar.grow(goal, projector, meter)
                && !self.pool.has(&projection.pattern())
            {
                self.consider(projection, &mut remaining, meter)?;
            }
        }
        Ok(())
    }

    /// The sum of the sample's estimates, in which a dead end counts for much.
    fn merit(&self) -> u64 {
        let start = self.pool.estimate(&self.sample[0]).unwrap_or(0);
        let estimate =
            |values: &Vec<u32>| self.pool.estimate(values).map_or(u64::from(start) + 1, u64::from);
        self.sample.iter().map(estimate).sum()
    }
}

impl Heuristic for PatternDatabases<'_> {
    fn estimate(&mut self, node: Node<'_>, meter: &mut Meter) -> Option<i64> {
        meter.add(self.pool.lookup);
        self.pool.estimate(node.values).map(|distance| self.unit.saturating_mul(distance.into()))
    }

    fn bytes(&self) -> usize {
        let tools = self.tools.as_ref().map_or(0, |tools| tools.1.bytes() + 12 * self.problem.size);
        tools + self.pool.bytes
    }
}

impl Bound for PatternDatabases<'_> {
    fn patience(&self) -> u64 {
        self.patience
    }

    fn improve(&mut self, sample: Vec<Vec<u32>>, meter: &mut Meter) -> Result<bool, Limit> {
        while self.sample.len() + sample.len() > SAMPLE.max(sample.len() + 1) {
            self.sample.swap_remove(self.random.usize(1..self.sample.len()));
        }
        self.sample.extend(sample);
        let (projector, _) = self.tools.get_or_insert_with(|| {
            let outline = Outline::new(self.problem);
            let patterns = Systematic::new(&outline, meter);
            (Projector::new(outline), patterns)
        });
        let costs = projector.outline.costs.clone();
        self.unit = projector.outline.unit;
        let (before, allowance) = (self.merit(), self.allowance);
        let bytes = meter.budget.memory().map_or(MOST_BYTES, |free| MOST_BYTES.min(free / 3));
        let room = |pool: &Pool, meter: &Meter| Room {
            deadline: meter.ticks + allowance / 5,
            effort: pool.effort + allowance as usize / 70,
            bytes,
        };
        self.add_systematic(costs.clone(), &room(&self.pool, meter), meter)?;
        self.add_refined(costs.clone(), &room(&self.pool, meter), meter)?;
        let deadline = meter.ticks + allowance / 2;
        self.pool.diversify(&self.sample, &costs, deadline, &mut self.random, meter)?;
        self.pool.prune(&self.sample);

        let gain = self.merit().saturating_sub(before);
        self.allowance = allowance * if gain * 200 > before { 4 } else { 3 } / 2;
        self.patience = (self.patience * 2).max(self.allowance);
        Ok(gain > 0)
    }
}

//! Every strategy at every rate of change and cost of planning, over the same seeds.

use std::fmt::Write;
use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use polya_base::{Budget, Limit, Progress};

use crate::{Control, Reconsider};

#[derive(Clone, Debug)]
pub struct Sweep {
    pub gammas: Vec<u32>,
    pub costs: Vec<u32>,
    /// At least two, or there is no variance to measure.
    pub seeds: Range<u64>,
    /// In each run.
    pub holes: u32,
    /// Whether every agent sees at once that its hole has closed, as from the lecture's version 5
    /// on. Kinny and Georgeff's see it only when they reconsider.
    pub alert: bool,
}

impl Default for Sweep {
    fn default() -> Sweep {
        Sweep {
            gammas: vec![1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100],
            costs: vec![0, 1, 2, 4],
            seeds: 1..31,
            holes: 200,
            alert: false,
        }
    }
}

/// A mean over the seeds, and the half-width of its 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub mean: f64,
    pub margin: f64,
}

impl Estimate {
    fn of(sample: impl Iterator<Item = f64> + Clone) -> Estimate {
        let size = sample.clone().count();
        let mean = sample.clone().sum::<f64>() / size as f64;
        let variance = sample.map(|x| (x - mean).powi(2)).sum::<f64>() / (size - 1) as f64;
        Estimate { mean, margin: student(size - 1) * (variance / size as f64).sqrt() }
    }

    pub fn is_significant(self) -> bool {
        self.mean.abs() > self.margin
    }
}

/// The 97.5th percentile of Student's t; from 5 degrees of freedom on, by Fisher's expansion.
fn student(freedom: usize) -> f64 {
    let n = freedom as f64;
    match freedom {
        1..=4 => [12.706, 4.303, 3.182, 2.776][freedom - 1],
        _ => 1.96 + 2.372 / n + 2.822 / n.powi(2) + 2.556 / n.powi(3),
    }
}

/// Positions in the sweep's `costs` and `gammas`.
pub type Point = (usize, usize);

pub struct Results {
    pub sweep: Sweep,
    /// By point, then strategy, then seed.
    scores: Vec<Vec<f64>>,
}

impl Sweep {
    pub const STRATEGIES: [Reconsider; 5] = [
        Reconsider::Bold,
        Reconsider::Cautious,
        Reconsider::Every(NonZeroU32::new(4).unwrap()),
        Reconsider::Events,
        Reconsider::Adaptive,
    ];

    pub fn points(&self) -> impl Iterator<Item = Point> + Clone + use<> {
        let gammas = self.gammas.len();
        (0..self.costs.len() * gammas).map(move |at| (at / gammas, at % gammas))
    }

    /// The results do not depend on the number of threads.
    pub fn run(self, threads: usize, budget: &Budget) -> Result<Results, Limit> {
        let jobs: Vec<_> =
            self.points().flat_map(|point| Sweep::STRATEGIES.map(|s| (point, s))).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            let mut done = Vec::new();
            loop {
                let at = next.fetch_add(1, Ordering::Relaxed);
                let Some(&(point, strategy)) = jobs.get(at) else { return Ok(done) };
                let (phase, total) = ("sweeping", Some(jobs.len() as u64));
                budget.report(Progress { phase, done: at as u64, total, unit: "settings" });
                done.push((at, self.sample(point, strategy, budget)?));
            }
        };
        let shares = std::thread::scope(|scope| {
            let workers: Vec<_> =
                (0..threads.min(jobs.len()).max(1)).map(|_| scope.spawn(work)).collect();
            let join = |worker: std::thread::ScopedJoinHandle<'_, _>| {
                worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            };
            workers.into_iter().map(join).collect::<Result<Vec<_>, Limit>>()
        })?;
        let mut samples: Vec<_> = shares.into_iter().flatten().collect();
        samples.sort_by_key(|sample| sample.0);
        Ok(Results { sweep: self, scores: samples.into_iter().map(|sample| sample.1).collect() })
    }

    fn sample(
        &self,
        (cost, gamma): Point,
        reconsider: Reconsider,
        budget: &Budget,
    ) -> Result<Vec<f64>, Limit> {
        let (alert, gamma, cost) = (self.alert, self.gammas[gamma], self.costs[cost]);
        let control =
            Control { alert, monitors: alert, reconsider, library: 0, ..Control::default() };
        let run = |seed| super::effectiveness(&control, gamma, cost, self.holes, seed);
        self.seeds.clone().map(|seed| budget.check().map(|()| run(seed))).collect()
    }
}

impl Results {
    fn scores(&self, (cost, gamma): Point, strategy: Reconsider) -> &[f64] {
        let rank = Sweep::STRATEGIES.iter().position(|s| *s == strategy).expect("it was swept");
        &self.scores[(cost * self.sweep.gammas.len() + gamma) * Sweep::STRATEGIES.len() + rank]
    }

    /// Averages over the points for each seed first, as one seed's runs are not independent.
    fn over(&self, points: &[Point], figure: impl Fn(Point, usize) -> f64) -> Estimate {
        let sum = |seed| points.iter().map(|&point| figure(point, seed)).sum::<f64>();
        Estimate::of((0..self.scores[0].len()).map(|seed| sum(seed) / points.len() as f64))
    }

    pub fn effectiveness(&self, points: &[Point], strategy: Reconsider) -> Estimate {
        self.over(points, |point, seed| self.scores(point, strategy)[seed])
    }

    /// By how much `a` beats `b`, seed for seed.
    pub fn lead(&self, points: &[Point], a: Reconsider, b: Reconsider) -> Estimate {
        self.over(points, |point, seed| self.scores(point, a)[seed] - self.scores(point, b)[seed])
    }

    /// How far a strategy falls short of the fixed one that is best at this point.
    pub fn regret(&self, point: Point, strategy: Reconsider) -> Estimate {
        let fixed = Sweep::STRATEGIES.into_iter().filter(|s| *s != Reconsider::Adaptive);
        let leads = fixed.map(|other| self.lead(&[point], other, strategy));
        leads.max_by(|a, b| a.mean.total_cmp(&b.mean)).expect("some strategies are fixed")
    }

    pub fn csv(&self) -> String {
        let mut csv = "cost,gamma,strategy,seeds,effectiveness,low,high,regret\n".to_owned();
        for point in self.sweep.points() {
            let (cost, gamma) = (self.sweep.costs[point.0], self.sweep.gammas[point.1]);
            for strategy in Sweep::STRATEGIES {
                let Estimate { mean, margin } = self.effectiveness(&[point], strategy);
                let (low, high, seeds) = (mean - margin, mean + margin, self.scores[0].len());
                let regret = self.regret(point, strategy).mean;
                _ = writeln!(
                    csv,
                    "{cost},{gamma},{strategy},{seeds},{mean:.4},{low:.4},{high:.4},{regret:.4}"
                );
            }
        }
        csv
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_are_students() {
        for (freedom, tabulated) in [(5, 2.571), (9, 2.262), (29, 2.045), (120, 1.980)] {
            assert!((student(freedom) - tabulated).abs() < 0.004, "{freedom}");
        }
        let Estimate { mean, margin } = Estimate::of([1.0, 2.0, 3.0].into_iter());
        assert!(mean == 2.0 && (margin - 2.484).abs() < 0.001);
    }
}

//! At least as successful, and at least as reactive: two agents in step on one tape.

use indexmap::IndexMap;
use polya_base::Limit;
use polya_logic::Meter;
use rustc_hash::FxBuildHasher;

use crate::situations::Runs;
use crate::{Answer, Evidence, Id, Tape, Utility};

/// The way to a pair of situations on which the first agent's lead is least.
#[derive(Clone, Copy)]
struct Way {
    totals: [i128; 2],
    /// In the layer before.
    parent: usize,
    draws: (Id, Id),
}

impl Way {
    fn lead(&self) -> i128 {
        self.totals[0] - self.totals[1]
    }
}

type Layer = IndexMap<(Id, Id), Way, FxBuildHasher>;

/// Whether `a` is never behind `b`: at the horizon, or `throughout`.
pub fn never_behind(
    [a, b]: [&Runs; 2],
    utility: &Utility,
    throughout: bool,
    meter: &Meter,
) -> Result<Answer, Limit> {
    let reward = |runs: &Runs, at| i128::from(utility.reward[runs.situations.state(at) as usize]);
    let start = Way { totals: [0; 2], parent: 0, draws: (0, 0) };
    let mut layers: Vec<Layer> = vec![a.situations.starts().map(|at| ((at, at), start)).collect()];
    for time in 1..=utility.horizon {
        let mut layer = Layer::default();
        for (parent, (&(here, there), way)) in layers[time as usize - 1].iter().enumerate() {
            for ((draws, here), (_, there)) in a.steps(here).zip(b.steps(there)) {
                meter.tick(4)?;
                let totals = [way.totals[0] + reward(a, here), way.totals[1] + reward(b, there)];
                let new = Way { totals, parent, draws };
                let old = layer.entry((here, there)).or_insert(new);
                *old = std::cmp::min_by_key(*old, new, Way::lead);
            }
            meter.afford(96 * layer.capacity())?;
        }
        meter.keep(128 + 96 * layer.capacity())?;
        let worst = layer.values().copied().min_by_key(Way::lead);
        if let Some(mut way) = worst.filter(|way| way.lead() < 0)
            && (throughout || time == utility.horizon)
        {
            let (totals, mut steps, mut start) = (way.totals, Vec::new(), 0);
            for layer in layers.iter().rev() {
                steps.push(way.draws);
                (start, way) = (way.parent as Id, layer[way.parent]);
            }
            steps.reverse();
            let tape = Tape { start: a.situations.state(start), steps, repeats_from: None };
            return Ok(Answer::truth(false, Evidence::Behind { tape, totals }));
        }
        layers.push(layer);
    }
    let pairs = layers.iter().map(Layer::len).sum();
    Ok(Answer::truth(true, Evidence::Exhausted(pairs, "joint situation")))
}

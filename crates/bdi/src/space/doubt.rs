//! The states that an agent with imperfect sensors may be in: a Bayes filter whose weights are
//! rounded to a few ranks, so that it has finitely many values. No possible state is ever lost.

use std::collections::BTreeMap;

use polya_model::{State, Stop};
use polya_world::{Draws, Luck, MoveId};

use super::{Beliefs, Space};

/// The most pairs of a state and a draw that one tick may weigh.
const MOST_CASES: usize = 1 << 16;
/// A state is half as likely as one that is this many ranks above it.
const RANKS_IN_A_HALVING: f64 = 2.0;
const LOWEST_RANK: f64 = 24.0;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Doubt {
    /// The likeliest state is the only possible one.
    None,
    /// Packed states in order, each with its rank; the likeliest have 0.
    Among(Vec<(Vec<u64>, u8)>),
    /// There are too many to list, so nothing can be proved from the beliefs.
    Untracked,
}

type Weights = BTreeMap<Vec<u64>, f64>;

fn ranked(weights: Weights) -> Vec<(Vec<u64>, u8)> {
    let top = weights.values().copied().fold(0.0, f64::max);
    let rank = |weight: f64| (RANKS_IN_A_HALVING * (top / weight).log2()).round().min(LOWEST_RANK);
    weights.into_iter().map(|(state, weight)| (state, rank(weight) as u8)).collect()
}

/// Every outcome with its probability, unless that is too many for so many states.
fn cases(draws: &Draws, states: usize) -> Option<Vec<(Luck, f64)>> {
    let count = draws.count().filter(|count| count.saturating_mul(states) <= MOST_CASES)?;
    (0..count).map(|at| Some((draws.nth(at), draws.weight(at)?.to_f64()))).collect()
}

impl Space<'_> {
    pub(super) fn first_doubt(&self) -> Doubt {
        let (starts, body) = (self.world.starts(), &self.world.bodies()[self.setup.body.index()]);
        if self.setup.is_real {
            return if starts.len() == 1 { Doubt::None } else { Doubt::Untracked };
        }
        let weights = starts.iter().map(|(state, weight)| (state.clone(), weight.to_f64()));
        if body.exact { Doubt::None } else { Doubt::Among(ranked(weights.collect())) }
    }

    /// The states that the agent thinks possible, the likelier first; `None` if it has lost track.
    pub fn possible(&self, beliefs: &Beliefs) -> Option<Vec<State>> {
        match &beliefs.doubt {
            Doubt::None => Some(vec![beliefs.state.clone()]),
            Doubt::Among(states) => {
                let mut states: Vec<_> = states.iter().collect();
                states.sort_by_key(|state| state.1);
                Some(states.into_iter().map(|state| self.world.decode(&state.0)).collect())
            }
            Doubt::Untracked => None,
        }
    }

    /// Moves each possible state on by `order`, and keeps those that could give these readings.
    /// Says whether the set has changed.
    pub(super) fn narrow(
        &mut self,
        beliefs: &mut Beliefs,
        order: Option<MoveId>,
        readings: &[u64],
    ) -> Result<bool, Stop> {
        let Doubt::Among(old) = &beliefs.doubt else { return Ok(false) };
        let Some(weights) = self.weigh(old, order, readings)?.filter(|all| !all.is_empty()) else {
            beliefs.doubt = Doubt::Untracked;
            return Ok(false);
        };
        let new = ranked(weights);
        let has_changed = !new.iter().map(|each| &each.0).eq(old.iter().map(|each| &each.0));
        // Of the likeliest, the nearest to what was predicted and read.
        let gap = |state: &State| state.iter().zip(&beliefs.state).filter(|(a, b)| a != b).count();
        let best = new.iter().filter(|each| each.1 == 0).map(|each| self.world.decode(&each.0));
        beliefs.state = best.min_by_key(gap).expect("some state has the top rank");
        beliefs.doubt = Doubt::Among(new);
        Ok(has_changed)
    }

    fn weigh(
        &mut self,
        states: &[(Vec<u64>, u8)],
        order: Option<MoveId>,
        readings: &[u64],
    ) -> Result<Option<Weights>, Stop> {
        let weight = |rank: u8| (-f64::from(rank) / RANKS_IN_A_HALVING).exp2();
        let mut prior: Weights =
            states.iter().map(|(s, rank)| (s.clone(), weight(*rank))).collect();
        if let Some(order) = order {
            let Some(lucks) = cases(self.world.luck(), states.len()) else { return Ok(None) };
            for (state, weight) in std::mem::take(&mut prior) {
                for (luck, chance) in &lucks {
                    let mut next = state.clone();
                    self.engine.next(&mut next, order, luck)?;
                    *prior.entry(next).or_default() += weight * chance;
                }
            }
        }
        let Some(noises) = cases(self.world.noise(), prior.len()) else { return Ok(None) };
        let mut posterior = Weights::new();
        for (state, weight) in prior {
            for (noise, chance) in &noises {
                if self.engine.see(self.setup.body, &state, noise)? == readings {
                    *posterior.entry(state.clone()).or_default() += weight * chance;
                }
            }
        }
        Ok(Some(posterior))
    }
}
